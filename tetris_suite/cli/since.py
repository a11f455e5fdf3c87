"""Moved."""

from tetris_suite.cli.commands.scores import Since

__all__ = ["Since"]
