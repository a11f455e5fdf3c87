"""The pieces that were seen in all the other cases, and the grid on which they fell."""

from contextlib import suppress

from tetris_suite.check.case import (
    DIALECT,
    PASS,
    PASSED,
    BrokenRuleError,
    Cases,
    DisturbedError,
    Finding,
    SkipError,
)
from tetris_suite.check.engine import measure, play
from tetris_suite.check.engine.cases.rotation import judge_direction, require_turning
from tetris_suite.check.engine.dialect_inference import glyph_table
from tetris_suite.check.engine.harness import EngineBench
from tetris_suite.protocol.messages import GLYPHS
from tetris_suite.rules.shapes import SHAPES

CASES = Cases[EngineBench]()

_FEWEST_PIECES, _MOST_PIECES = 7, 32


@CASES.add("Each piece is one of the seven shapes", needs=["speaks"])
def shapes(bench: EngineBench) -> Finding:
    """There are seven block shapes, which cannot be changed."""
    findings = bench.findings
    see_pieces(bench)
    _see_every_shape(bench)
    if findings.misshapen:
        raise findings.misshapen[0]
    return Finding(PASS, f"Seen: {' '.join(sorted(findings.glyphs))}.")


@CASES.add("Every shape that was seen turns clockwise", needs=["shapes", "rotate-clockwise"])
def rotate_every_shape(bench: EngineBench) -> Finding:
    """The player can rotate the block clockwise 90 degrees, whichever of the seven it is."""
    _see_every_shape(bench)
    if not bench.findings.turns:
        raise SkipError("No piece was seen to turn.")
    require_turning(bench.findings.turns)
    return judge_direction(bench.findings.turns)


@CASES.add("Each shape has its usual glyph", needs=["shapes"])
def glyphs(bench: EngineBench) -> Finding:
    """Each shape is drawn with one of # @ % * & + $. The quiz's figures fix only some."""
    see_pieces(bench)
    table = glyph_table(bench.findings.glyphs)
    if table is None:
        return Finding(DIALECT, "A glyph does not stand for one shape.")
    if others := [
        f"{shape} is {glyph}" for shape, glyph in table.items() if GLYPHS[shape] != glyph
    ]:
        return Finding(DIALECT, ", ".join(others) + ".")
    return PASSED


@CASES.add("The grid is 10 by 20", needs=["floor"])
def grid_size(bench: EngineBench) -> Finding:
    """A game grid is 10 spaces wide and 20 spaces high, unless the user has changed it."""
    findings = bench.findings
    width = findings.width or measure.width(bench.play())
    floor = measure.floor(bench.play()) if findings.floor is None else findings.floor
    height = max(stream.ceiling for _, stream in findings.streams) + 1 - floor
    # Pieces may start a little below the top.
    if width == 10 and 18 <= height <= 20:
        return PASSED
    return Finding(DIALECT, f"It is {width} wide, and {height} rows were used.")


def see_pieces(bench: EngineBench) -> None:
    """After the other cases there have been enough. With --only there may not."""
    findings = bench.findings
    for _ in range(_FEWEST_PIECES):
        if findings.pieces < _FEWEST_PIECES and not findings.misshapen:
            with suppress(SkipError, DisturbedError, BrokenRuleError):
                play.place(bench.play())
    if not findings.pieces and not findings.misshapen:
        raise SkipError("No piece was seen.")


def _see_every_shape(bench: EngineBench) -> None:
    """While there is time, play on until all seven have come, and been through their turns."""
    findings = bench.findings

    def is_wanted(shape: str) -> bool:
        turns = sum(turn.shape == shape for turn in findings.turns)
        return shape not in findings.glyphs or (shape != "O" and turns < 3)

    for _ in range(_MOST_PIECES - findings.pieces):
        if findings.misshapen or not bench.has_time_to_spare or not any(map(is_wanted, SHAPES)):
            return
        try:
            pilot = bench.play()
            play.aim(pilot)
            if any(map(is_wanted, SHAPES)):
                play.land(pilot)
        except DisturbedError:
            continue
        except (SkipError, BrokenRuleError):
            return
