"""The floor, the stack, and the period in which a landed piece can still move."""

from time import monotonic

from tetris_suite.check.case import Cases, Finding, InconclusiveError, SkipError
from tetris_suite.check.engine import measure, play
from tetris_suite.check.engine.cases.moves import STEERING
from tetris_suite.check.engine.geometry import Cells, bottom, left, moved, right
from tetris_suite.check.engine.harness import EngineHarness
from tetris_suite.check.engine.piece_driver import SHORT_WAIT, SIDEWAYS, TIMEOUT, PieceDriver

CASES = Cases[EngineHarness]()

_SHORTEST_PERIOD = 0.04


@CASES.add("A piece stays on the floor, and another comes", needs=["gravity", *STEERING])
def floor(harness: EngineHarness) -> Finding:
    """A block falls until it touches the bottom of the grid, and is locked there."""
    if measure.floor(harness.play()):
        return Finding.dialect("The bottom row is 02.")
    return Finding()


@CASES.add("A period passes before locking", needs=["floor"])
def cement_period(harness: EngineHarness) -> Finding:
    """Once the block reaches ground-level another gravity-period elapses before it is locked."""
    driver = harness.play()
    period, resting = _aim(driver)
    landed = driver.stack | resting
    _lower_with_care(driver, bottom(resting) + 1, period)
    if resting <= driver.cells:
        raise InconclusiveError("either DOWN or gravity may have landed the piece")
    # Gravity lands it, so that an engine that locks at its next tick waits a whole period too.
    driver.wait(driver.lock_timeout, lambda: resting <= driver.cells or driver.has_next_piece)
    start = monotonic()
    driver.wait(driver.lock_timeout, lambda: driver.has_next_piece or not landed <= driver.cells)
    delay = monotonic() - start
    fault = driver.fault(f"The piece was locked {delay:.3f} s after it landed.", landed)
    play.await_lock(driver, resting)
    if delay < min(period / 5, 0.1):
        raise fault
    detail = f"The board next changed after {delay / period:.1f} periods."
    return Finding(detail) if delay > 0.6 * period else Finding.dialect(detail)


@CASES.add("A landed piece can still slide", needs=["cement-period"])
def cement_slide(harness: EngineHarness) -> None:
    """The period before locking lets the player move the block at the last moment."""
    driver = harness.play()
    period, resting = _aim(driver)
    free = [dx for dx in SIDEWAYS if _fits(driver, moved(resting, dx, 0))]
    if not free or bottom(driver.steady_piece()) < bottom(resting) + 2:
        play.land(driver)
        raise InconclusiveError("the piece had no room to slide")
    dx = free[0]
    _lower_with_care(driver, bottom(resting) + 2, period)
    # Straight after a tick, the next one is furthest away.
    _, tick = measure.await_fall(driver)
    if driver.piece == resting:
        raise InconclusiveError("gravity landed the piece before DOWN could")
    driver.send(driver.word("DOWN"))
    driver.wait(TIMEOUT, lambda: resting <= driver.cells or driver.has_next_piece)
    driver.send(driver.word(SIDEWAYS[dx]))
    was_prompt = monotonic() - tick < period / 2

    def has_slid() -> bool:
        return driver.is_whole and left(driver.piece) == left(resting) + dx

    driver.wait(TIMEOUT, lambda: has_slid() or driver.has_next_piece)
    if has_slid():
        if bottom(play.resting_place(driver)) == bottom(resting):
            driver.send(driver.word(SIDEWAYS[-dx]))  # Back to where it helps to fill a row.
            driver.wait(TIMEOUT, lambda: driver.piece == resting or driver.has_next_piece)
        return
    driver.shape = None
    if not was_prompt:
        raise InconclusiveError("the engine answered too slowly to catch the last moment")
    what = f"The piece could not be moved {SIDEWAYS[dx]} just after it landed."
    raise driver.fault(what, driver.stack | moved(resting, dx, 0))


def _aim(driver: PieceDriver) -> tuple[float, Cells]:
    period = measure.period(driver)
    if period < _SHORTEST_PERIOD:
        raise SkipError("Its period is too short to be timed from outside.")
    play.fresh(driver, 4)
    play.aim(driver)
    return period, play.resting_place(driver)


def _lower_with_care(driver: PieceDriver, row: int, period: float) -> None:
    """Each tick taken for an answer leaves a DOWN on its way, which might lock the piece."""
    driver.lower_to(row + 2)
    driver.wait(min(SHORT_WAIT, period))
    driver.lower_to(row)


def _fits(driver: PieceDriver, piece: Cells) -> bool:
    return left(piece) >= 0 and right(piece) < measure.width(driver) and not piece & driver.stack
