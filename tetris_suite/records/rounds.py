"""Moved."""

from tetris_suite.records.games import MatchRecord, StoredBoard

Standing = MatchRecord

__all__ = ["Standing", "StoredBoard"]
