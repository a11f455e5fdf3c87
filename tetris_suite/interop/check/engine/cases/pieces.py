"""The pieces that are dealt."""

from tetris_suite.core.rules.shapes import SHAPES
from tetris_suite.interop.check.case import BrokenRuleError, Cases, SkipError
from tetris_suite.interop.check.engine.cases.rotation import rotated
from tetris_suite.interop.check.engine.harness import EngineHarness
from tetris_suite.interop.check.engine.long_game import play_until

CASES = Cases[EngineHarness]()

# A fair deal leaves out a shape for this long once in 2,700 games.
_PIECES_FOR_ALL = 64


@CASES.add("Each piece is one of the seven shapes", needs=["speaks"])
def shapes(harness: EngineHarness) -> None:
    """There are seven block shapes, which cannot be changed."""
    if missing := _never_dealt(harness):
        raise SkipError(f"No {missing} came, so it was not seen.")


@CASES.add("All seven shapes are dealt", needs=["shapes"])
def shapes_dealt(harness: EngineHarness) -> None:
    """Blocks come at random, in seven shapes."""
    if missing := _never_dealt(harness):
        raise BrokenRuleError(f"In a game of {_PIECES_FOR_ALL} pieces, no {missing} came.")


@CASES.add("Every shape rotates clockwise", needs=["shapes-dealt", "rotate-clockwise"])
def rotate_every_shape(harness: EngineHarness) -> None:
    """The player can rotate the block clockwise 90 degrees, whichever of the seven it is."""
    play_until(harness, lambda: len(rotated(harness)) == len(SHAPES), "rotate all seven shapes")


def _never_dealt(harness: EngineHarness) -> str:
    """Within one game, as an engine may deal the same pieces in each."""
    seen = harness.findings.seen

    def missing() -> str:
        return " or ".join(shape for shape in SHAPES if not seen["dealt", shape])

    aim = "see all seven shapes"
    play_until(harness, lambda: not missing() or seen["longest game"] >= _PIECES_FOR_ALL, aim)
    return missing()
