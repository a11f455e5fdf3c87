"""Moved."""

from tetris_suite.core.game.game import with_clear

__all__ = ["with_clear"]
