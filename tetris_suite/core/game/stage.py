"""Where a board's game stands, as STATUS tells it."""

from typing import NamedTuple

from tetris_suite.core.protocol.enums import Phase, Wait
from tetris_suite.core.rules.settings import SECOND


class Stage(NamedTuple):
    phase: Phase
    reason: str | None = None
    wait: Wait | None = None
    countdown: int | None = None
    paused_by: int | None = None
    pauses: int | None = None


def seconds_until(end: int | None, now: int) -> int | None:
    """Rounded up."""
    return None if end is None else -((now - end) // SECOND)


def next_tick(end: int | None, now: int) -> int | None:
    """When `seconds_until` next changes."""
    return None if end is None else end - max(0, (end - now - 1) // SECOND) * SECOND


def earliest(*times: int | None) -> int | None:
    return min([time for time in times if time is not None], default=None)
