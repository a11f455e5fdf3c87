"""Moved."""

from tetris_suite.records.games import Group

__all__ = ["Group"]
