"""Plays a record again, and shows it with the messages that an engine would send."""
