"""These names have moved to `base.reports`."""

from tetris_suite.base.reports import Html, tag

__all__ = ["Html", "tag"]
