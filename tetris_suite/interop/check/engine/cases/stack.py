"""Building on the stack, and clearing it. The model judges each landing."""

from tetris_suite.interop.check.case import Cases, Finding
from tetris_suite.interop.check.engine.harness import EngineHarness
from tetris_suite.interop.check.engine.long_game import play_until
from tetris_suite.interop.check.engine.play import PUSHES_TO_SEE

CASES = Cases[EngineHarness]()


@CASES.add("A piece lands on the stack, which stays", needs=["floor"])
def stacking(harness: EngineHarness) -> None:
    """A block falls until any portion of it touches another block, and is locked there."""
    play_until(harness, lambda: harness.findings.seen["on stack"], "land a piece on the stack")


@CASES.add("Locked cells stop a sideways move", needs=["stacking"])
def stack_blocks(harness: EngineHarness) -> None:
    """A locked block stays in place, and no other can enter its cells."""
    seen = harness.findings.seen

    def is_seen() -> bool:
        return min(seen["pushed", "LEFT"], seen["pushed", "RIGHT"]) >= PUSHES_TO_SEE

    play_until(harness, is_seen, "push a piece against the stack from each side")


@CASES.add("A full row is cleared", needs=["stacking"])
def row_clear(harness: EngineHarness) -> Finding:
    """Each time a complete horizontal row is completed, its contents disappear."""
    seen = harness.findings.seen
    prompt, late = ("cleared late", False), ("cleared late", True)
    play_until(harness, lambda: seen[prompt] or seen[late] > 2, "fill a row")
    if not seen[prompt]:
        return Finding.dialect("A full row stays on show for a period.")
    return Finding()


@CASES.add("The rows above it drop", needs=["row-clear"])
def row_drop(harness: EngineHarness) -> None:
    """The contents of the rows above a complete row drop down to fill the vacated spaces."""
    seen = harness.findings.seen
    play_until(harness, lambda: seen["rows dropped"], "fill a row beneath other cells")


@CASES.add("Several full rows are cleared at once", needs=["row-drop"])
def multi_clear(harness: EngineHarness) -> None:
    """One block can complete several rows, and all of them then disappear."""
    play_until(harness, lambda: clears_seen(harness) - {1}, "fill two rows at once")


def clears_seen(harness: EngineHarness) -> set[int]:
    return {count for count in range(1, 5) if harness.findings.seen["cleared", count]}
