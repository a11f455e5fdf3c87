"""Moved."""

from tetris_suite.base.process import defer_collection, resume_collection

__all__ = ["defer_collection", "resume_collection"]
