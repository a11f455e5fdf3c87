"""Moved."""

from tetris_suite.base.tables import FILE_ENCODING, csv_text

__all__ = ["FILE_ENCODING", "csv_text"]
