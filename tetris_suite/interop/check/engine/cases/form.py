"""The cases that judge what all the others saw: the grid, the glyphs, and how diffs are written."""

from contextlib import suppress

from tetris_suite.core.protocol.enums import GLYPHS
from tetris_suite.core.rules.shapes import SHAPES
from tetris_suite.interop.check.case import BrokenRuleError, Cases, Finding, SkipError
from tetris_suite.interop.check.engine.decoder import QUIZ_GLYPHS, Deviation
from tetris_suite.interop.check.engine.dialect_inference import glyph_table
from tetris_suite.interop.check.engine.findings import QUIZ_HEIGHT, QUIZ_WIDTH, Findings
from tetris_suite.interop.check.engine.harness import EngineHarness
from tetris_suite.interop.check.engine.play import measured_game, play_until
from tetris_suite.interop.check.evidence import quoted

CASES = Cases[EngineHarness]()

_MEANINGS = {
    Deviation.SPACED: "It puts blanks between records",
    Deviation.STRIPPED: "It leaves out a record's blank",
    Deviation.DOTTED: "It writes . for an empty cell",
    Deviation.REDUNDANT: "It sends unchanged cells",
    Deviation.UNORDERED: "Its records come in another order",
}
_ENDINGS = {"lf": "LF", "crlf": "CRLF", "none": "no line ending"}
_MOST_UNUSED_ROWS = 2
"""Pieces may spawn this far below the top."""
_TEXTS_SHOWN = 6


@CASES.add("A piece keeps its shape and its glyph", needs=["shapes"])
def one_form(harness: EngineHarness) -> Finding:
    """The block shapes cannot be changed: a block stays what it was, as it moves and locks."""
    findings = _findings_of_some_play(harness)
    change = findings.seen.glyph_change
    if not change:
        return Finding()
    if findings.has_marker:
        raise change
    return Finding.dialect(str(change))


@CASES.add("Each shape has its usual glyph", needs=["shapes"])
def glyphs(harness: EngineHarness) -> Finding:
    """Each shape is drawn with one of # @ % * & + $. The quiz's figures fix only some."""
    seen = _findings_of_some_play(harness).glyphs
    by_shape = glyph_table(seen)
    if by_shape is None:
        return Finding.dialect("A glyph does not stand for one shape.")
    unusual = [shape for shape in seen if by_shape[shape] != GLYPHS[shape]]
    if unusual:
        return Finding.dialect(
            ", ".join(f"{shape} is {by_shape[shape]}" for shape in unusual) + "."
        )
    if len(seen) < len(SHAPES):
        raise SkipError(f"Only {len(seen)} of the seven shapes came. A longer check would see all.")
    return Finding()


@CASES.add("The grid is 10 by 20", needs=["floor"])
def grid_size(harness: EngineHarness) -> Finding:
    """A game grid is 10 spaces wide and 20 spaces high, unless the user has changed it."""
    grid = harness.findings.grid
    if grid.floor is None or grid.width is None:
        measured_game(harness)
    unused_rows = QUIZ_HEIGHT - grid.rows_used
    if grid.width == QUIZ_WIDTH and 0 <= unused_rows <= _MOST_UNUSED_ROWS:
        return Finding()
    return Finding.dialect(f"It is {grid.width} wide, and {grid.rows_used} rows were used.")


@CASES.add("Records are a column, two digits and a glyph")
def record_form(harness: EngineHarness) -> Finding:
    r"""A record matches /([A-J])(\d\d)([#@%*&+$])/, or has a blank for an emptied cell."""
    findings = _findings_of_some_play(harness)
    if line := findings.line_with(Deviation.MALFORMED):
        raise BrokenRuleError(f"These are not records: {quoted(line)}.", certain=True)
    used: set[str] = set()
    for _, stream in findings.streams:
        used |= stream.glyphs
    if strange := used - {*QUIZ_GLYPHS, *harness.dialect.glyphs.values()}:
        what = f"It uses glyphs that the quiz does not have: {' '.join(sorted(strange))}"
        raise BrokenRuleError(what, certain=True)
    if not used:
        raise SkipError("It sent no records.")
    return _judge_deviations(findings, [Deviation.SPACED, Deviation.STRIPPED, Deviation.DOTTED])


@CASES.add("Diffs hold only the cells that changed", needs=["speaks"])
def minimal_diffs(harness: EngineHarness) -> Finding:
    """The server sends diffs of the board, as in the quiz's D03 D02 B03#B02#."""
    return _judge_deviations(_findings_of_some_play(harness), [Deviation.REDUNDANT])


@CASES.add("Erasures come first, top down", needs=["minimal-diffs"])
def record_order(harness: EngineHarness) -> Finding:
    """As in the quiz's example: erasures and then fills, each top down and left to right."""
    return _judge_deviations(_findings_of_some_play(harness), [Deviation.UNORDERED])


@CASES.add("Diffs and words end in LF", needs=["obeys"])
def line_ending(harness: EngineHarness) -> Finding:
    """The quiz names no line ending. Ours is LF."""
    findings = _findings_of_some_play(harness)
    endings = [stream.eol for _, stream in findings.streams if stream.eol]
    of_diffs = endings[0] if endings else "none"
    of_words = findings.eol or of_diffs
    if of_diffs == of_words == "lf":
        return Finding()
    return Finding.dialect(
        f"Its diffs have {_ENDINGS[of_diffs]}, and it takes words with {_ENDINGS[of_words]}."
    )


@CASES.add("It sends nothing but diffs", needs=["speaks"])
def text_lines(harness: EngineHarness) -> Finding:
    """The quiz has no words for the next piece, the score or the offers."""
    by_first_word: dict[bytes, bytes] = {}
    for _, stream in _findings_of_some_play(harness).streams:
        for text in stream.texts:
            by_first_word.setdefault(text.split()[0], text)
    if not by_first_word:
        return Finding()
    shown = sorted(by_first_word.values())[:_TEXTS_SHOWN]
    examples = ", ".join(quoted(text) for text in shown)
    return Finding.dialect(f"It has lines of its own: {examples}.")


def _findings_of_some_play(harness: EngineHarness) -> Findings:
    """Return the findings. If no case has played yet, first play until every shape has come."""
    findings = harness.findings
    if not harness.has_connected:
        harness.control()
        with suppress(SkipError):
            play_until(harness, lambda: len(findings.glyphs) == len(SHAPES), "see every glyph")
    return findings


def _judge_deviations(findings: Findings, deviations: list[Deviation]) -> Finding:
    sentences = []
    for deviation in deviations:
        if line := findings.line_with(deviation):
            sentences.append(f"{_MEANINGS[deviation]}: {quoted(line)}.")
    if sentences:
        return findings.dialect_unless_extended(" ".join(sentences), certain=True)
    return Finding()
