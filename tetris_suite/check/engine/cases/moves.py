"""The player's words in open air, and the walls."""

from time import monotonic

from tetris_suite.check.case import Cases, Finding, InconclusiveError
from tetris_suite.check.engine import measure, play
from tetris_suite.check.engine.geometry import bottom, left, moved, right
from tetris_suite.check.engine.harness import EngineHarness
from tetris_suite.check.engine.piece_driver import SHORT_WAIT, SIDEWAYS, PieceDriver
from tetris_suite.rules.shapes import outline

CASES = Cases[EngineHarness]()
STEERING = ("move-left", "move-right", "move-down", "left-wall", "right-wall")

_PRESSES = 4


@CASES.add("LEFT moves the piece one column", needs=["obeys"])
def move_left(harness: EngineHarness) -> Finding:
    """The player can move the dropping block one space to the left."""
    return _move_sideways(harness.play(), -1)


@CASES.add("RIGHT moves the piece one column", needs=["obeys"])
def move_right(harness: EngineHarness) -> Finding:
    """The player can move the dropping block one space to the right."""
    return _move_sideways(harness.play(), 1)


@CASES.add("Many moves fit in one period", needs=["move-left", "move-right"])
def move_rate(harness: EngineHarness) -> None:
    """The player is not limited in the number of actions in each gravity-period."""
    driver = harness.play()
    start = play.fresh(driver)
    for _ in range(2 * _PRESSES):
        piece = driver.steady_piece()
        dx = 1 if left(piece) < max(left(start), 1) else -1
        if not driver.shift(dx):
            if driver.may_span_grid:
                raise InconclusiveError("the piece was as wide as the grid")
            raise driver.misplaced("A move soon after another was lost.", moved(piece, dx, 0))
    if bottom(start) - bottom(driver.piece) >= 2 * _PRESSES - 2:
        if (driver.findings.period or 0) < 0.15:
            raise InconclusiveError("the piece fell too fast")
        raise driver.fault("Each move waited for gravity.", driver.stack | start)


@CASES.add("DOWN moves the piece one row", needs=["obeys"])
def move_down(harness: EngineHarness) -> None:
    """The player can move the dropping block one space down."""
    driver = harness.play()
    period = float("inf") if driver.findings.too_slow else measure.period(driver)
    start = play.fresh(driver, 2 * _PRESSES + 2)
    steps: list[int] = []
    began = monotonic()
    while len(steps) < _PRESSES and driver.clearance > 1:
        steps.append(_step_down(driver, period))
    if len(steps) < 3:
        raise InconclusiveError("the piece had too little room to tell DOWN from gravity")
    elapsed = monotonic() - began
    expected = driver.stack | moved(start, 0, -len(steps))
    if min(steps) > 1 and elapsed < period:
        raise driver.fault(f"Each DOWN moved the piece {min(steps)} rows.", expected)
    if sum(steps) < elapsed / period + 1.2:
        expected = driver.stack | moved(driver.piece, 0, -1)
        fault = driver.fault("DOWN made the piece fall no faster.", expected)
        if _answer_time(driver) > period / 4:
            raise InconclusiveError("the engine answered too slowly to tell DOWN from gravity")
        raise fault


@CASES.add("The right wall stops the piece", needs=["move-left", "move-right"])
def right_wall(harness: EngineHarness) -> None:
    """The grid is 10 spaces wide unless the user has changed it, and a piece stays within it."""
    driver = harness.play()
    measure.width(driver)


@CASES.add("The left wall stops the piece at column A", needs=["move-left", "move-right"])
def left_wall(harness: EngineHarness) -> None:
    """The grid begins at column A, and a piece stays within it."""
    driver = harness.play()
    play.fresh(driver, 4)
    piece = measure.push_to_wall(driver, -1)
    if left(piece):
        raise driver.misplaced("LEFT stopped before column A.", moved(piece, -left(piece), 0))


def _move_sideways(driver: PieceDriver, dx: int) -> Finding:
    piece = play.fresh(driver)
    # The grid may be as narrow as the piece has shown, so make room by going the other way.
    if (left(piece) == 0) if dx < 0 else (right(piece) == driver.player.stream.furthest):
        driver.shift(-dx, 3 * SHORT_WAIT)
    piece = driver.steady_piece()
    expected = moved(piece, dx, 0)
    driver.shift(dx)
    now = driver.piece
    if not now or (outline(now), left(now)) != (outline(expected), left(expected)):
        if driver.may_span_grid or (driver.is_whole and left(piece) == left(now) == 0 > dx):
            raise InconclusiveError("the piece could not be brought away from the wall")
        raise driver.misplaced(f"{SIDEWAYS[dx]} did not move the piece one column.", expected)
    return Finding()


def _step_down(driver: PieceDriver, period: float) -> int:
    """Returns the rows that the piece fell, any of gravity's included."""
    before, sent_at = driver.steady_piece(), monotonic()
    driver.send(driver.word("DOWN"))
    driver.await_answer(lambda: driver.has_moved_from(before))
    expected = driver.stack | moved(before, 0, -1)
    rows = bottom(before) - bottom(driver.piece or before)
    if rows > 3 + (monotonic() - sent_at) / period:
        raise driver.fault(f"One DOWN moved the piece {rows} rows.", expected)
    now = driver.steady_piece()
    rows = bottom(before) - bottom(now)
    if rows < 1 or now != moved(before, 0, -rows):
        raise driver.fault("DOWN did not move the piece straight down.", expected)
    return rows


def _answer_time(driver: PieceDriver) -> float:
    start = monotonic()
    driver.shift(-1 if left(driver.steady_piece()) else 1)
    return monotonic() - start
