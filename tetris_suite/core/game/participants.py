"""Moved."""

from tetris_suite.core.game.person import NO_CHOOSER, Participants, chooser_kind, easiest_kind

__all__ = ["NO_CHOOSER", "Participants", "chooser_kind", "easiest_kind"]
