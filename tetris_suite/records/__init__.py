"""Scores and replay files."""
