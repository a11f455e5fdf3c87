"""Where a board's game stands, as STATUS tells it, and the arithmetic of its countdown."""

from typing import NamedTuple

from tetris_suite.core.protocol.enums import Phase, Wait
from tetris_suite.core.rules.settings import SECOND


class Stage(NamedTuple):
    """A stage is the fields of STATUS that the room decides, and not the game."""

    phase: Phase
    reason: str | None = None
    """This says why the game is paused, or over."""
    wait: Wait | None = None
    countdown: int | None = None
    """This many seconds are left of the wait or the pause."""
    paused_by: int | None = None
    """In a match, this is the board that paused it."""
    pauses: int | None = None
    """In a match, this board has this many pauses left."""
    place: int | None = None
    """This board is out of its round, or the match is over, and it came in this place."""


def seconds_until(end: int | None, now: int) -> int | None:
    """Count the seconds left until `end`, rounded up. Give None if there is no end."""
    if end is None:
        return None
    return (end - now + SECOND - 1) // SECOND


def next_tick(end: int | None, now: int) -> int | None:
    """Return the time at which `seconds_until` next changes."""
    if end is None:
        return None
    seconds_left_then = max(0, (end - now - 1) // SECOND)
    return end - seconds_left_then * SECOND


def earliest(*times: int | None) -> int | None:
    """Return the earliest of these times, where None stands for never."""
    first = None
    for time in times:
        if time is not None and (first is None or time < first):
            first = time
    return first
