"""Moved."""

from tetris_suite.records.replay_reader import ReplaySummary, round_result, summarize

__all__ = ["ReplaySummary", "round_result", "summarize"]
