"""Moved."""

from tetris_suite.core.rules.scoring import attack_of

__all__ = ["attack_of"]
