"""The pieces that were seen in all the other cases, and the grid on which they fell."""

from contextlib import suppress

from tetris_suite.check.case import BrokenRuleError, Cases, Finding, InconclusiveError, SkipError
from tetris_suite.check.engine import measure, play
from tetris_suite.check.engine.cases.rotation import judge_direction, require_rotation
from tetris_suite.check.engine.dialect_inference import glyph_table
from tetris_suite.check.engine.harness import EngineHarness
from tetris_suite.protocol.messages import GLYPHS
from tetris_suite.rules.shapes import SHAPES

CASES = Cases[EngineHarness]()

_FEWEST_PIECES, _MAX_PIECES = 7, 32


@CASES.add("Each piece is one of the seven shapes", needs=["speaks"])
def shapes(harness: EngineHarness) -> Finding:
    """There are seven block shapes, which cannot be changed."""
    findings = harness.findings
    see_pieces(harness)
    _see_every_shape(harness)
    if findings.misshapen:
        raise findings.misshapen[0]
    return Finding(f"Seen: {' '.join(sorted(findings.glyphs))}.")


@CASES.add("Every shape that was seen rotates clockwise", needs=["shapes", "rotate-clockwise"])
def rotate_every_shape(harness: EngineHarness) -> Finding:
    """The player can rotate the block clockwise 90 degrees, whichever of the seven it is."""
    _see_every_shape(harness)
    if not harness.findings.rotations:
        raise SkipError("No piece was seen to rotate.")
    require_rotation(harness.findings.rotations)
    return judge_direction(harness.findings.rotations)


@CASES.add("Each shape has its usual glyph", needs=["shapes"])
def glyphs(harness: EngineHarness) -> Finding:
    """Each shape is drawn with one of # @ % * & + $. The quiz's figures fix only some."""
    see_pieces(harness)
    by_shape = glyph_table(harness.findings.glyphs)
    if by_shape is None:
        return Finding.dialect("A glyph does not stand for one shape.")
    if others := [f"{s} is {glyph}" for s, glyph in by_shape.items() if GLYPHS[s] != glyph]:
        return Finding.dialect(", ".join(others) + ".")
    return Finding()


@CASES.add("The grid is 10 by 20", needs=["floor"])
def grid_size(harness: EngineHarness) -> Finding:
    """A game grid is 10 spaces wide and 20 spaces high, unless the user has changed it."""
    findings = harness.findings
    width = findings.width or measure.width(harness.play())
    floor = measure.floor(harness.play()) if findings.floor is None else findings.floor
    height = max(stream.ceiling for _, stream in findings.streams) + 1 - floor
    # Pieces may start a little below the top.
    if width == 10 and 18 <= height <= 20:
        return Finding()
    return Finding.dialect(f"It is {width} wide, and {height} rows were used.")


def see_pieces(harness: EngineHarness) -> None:
    """After the other cases there have been enough. With --only there may not."""
    findings = harness.findings
    for _ in range(_FEWEST_PIECES):
        if findings.pieces < _FEWEST_PIECES and not findings.misshapen:
            with suppress(SkipError, InconclusiveError, BrokenRuleError):
                play.place(harness.play())
    if not findings.pieces and not findings.misshapen:
        raise SkipError("No piece was seen.")


def _see_every_shape(harness: EngineHarness) -> None:
    """While there is time, play on until all seven have come, and have been rotated."""
    findings = harness.findings

    def is_wanted(shape: str) -> bool:
        rotations = sum(rotation.shape == shape for rotation in findings.rotations)
        return shape not in findings.glyphs or (shape != "O" and rotations < 3)

    for _ in range(_MAX_PIECES - findings.pieces):
        if findings.misshapen or not harness.has_time_to_spare or not any(map(is_wanted, SHAPES)):
            return
        try:
            driver = harness.play()
            play.aim(driver)
            if any(map(is_wanted, SHAPES)):
                play.land(driver)
        except InconclusiveError:
            continue
        except (SkipError, BrokenRuleError):
            return
