"""The player's words in open air, and the walls."""

from time import monotonic

from tetris_suite.check.case import PASSED, Cases, DisturbedError, Finding
from tetris_suite.check.engine import measure, play
from tetris_suite.check.engine.geometry import bottom, left, moved, right
from tetris_suite.check.engine.harness import EngineBench
from tetris_suite.check.engine.piece_driver import GLANCE, SIDEWAYS, Pilot
from tetris_suite.rules.shapes import outline

CASES = Cases[EngineBench]()
STEERING = ("move-left", "move-right", "move-down", "left-wall", "right-wall")

_PRESSES = 4


@CASES.add("LEFT moves the piece one column", needs=["obeys"])
def move_left(bench: EngineBench) -> Finding:
    """The player can move the dropping block one space to the left."""
    return _move_sideways(bench.play(), -1)


@CASES.add("RIGHT moves the piece one column", needs=["obeys"])
def move_right(bench: EngineBench) -> Finding:
    """The player can move the dropping block one space to the right."""
    return _move_sideways(bench.play(), 1)


@CASES.add("Many moves fit in one period", needs=["move-left", "move-right"])
def move_rate(bench: EngineBench) -> Finding:
    """The player is not limited in the number of actions in each gravity-period."""
    pilot = bench.play()
    start = play.fresh(pilot)
    for _ in range(2 * _PRESSES):
        piece = pilot.steady_piece()
        dx = 1 if left(piece) < max(left(start), 1) else -1
        if not pilot.shift(dx):
            if pilot.may_span_grid:
                raise DisturbedError("the piece was as wide as the grid")
            raise pilot.misplaced("A move soon after another was lost.", moved(piece, dx, 0))
    if bottom(start) - bottom(pilot.piece) >= 2 * _PRESSES - 2:
        if (pilot.findings.period or 0) < 0.15:
            raise DisturbedError("the piece fell too fast")
        raise pilot.fault("Each move waited for gravity.", pilot.stack | start)
    return PASSED


@CASES.add("DOWN moves the piece one row", needs=["obeys"])
def move_down(bench: EngineBench) -> Finding:
    """The player can move the dropping block one space down."""
    pilot = bench.play()
    period = float("inf") if pilot.findings.too_slow else measure.period(pilot)
    start = play.fresh(pilot, 2 * _PRESSES + 2)
    steps: list[int] = []
    began = monotonic()
    while len(steps) < _PRESSES and pilot.clearance > 1:
        steps.append(_step_down(pilot, period))
    if len(steps) < 3:
        raise DisturbedError("the piece had too little room to tell DOWN from gravity")
    elapsed = monotonic() - began
    expected = pilot.stack | moved(start, 0, -len(steps))
    if min(steps) > 1 and elapsed < period:
        raise pilot.fault(f"Each DOWN moved the piece {min(steps)} rows.", expected)
    if sum(steps) < elapsed / period + 1.2:
        fault = pilot.fault(
            "DOWN made the piece fall no faster.", pilot.stack | moved(pilot.piece, 0, -1)
        )
        if _answer_time(pilot) > period / 4:
            raise DisturbedError("the engine answered too slowly to tell DOWN from gravity")
        raise fault
    return PASSED


@CASES.add("The right wall stops the piece", needs=["move-left", "move-right"])
def right_wall(bench: EngineBench) -> Finding:
    """The grid is 10 spaces wide unless the user has changed it, and a piece stays within it."""
    pilot = bench.play()
    measure.width(pilot)
    return PASSED


@CASES.add("The left wall stops the piece at column A", needs=["move-left", "move-right"])
def left_wall(bench: EngineBench) -> Finding:
    """The grid begins at column A, and a piece stays within it."""
    pilot = bench.play()
    play.fresh(pilot, 4)
    piece = measure.push_to_wall(pilot, -1)
    if left(piece):
        raise pilot.misplaced("LEFT stopped short of column A.", moved(piece, -left(piece), 0))
    return PASSED


def _move_sideways(pilot: Pilot, dx: int) -> Finding:
    piece = play.fresh(pilot)
    # The grid may be as narrow as the piece has shown, so make room by going the other way.
    if (left(piece) == 0) if dx < 0 else (right(piece) == pilot.player.stream.furthest):
        pilot.shift(-dx, 3 * GLANCE)
    piece = pilot.steady_piece()
    expected = moved(piece, dx, 0)
    pilot.shift(dx)
    now = pilot.piece
    if not now or (outline(now), left(now)) != (outline(expected), left(expected)):
        if pilot.may_span_grid or (pilot.is_whole and left(piece) == left(now) == 0 > dx):
            raise DisturbedError("the piece could not be brought away from the wall")
        raise pilot.misplaced(f"{SIDEWAYS[dx]} did not move the piece one column.", expected)
    return PASSED


def _step_down(pilot: Pilot, period: float) -> int:
    """Returns the rows that the piece fell, any of gravity's included."""
    before, sent_at = pilot.steady_piece(), monotonic()
    pilot.send(pilot.word("DOWN"))
    pilot.await_answer(lambda: pilot.has_next_piece or (pilot.is_whole and pilot.piece != before))
    expected = pilot.stack | moved(before, 0, -1)
    rows = bottom(before) - bottom(pilot.piece or before)
    if rows > 3 + (monotonic() - sent_at) / period:
        raise pilot.fault(f"One DOWN moved the piece {rows} rows.", expected)
    now = pilot.steady_piece()
    rows = bottom(before) - bottom(now)
    if rows < 1 or now != moved(before, 0, -rows):
        raise pilot.fault("DOWN did not move the piece straight down.", expected)
    return rows


def _answer_time(pilot: Pilot) -> float:
    start = monotonic()
    pilot.shift(-1 if left(pilot.steady_piece()) else 1)
    return monotonic() - start
