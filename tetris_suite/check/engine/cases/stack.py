"""Building on the stack until a row is full."""

from collections.abc import Callable

from tetris_suite.check.case import BrokenRuleError, Cases, Finding, SkipError
from tetris_suite.check.engine import measure, play
from tetris_suite.check.engine.findings import SeenLanding
from tetris_suite.check.engine.harness import EngineHarness

CASES = Cases[EngineHarness]()


@CASES.add("A piece lands on the stack, which stays", needs=["floor"])
def stacking(harness: EngineHarness) -> None:
    """A block falls until any portion of it touches another block, and is locked there."""

    def shows_it(landing: SeenLanding) -> bool:
        is_plain = not landing.filled_row and not landing.was_pushed
        return is_plain and (landing.on_stack or bool(landing.fault))

    def faults() -> list[BrokenRuleError]:
        return [it.fault for it in harness.findings.landings if it.fault and shows_it(it)]

    def is_settled() -> bool:
        # One odd landing may be two pieces that passed while we were not being run.
        enough = 4 if faults() else 1
        return len(faults()) > 1 or sum(map(shows_it, harness.findings.landings)) >= enough

    _play_until(harness, lambda _: is_settled(), "land on the stack")
    if len(faults()) > 1:
        raise BrokenRuleError(str(faults()[0]), faults()[0].boards, certain=True)


@CASES.add("Locked cells stop a sideways move", needs=["stacking"])
def stack_blocks(harness: EngineHarness) -> None:
    """A locked block stays in place, and no other can enter its cells."""

    def pushes() -> list[SeenLanding]:
        return [landing for landing in harness.findings.landings if landing.was_pushed]

    first = _play_until(harness, lambda landing: landing.was_pushed, "land beside the stack")
    if first.fault:
        _play_until(harness, lambda _: len(pushes()) > 1, "land beside the stack", push=True)
        if pushes()[1].fault:
            what = "A move against the stack changed the board."
            raise BrokenRuleError(what, first.fault.boards, certain=True)


@CASES.add("A full row is cleared", needs=["stacking"])
def row_clear(harness: EngineHarness) -> Finding:
    """Each time a complete horizontal row is completed, its contents disappear."""
    landing = _play_until(harness, lambda landing: landing.filled_row, "fill a row")
    if landing.fault and landing.row_stayed:
        what = "A row was filled from wall to wall, but was not cleared."
        raise BrokenRuleError(what, landing.fault.boards, certain=True)
    if landing.cleared_late:
        return Finding.dialect("A full row stays on show for a period.")
    return Finding()


@CASES.add("The rows above it drop", needs=["row-clear"])
def row_drop(harness: EngineHarness) -> None:
    """The contents of the rows above a complete row drop down to fill the vacated spaces."""
    _play_until(harness, lambda landing: landing.had_cells_above, "fill a row beneath other cells")
    for landing in harness.findings.landings:
        if landing.filled_row and landing.fault:
            what = "After a row was filled, the rows above did not take its place."
            raise BrokenRuleError(what, landing.fault.boards, certain=True)


def _play_until(
    harness: EngineHarness, shows_it: Callable[[SeenLanding], bool], aim: str, push: bool = False
) -> SeenLanding:
    landings = harness.findings.landings
    while not (found := next(filter(shows_it, landings), None)):
        driver = harness.play()
        if len(landings) > 10 + 2 * measure.width(driver):
            raise SkipError(f"The checker could not {aim} in {len(landings)} pieces.")
        if harness.findings.cannot_rotate:
            raise SkipError(f"The checker cannot {aim} without ROTATE.")
        play.aim(driver)
        play.land(driver, push)
    return found
