"""Measuring what the quiz lets an engine choose: its period, its walls and its floor."""

from math import isclose
from statistics import median_low
from time import monotonic

from tetris_suite.check.case import DisturbedError, SkipError
from tetris_suite.check.engine.geometry import (
    HIGHEST_FLOOR,
    Cells,
    airborne,
    bottom,
    left,
    moved,
    right,
    top,
)
from tetris_suite.check.engine.piece_driver import GLANCE, MALFORMED, SIDEWAYS, TOO_SLOW, Pilot
from tetris_suite.rules.shapes import outline

LONGEST_PERIOD = 6.0
_LAST_COLUMN = 25
_MOST_FALLS = 5


def await_fall(pilot: Pilot) -> tuple[int, float]:
    """Leave the piece to gravity. Returns the rows that it fell in one step, and when."""
    before = pilot.steady_piece()
    pilot.wait(
        LONGEST_PERIOD, lambda: (pilot.piece != before and pilot.is_whole) or pilot.has_next_piece
    )
    when = monotonic()
    piece = pilot.steady_piece()
    rows = bottom(before) - bottom(piece)
    if piece == before:
        what = f"The piece did not fall in {LONGEST_PERIOD:g} s."
        raise pilot.fault(what, pilot.stack | moved(before, 0, -1), certain=True)
    if rows < 1 or piece != moved(before, 0, -rows):
        raise pilot.misplaced("Left alone, the piece did not fall straight down.", before)
    return rows, when


def period(pilot: Pilot) -> float:
    findings = pilot.findings
    if findings.too_slow:
        raise SkipError(TOO_SLOW)
    if findings.period is None:
        pilot.take()
        steps, times = _time_falls(pilot)
        if min(steps) > 1:
            if median_low(times) < 0.03:
                raise DisturbedError("the piece fell too fast")
            what = f"Gravity moved the piece {min(steps)} rows at a time."
            raise pilot.fault(what, pilot.stack | moved(pilot.piece, 0, min(steps) - 1))
        findings.period = median_low(times)
    return findings.period


def _time_falls(pilot: Pilot) -> tuple[list[int], list[float]]:
    """The rows of each fall, and its seconds a row. A stall stretches one, so two must agree."""
    steps, times = [], []
    _, start = await_fall(pilot)
    while True:
        rows, end = await_fall(pilot)
        steps.append(rows)
        times.append((end - start) / rows)
        start = end
        agree = len(times) > 1 and isclose(times[-1], times[-2], rel_tol=0.15)
        if agree or len(times) == _MOST_FALLS:
            return steps, times
        if pilot.clearance < 1:
            raise DisturbedError("the piece landed before gravity could be timed")


def push_to_wall(pilot: Pilot, dx: int) -> Cells:
    """Returns the piece as it was against the wall."""
    for _ in range(2 * _LAST_COLUMN):
        piece = pilot.steady_piece()
        if pilot.clearance < 1:
            raise DisturbedError("the piece fell too fast")
        if _is_stopped(pilot, piece, dx):
            return piece
    raise pilot.misplaced(f"{SIDEWAYS[dx]} met no wall.", piece)


def _is_stopped(pilot: Pilot, piece: Cells, dx: int) -> bool:
    back = left(piece) - dx
    try:
        # If the word seems to do nothing, the answer to a later one shows that it was read.
        stopped = not pilot.shift(dx, GLANCE)
        if stopped and pilot.is_whole and not pilot.may_span_grid:
            pilot.press(SIDEWAYS[-dx], lambda now: left(now) == back)
    except DisturbedError:
        if not pilot.findings.habit("malformed"):
            raise
    pilot.wait(GLANCE, lambda: pilot.is_whole)
    is_sound = pilot.is_whole and outline(pilot.piece) == outline(piece)
    if pilot.findings.habit("malformed"):
        if (left(piece) > 0) if dx < 0 else (right(piece) < _LAST_COLUMN):
            raise SkipError(MALFORMED)
        raise pilot.fault(f"{SIDEWAYS[dx]} took the piece off the grid.", pilot.stack | piece)
    if not is_sound or abs(left(pilot.piece) - left(piece)) > 1:
        fault = pilot.misplaced(f"{SIDEWAYS[dx]} took the piece through the wall.", piece)
        pilot.is_spent = True
        raise fault
    if stopped and pilot.may_span_grid:
        return not pilot.expect(lambda now: left(now) > 0)
    return stopped and left(pilot.piece) == back


def width(pilot: Pilot) -> int:
    if pilot.findings.width is None:
        pilot.take()
        pilot.findings.width = right(push_to_wall(pilot, 1)) + 1
    return pilot.findings.width


def floor(pilot: Pilot) -> int:
    """The stack stands on it. With no stack yet, a piece is put down by the left wall."""
    if pilot.findings.floor is None:
        pilot.take()
        if not pilot.stack:
            _land_first_piece(pilot)
        lowest = bottom(pilot.stack)
        if not 0 <= lowest <= HIGHEST_FLOOR:
            expected = moved(pilot.stack, 0, -lowest) | pilot.piece
            raise pilot.fault(f"A piece came to rest on row {lowest + 1:02}.", expected)
        pilot.findings.floor = lowest
    return pilot.findings.floor


def _land_first_piece(pilot: Pilot) -> None:
    if pilot.findings.too_slow:
        raise SkipError(TOO_SLOW)
    while left(pilot.steady_piece()) and pilot.shift(-1):
        pass
    piece = pilot.steady_piece()
    try:
        # Gravity takes the last step, if there is one: DOWN on the floor may cement a piece.
        pilot.lower_to(HIGHEST_FLOOR)
    except DisturbedError:
        if not pilot.has_next_piece:
            raise
    expected = moved(piece, 0, -bottom(piece))
    last = moved(expected, 0, HIGHEST_FLOOR)
    pilot.shape = None
    if not pilot.wait(pilot.cementing_patience, lambda: top(airborne(pilot.cells)) > top(last)):
        pilot.is_spent = True
        raise pilot.fault("The piece reached the floor, but no other followed it.", expected, True)
    pilot.take()
    if not pilot.stack:
        raise pilot.fault("The piece vanished at the floor.", expected | pilot.piece)
