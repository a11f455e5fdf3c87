"""Building on the stack until a row is full."""

from collections.abc import Callable

from tetris_suite.check.case import (
    DIALECT,
    PASSED,
    BrokenRuleError,
    Cases,
    Finding,
    SkipError,
)
from tetris_suite.check.engine import measure, play
from tetris_suite.check.engine.findings import Landing
from tetris_suite.check.engine.harness import EngineBench

CASES = Cases[EngineBench]()


@CASES.add("A piece lands on the stack, which stays", needs=["floor"])
def stacking(bench: EngineBench) -> Finding:
    """A block falls until any portion of it touches another block, and is cemented there."""

    def shows_it(landing: Landing) -> bool:
        is_plain = not landing.filled_row and not landing.was_pushed
        return is_plain and (landing.on_stack or bool(landing.fault))

    def faults() -> list[BrokenRuleError]:
        return [it.fault for it in bench.findings.landings if it.fault and shows_it(it)]

    def is_settled() -> bool:
        # One odd landing may be two pieces that passed while we were not being run.
        enough = 4 if faults() else 1
        return len(faults()) > 1 or sum(map(shows_it, bench.findings.landings)) >= enough

    _play_until(bench, lambda _: is_settled(), "land on the stack")
    if len(faults()) > 1:
        raise BrokenRuleError(str(faults()[0]), faults()[0].boards, certain=True)
    return PASSED


@CASES.add("Cemented cells stop a sideways move", needs=["stacking"])
def stack_blocks(bench: EngineBench) -> Finding:
    """A cemented block stays in place, and no other can enter its cells."""

    def pushes() -> list[Landing]:
        return [landing for landing in bench.findings.landings if landing.was_pushed]

    first = _play_until(bench, lambda landing: landing.was_pushed, "land beside the stack")
    if first.fault:
        _play_until(bench, lambda _: len(pushes()) > 1, "land beside the stack", push=True)
        if pushes()[1].fault:
            what = "A move against the stack changed the board."
            raise BrokenRuleError(what, first.fault.boards, certain=True)
    return PASSED


@CASES.add("A row that is full from wall to wall goes", needs=["stacking"])
def row_clear(bench: EngineBench) -> Finding:
    """Each time a complete horizontal row is completed, its contents disappear."""
    landing = _play_until(bench, lambda landing: landing.filled_row, "fill a row")
    if landing.fault and landing.row_stayed:
        what = "A row was filled from wall to wall, but did not go."
        raise BrokenRuleError(what, landing.fault.boards, certain=True)
    if landing.lingered:
        return Finding(DIALECT, "A full row stays on show for a period.")
    return PASSED


@CASES.add("The rows above it drop", needs=["row-clear"])
def row_drop(bench: EngineBench) -> Finding:
    """The contents of the rows above a complete row drop down to fill the vacated spaces."""
    _play_until(bench, lambda landing: landing.had_cells_above, "fill a row beneath other cells")
    for landing in bench.findings.landings:
        if landing.filled_row and landing.fault:
            what = "After a row was filled, the rows above did not take its place."
            raise BrokenRuleError(what, landing.fault.boards, certain=True)
    return PASSED


def _play_until(
    bench: EngineBench, shows_it: Callable[[Landing], bool], aim: str, push: bool = False
) -> Landing:
    landings = bench.findings.landings
    while not (found := next(filter(shows_it, landings), None)):
        pilot = bench.play()
        if len(landings) > 10 + 2 * measure.width(pilot):
            raise SkipError(f"The checker could not {aim} in {len(landings)} pieces.")
        if bench.findings.cannot_turn:
            raise SkipError(f"The checker cannot {aim} without ROTATE.")
        play.aim(pilot)
        play.land(pilot, push)
    return found
