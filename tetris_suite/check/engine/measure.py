"""Measuring what the quiz lets an engine choose: its period, its walls and its floor."""

from math import isclose
from statistics import median_low
from time import monotonic

from tetris_suite.check.case import InconclusiveError, SkipError
from tetris_suite.check.engine import geometry
from tetris_suite.check.engine.geometry import Cells, airborne, bottom, left, moved, right, top
from tetris_suite.check.engine.piece_driver import MALFORMED, SHORT_WAIT, SIDEWAYS, PieceDriver
from tetris_suite.rules.shapes import outline

LONGEST_PERIOD = 6.0
_LAST_COLUMN = 25
_MAX_FALLS = 5


def await_fall(driver: PieceDriver) -> tuple[int, float]:
    """Leave the piece to gravity. Returns the rows that it fell in one step, and when."""
    before = driver.steady_piece()
    driver.wait(LONGEST_PERIOD, lambda: driver.has_moved_from(before))
    when = monotonic()
    piece = driver.steady_piece()
    rows = bottom(before) - bottom(piece)
    if piece == before:
        what = f"The piece did not fall in {LONGEST_PERIOD:g} s."
        raise driver.fault(what, driver.stack | moved(before, 0, -1), certain=True)
    if rows < 1 or piece != moved(before, 0, -rows):
        raise driver.misplaced("Left alone, the piece did not fall straight down.", before)
    return rows, when


def period(driver: PieceDriver) -> float:
    findings = driver.findings
    findings.require_gravity()
    if findings.period is None:
        driver.take()
        steps, times = _time_falls(driver)
        if min(steps) > 1:
            if median_low(times) < 0.03:
                raise InconclusiveError("the piece fell too fast")
            what = f"Gravity moved the piece {min(steps)} rows at a time."
            raise driver.fault(what, driver.stack | moved(driver.piece, 0, min(steps) - 1))
        findings.period = median_low(times)
    return findings.period


def _time_falls(driver: PieceDriver) -> tuple[list[int], list[float]]:
    """The rows of each fall, and its seconds a row. A stall stretches one, so two must agree."""
    steps, times = [], []
    _, start = await_fall(driver)
    while True:
        rows, end = await_fall(driver)
        steps.append(rows)
        times.append((end - start) / rows)
        start = end
        agree = len(times) > 1 and isclose(times[-1], times[-2], rel_tol=0.15)
        if agree or len(times) == _MAX_FALLS:
            return steps, times
        if driver.clearance < 1:
            raise InconclusiveError("the piece landed before gravity could be timed")


def push_to_wall(driver: PieceDriver, dx: int) -> Cells:
    """Returns the piece as it was against the wall."""
    for _ in range(2 * _LAST_COLUMN):
        piece = driver.steady_piece()
        if driver.clearance < 1:
            raise InconclusiveError("the piece fell too fast")
        if _is_stopped(driver, piece, dx):
            return piece
    raise driver.misplaced(f"{SIDEWAYS[dx]} met no wall.", piece)


def _is_stopped(driver: PieceDriver, piece: Cells, dx: int) -> bool:
    back = left(piece) - dx
    try:
        # If the word seems to do nothing, the answer to a later one shows that it was read.
        stopped = not driver.shift(dx, SHORT_WAIT)
        if stopped and driver.is_whole and not driver.may_span_grid:
            driver.press(SIDEWAYS[-dx], lambda now: left(now) == back)
    except InconclusiveError:
        if not driver.findings.deviation("malformed"):
            raise
    driver.wait(SHORT_WAIT, lambda: driver.is_whole)
    is_sound = driver.is_whole and outline(driver.piece) == outline(piece)
    if driver.findings.deviation("malformed"):
        if (left(piece) > 0) if dx < 0 else (right(piece) < _LAST_COLUMN):
            raise SkipError(MALFORMED)
        raise driver.fault(f"{SIDEWAYS[dx]} took the piece off the grid.", driver.stack | piece)
    if not is_sound or abs(left(driver.piece) - left(piece)) > 1:
        fault = driver.misplaced(f"{SIDEWAYS[dx]} took the piece through the wall.", piece)
        driver.is_used_up = True
        raise fault
    if stopped and driver.may_span_grid:
        return not driver.expect(lambda now: left(now) > 0)
    return stopped and left(driver.piece) == back


def width(driver: PieceDriver) -> int:
    if driver.findings.width is None:
        driver.take()
        driver.findings.width = right(push_to_wall(driver, 1)) + 1
    return driver.findings.width


def floor(driver: PieceDriver) -> int:
    """The stack stands on it. With no stack yet, a piece is put down by the left wall."""
    if driver.findings.floor is None:
        driver.take()
        if not driver.stack:
            _land_first_piece(driver)
        lowest = bottom(driver.stack)
        if not 0 <= lowest <= geometry.HIGHEST_FLOOR:
            expected = moved(driver.stack, 0, -lowest) | driver.piece
            raise driver.fault(f"A piece came to rest on row {lowest + 1:02}.", expected)
        driver.findings.floor = lowest
    return driver.findings.floor


def _land_first_piece(driver: PieceDriver) -> None:
    driver.findings.require_gravity()
    while left(driver.steady_piece()) and driver.shift(-1):
        pass
    piece = driver.steady_piece()
    try:
        # Gravity takes the last step, if there is one: DOWN on the floor may lock a piece.
        driver.lower_to(geometry.HIGHEST_FLOOR)
    except InconclusiveError:
        if not driver.has_next_piece:
            raise
    expected = moved(piece, 0, -bottom(piece))
    last = moved(expected, 0, geometry.HIGHEST_FLOOR)
    driver.shape = None
    if not driver.wait(driver.lock_timeout, lambda: top(airborne(driver.cells)) > top(last)):
        driver.is_used_up = True
        raise driver.fault("The piece reached the floor, but no other followed it.", expected, True)
    driver.take()
    if not driver.stack:
        raise driver.fault("The piece vanished at the floor.", expected | driver.piece)
