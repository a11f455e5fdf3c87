"""Moved."""

from tetris_suite.records.games import title, who

__all__ = ["title", "who"]
