"""Moved."""

from tetris_suite.base.process import STOP_SIGNALS, stop_event

__all__ = ["STOP_SIGNALS", "stop_event"]
