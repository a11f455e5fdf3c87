"""`KeyCount` has moved to `stats`."""

from tetris_suite.screens.stats import KeyCount

__all__ = ["KeyCount"]
