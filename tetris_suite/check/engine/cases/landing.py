"""The floor, the stack, and the period in which a landed piece can still move."""

from time import monotonic

from tetris_suite.check.case import (
    DIALECT,
    PASS,
    PASSED,
    Cases,
    DisturbedError,
    Finding,
    SkipError,
)
from tetris_suite.check.engine import measure, play
from tetris_suite.check.engine.cases.moves import STEERING
from tetris_suite.check.engine.geometry import Cells, bottom, left, moved, right
from tetris_suite.check.engine.harness import EngineBench
from tetris_suite.check.engine.piece_driver import GLANCE, PATIENCE, SIDEWAYS, Pilot

CASES = Cases[EngineBench]()

_SHORTEST_PERIOD = 0.04


@CASES.add("A piece stays on the floor, and another comes", needs=["gravity", *STEERING])
def floor(bench: EngineBench) -> Finding:
    """A block falls until it touches the bottom of the grid, and is cemented there."""
    if measure.floor(bench.play()):
        return Finding(DIALECT, "The bottom row is 02.")
    return PASSED


@CASES.add("A period passes before cementing", needs=["floor"])
def cement_period(bench: EngineBench) -> Finding:
    """Once the block reaches ground-level another gravity-period elapses before it is cemented."""
    pilot = bench.play()
    period, resting = _aim(pilot)
    landed = pilot.stack | resting
    _lower_with_care(pilot, bottom(resting) + 1, period)
    if resting <= pilot.cells:
        raise DisturbedError("DOWN and gravity came together, and either may have landed the piece")
    # Gravity lands it, so that an engine that cements at its next tick waits a whole period too.
    pilot.wait(pilot.cementing_patience, lambda: resting <= pilot.cells or pilot.has_next_piece)
    start = monotonic()
    pilot.wait(pilot.cementing_patience, lambda: pilot.has_next_piece or not landed <= pilot.cells)
    delay = monotonic() - start
    fault = pilot.fault(f"The piece was cemented {delay:.3f} s after it landed.", landed)
    play.await_cementing(pilot, resting)
    if delay < min(period / 5, 0.1):
        raise fault
    verdict = PASS if delay > 0.6 * period else DIALECT
    return Finding(verdict, f"The board next changed after {delay / period:.1f} periods.")


@CASES.add("A landed piece can still slide", needs=["cement-period"])
def cement_slide(bench: EngineBench) -> Finding:
    """The period before cementing lets the player move the block at the last moment."""
    pilot = bench.play()
    period, resting = _aim(pilot)
    free = [dx for dx in SIDEWAYS if _fits(pilot, moved(resting, dx, 0))]
    if not free or bottom(pilot.steady_piece()) < bottom(resting) + 2:
        play.land(pilot)
        raise DisturbedError("the piece had no room to slide")
    dx = free[0]
    _lower_with_care(pilot, bottom(resting) + 2, period)
    # Straight after a tick, the next one is furthest away.
    _, tick = measure.await_fall(pilot)
    if pilot.piece == resting:
        raise DisturbedError("gravity landed the piece before DOWN could")
    pilot.send(pilot.word("DOWN"))
    pilot.wait(PATIENCE, lambda: resting <= pilot.cells or pilot.has_next_piece)
    pilot.send(pilot.word(SIDEWAYS[dx]))
    was_prompt = monotonic() - tick < period / 2

    def has_slid() -> bool:
        return pilot.is_whole and left(pilot.piece) == left(resting) + dx

    pilot.wait(PATIENCE, lambda: has_slid() or pilot.has_next_piece)
    if has_slid():
        if bottom(play.resting_place(pilot)) == bottom(resting):
            pilot.send(pilot.word(SIDEWAYS[-dx]))  # Back to where it helps to fill a row.
            pilot.wait(PATIENCE, lambda: pilot.piece == resting or pilot.has_next_piece)
        return PASSED
    pilot.shape = None
    if not was_prompt:
        raise DisturbedError("the engine answered too slowly to catch the last moment")
    what = f"The piece could not be moved {SIDEWAYS[dx]} just after it landed."
    raise pilot.fault(what, pilot.stack | moved(resting, dx, 0))


def _aim(pilot: Pilot) -> tuple[float, Cells]:
    period = measure.period(pilot)
    if period < _SHORTEST_PERIOD:
        raise SkipError("Its period is too short to be timed from outside.")
    play.fresh(pilot, 4)
    play.aim(pilot)
    return period, play.resting_place(pilot)


def _lower_with_care(pilot: Pilot, row: int, period: float) -> None:
    """Each tick taken for an answer leaves a DOWN on its way, which might cement the piece."""
    pilot.lower_to(row + 2)
    pilot.wait(min(GLANCE, period))
    pilot.lower_to(row)


def _fits(pilot: Pilot, piece: Cells) -> bool:
    return left(piece) >= 0 and right(piece) < measure.width(pilot) and not piece & pilot.stack
