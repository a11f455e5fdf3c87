"""Moved."""

from tetris_suite.base.names import login_name

__all__ = ["login_name"]
