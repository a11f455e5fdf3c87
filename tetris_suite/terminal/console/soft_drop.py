"""These names are in `preferences`."""

from tetris_suite.terminal.console.preferences import INSTANT, NORMAL

__all__ = ["INSTANT", "NORMAL"]
