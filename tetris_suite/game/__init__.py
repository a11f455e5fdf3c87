"""Dealing, one game's course, and its record: pure, with time as an argument."""
