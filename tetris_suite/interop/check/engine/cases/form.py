"""What was seen in all the other cases: the grid, the glyphs, and how diffs were written."""

from contextlib import suppress

from tetris_suite.core.protocol.messages import GLYPHS
from tetris_suite.core.rules.shapes import SHAPES
from tetris_suite.interop.check.case import BrokenRuleError, Cases, Finding, SkipError
from tetris_suite.interop.check.engine.decoder import QUIZ_GLYPHS
from tetris_suite.interop.check.engine.dialect_inference import glyph_table
from tetris_suite.interop.check.engine.findings import Findings
from tetris_suite.interop.check.engine.harness import EngineHarness
from tetris_suite.interop.check.engine.long_game import play_until, ready
from tetris_suite.interop.check.evidence import quoted

CASES = Cases[EngineHarness]()

_VARIATIONS = {
    "spaced": "It puts blanks between records",
    "stripped": "It leaves out a record's blank",
    "dotted": "It writes . for an empty cell",
}
_ENDINGS = {"lf": "LF", "crlf": "CRLF", "none": "no line ending"}


@CASES.add("A piece keeps its shape and its glyph", needs=["shapes"])
def one_form(harness: EngineHarness) -> Finding:
    """The block shapes cannot be changed: a block stays what it was, as it moves and locks."""
    if change := _watched(harness).misses.get("one-form"):
        if harness.findings.has_marker:
            raise change
        return Finding.dialect(str(change))
    return Finding()


@CASES.add("Each shape has its usual glyph", needs=["shapes"])
def glyphs(harness: EngineHarness) -> Finding:
    """Each shape is drawn with one of # @ % * & + $. The quiz's figures fix only some."""
    seen = _watched(harness).glyphs
    if (by_shape := glyph_table(seen)) is None:
        return Finding.dialect("A glyph does not stand for one shape.")
    if others := [f"{s} is {by_shape[s]}" for s in seen if GLYPHS[s] != by_shape[s]]:
        return Finding.dialect(", ".join(others) + ".")
    if len(seen) < len(SHAPES):
        raise SkipError(f"Only {len(seen)} of the seven shapes came. A longer check would see all.")
    return Finding()


@CASES.add("The grid is 10 by 20", needs=["floor"])
def grid_size(harness: EngineHarness) -> Finding:
    """A game grid is 10 spaces wide and 20 spaces high, unless the user has changed it."""
    grid = harness.findings.grid
    if grid.floor is None or grid.width is None:
        ready(harness)
    height = grid.ceiling + 1 - (grid.floor or 0)
    # Pieces may start a little below the top.
    if grid.width == 10 and 18 <= height <= 20:
        return Finding()
    return Finding.dialect(f"It is {grid.width} wide, and {height} rows were used.")


@CASES.add("Records are a column, two digits and a glyph")
def record_form(harness: EngineHarness) -> Finding:
    r"""A record matches /([A-J])(\d\d)([#@%*&+$])/, or has a blank for an emptied cell."""
    findings = _watched(harness)
    if line := findings.deviation("malformed"):
        raise BrokenRuleError(f"These are not records: {quoted(line)}.", certain=True)
    glyphs = {glyph for _, stream in findings.streams for glyph in stream.glyphs}
    if strange := glyphs - {*QUIZ_GLYPHS, *harness.dialect.glyphs.values()}:
        what = f"It uses glyphs that the quiz does not have: {' '.join(sorted(strange))}"
        raise BrokenRuleError(what, certain=True)
    if not glyphs:
        raise SkipError("It sent no records.")
    return _judge_deviations(findings, _VARIATIONS)


@CASES.add("Diffs hold only the cells that changed", needs=["speaks"])
def minimal_diffs(harness: EngineHarness) -> Finding:
    """The server sends diffs of the board, as in the quiz's D03 D02 B03#B02#."""
    return _judge_deviations(_watched(harness), {"redundant": "It sends unchanged cells"})


@CASES.add("Erasures come first, top down", needs=["minimal-diffs"])
def record_order(harness: EngineHarness) -> Finding:
    """As in the quiz's example: erasures and then fills, each top down and left to right."""
    return _judge_deviations(_watched(harness), {"unordered": "Its records come in another order"})


@CASES.add("Diffs and words end in LF", needs=["obeys"])
def line_ending(harness: EngineHarness) -> Finding:
    """The quiz names no line ending. Ours is LF."""
    findings = _watched(harness)
    own = next(filter(None, (stream.eol for _, stream in findings.streams)), "none")
    if own == (findings.eol or own) == "lf":
        return Finding()
    taken = _ENDINGS[findings.eol or own]
    return Finding.dialect(f"Its diffs have {_ENDINGS[own]}, and it takes words with {taken}.")


@CASES.add("It sends nothing but diffs", needs=["speaks"])
def text_lines(harness: EngineHarness) -> Finding:
    """The quiz has no words for the next piece, the score or the offers."""
    texts = [text for _, stream in _watched(harness).streams for text in stream.texts]
    if kinds := {text.split()[0]: text for text in reversed(texts)}:
        examples = ", ".join(map(quoted, sorted(kinds.values())[:6]))
        return Finding.dialect(f"It has lines of its own: {examples}.")
    return Finding()


def _watched(harness: EngineHarness) -> Findings:
    findings = harness.findings
    if not findings.streams:  # With --only, this may be the first case.
        harness.control()
        with suppress(SkipError):
            play_until(harness, lambda: len(findings.glyphs) == len(SHAPES), "")
    return findings


def _judge_deviations(findings: Findings, meanings: dict[str, str]) -> Finding:
    lines = {meaning: findings.deviation(deviation) for deviation, meaning in meanings.items()}
    if seen := [f"{meaning}: {quoted(line)}." for meaning, line in lines.items() if line]:
        return findings.dialect_unless_extended(" ".join(seen), certain=True)
    return Finding()
