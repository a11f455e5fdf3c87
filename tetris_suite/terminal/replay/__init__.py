"""Plays a replay back, and shows it with the messages that an engine would send."""
