"""This name has moved to `base.reports`."""

from tetris_suite.base.reports import write_reports

__all__ = ["write_reports"]
