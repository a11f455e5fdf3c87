"""The cases that judge what all the others saw: the grid, the glyphs, and how diffs are written."""

from contextlib import suppress

from tetris_suite.core.protocol.enums import GLYPHS
from tetris_suite.core.rules.shapes import SHAPES
from tetris_suite.interop.check.case import BrokenRuleError, Cases, Finding, SkipError
from tetris_suite.interop.check.engine.cases.ending import play_to_top_row
from tetris_suite.interop.check.engine.cases.extended_play import play_extended_until
from tetris_suite.interop.check.engine.console import shown_by_console
from tetris_suite.interop.check.engine.decoder import QUIZ_GLYPHS, Deviation
from tetris_suite.interop.check.engine.dialect_inference import console_dialect, glyph_table
from tetris_suite.interop.check.engine.findings import QUIZ_HEIGHT, QUIZ_WIDTH, Findings
from tetris_suite.interop.check.engine.handshake import malformed
from tetris_suite.interop.check.engine.harness import EngineHarness
from tetris_suite.interop.check.engine.play import measured_game, play_until
from tetris_suite.interop.check.evidence import quoted, side_by_side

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
_TEXTS_SHOWN = 3
_BYTES_SHOWN = 24
_SAMPLES_TO_COMPARE = 3


@CASES.add("A piece keeps its shape and its glyph", needs=["shapes"])
def one_form(harness: EngineHarness) -> None:
    """The block shapes cannot be changed: a block stays what it was, as it moves and locks."""
    _findings_of_some_play(harness)  # The game records this fault as it is played.


@CASES.add("Each shape has a glyph of its own", needs=["shapes-dealt", "one-form"])
def glyphs(harness: EngineHarness) -> Finding:
    """Each shape is drawn with its own one of # @ % * & + $. The quiz's figures fix only some."""
    seen = _findings_of_some_play(harness).glyphs_kept
    by_shape = glyph_table(seen)
    if by_shape is None:
        used = ", ".join(f"{shape} is {' or '.join(sorted(seen[shape]))}" for shape in sorted(seen))
        raise BrokenRuleError(f"A glyph does not stand for one shape: {used}.")
    unusual = [shape for shape in SHAPES if shape in seen and by_shape[shape] != GLYPHS[shape]]
    if unusual:
        return Finding.dialect(
            ", ".join(f"{shape} is {by_shape[shape]}" for shape in unusual) + "."
        )
    return Finding()


@CASES.add("The grid is 10 by 20", needs=["floor"])
def grid_size(harness: EngineHarness) -> Finding:
    """A game grid is 10 spaces wide and 20 spaces high, unless the user has changed it."""
    grid = harness.findings.grid
    if grid.floor is None or grid.width is None:
        measured_game(harness)
    if grid.width != QUIZ_WIDTH:  # Only a clear shows that the wall is where it was meant to be.
        play_until(harness, lambda: harness.findings.seen.has_cleared, "fill a row")
    unused_rows = QUIZ_HEIGHT - grid.rows_used
    if grid.floor and unused_rows == 1 and not harness.findings.has_marker:
        play_to_top_row(harness)
        if harness.findings.ending:
            raise BrokenRuleError("Its pieces stop at row 02 and its game ends at row 20: 19 rows.")
    if grid.width == QUIZ_WIDTH and 0 <= unused_rows <= _MOST_UNUSED_ROWS:
        return Finding()
    size = f"It is {grid.width} wide and used {grid.rows_used} rows"
    return Finding.dialect(f"{size}, which is right if that was asked for.")


@CASES.add("Records are a column, two digits and a glyph", needs=["speaks"])
def record_form(harness: EngineHarness) -> Finding:
    r"""A record matches /([A-J])(\d\d)([#@%*&+$])/, or has a blank for an emptied cell."""
    findings = _findings_of_some_play(harness)
    used: set[str] = set()
    for _, stream in findings.streams:
        if stream.is_malformed:
            raise malformed(harness.links, stream)
        used |= stream.glyphs
    if strange := used - {*QUIZ_GLYPHS, *harness.dialect.glyphs.values()}:
        what = f"It uses glyphs that the quiz does not have: {' '.join(sorted(strange))}"
        raise BrokenRuleError(what, certain=True)
    return _judge_deviations(findings, [Deviation.SPACED, Deviation.STRIPPED, Deviation.DOTTED])


@CASES.add("Diffs hold only the cells that changed", needs=["erases"])
def minimal_diffs(harness: EngineHarness) -> Finding:
    """The server sends diffs of the board, as in the quiz's D03 D02 B03#B02#."""
    return _judge_deviations(_findings_of_some_play(harness), [Deviation.REDUNDANT])


@CASES.add("Erasures come first, top down", needs=["minimal-diffs"])
def record_order(harness: EngineHarness) -> Finding:
    """As in the quiz's example: erasures and then fills, each top down and left to right."""
    return _judge_deviations(_findings_of_some_play(harness), [Deviation.UNORDERED])


@CASES.add("It reads the line ending that it sends", needs=["obeys"])
def line_ending(harness: EngineHarness) -> Finding:
    """The quiz names no line ending, so a client ends its words as the engine ends its diffs."""
    findings = _findings_of_some_play(harness)
    of_diffs = findings.diff_ending
    of_words = findings.eol or of_diffs
    if of_diffs == of_words == "lf":
        return Finding()
    if of_diffs == of_words:
        return Finding.dialect(f"Its diffs and words have {_ENDINGS[of_diffs]}.")
    diffs = f"Its diffs have {_ENDINGS[of_diffs]}"
    # Records have one length, so they need no ending even where words have one.
    if of_diffs == "none" or harness.dialect.eol:
        return Finding.dialect(f"{diffs}, and its words have {_ENDINGS[of_words]}.")
    what = f"{diffs}, but it ignores words that end so, and obeys those with {_ENDINGS[of_words]}."
    raise BrokenRuleError(what, traffic=findings.ignored_words)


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
    examples = ", ".join(quoted(text, most=_BYTES_SHOWN) for text in shown)
    return Finding.dialect(f"It has lines of its own: {examples}.")


@CASES.add("Our console shows its board", needs=["floor", "line-ending", "record-form"])
def console(harness: EngineHarness) -> None:
    """Anyone's interface can plug into anyone's engine, so ours must show what this one sends."""
    findings = harness.findings

    def has_samples() -> bool:
        return len(findings.seen.samples) >= _SAMPLES_TO_COMPARE

    if not has_samples():
        harness.control()
        if findings.has_marker:
            play_extended_until(harness, "console", has_samples)
        else:
            play_until(harness, has_samples, "play some pieces")
    dialect = console_dialect(findings, harness.dialect)
    # A read may end in the middle of a change, but not at each of the last few samples.
    samples = findings.seen.samples[-_SAMPLES_TO_COMPARE:]
    shown = [shown_by_console(sample, dialect) for sample in samples]
    true = [sample.board for sample in samples]
    if not any(one.keys() == other.keys() for one, other in zip(shown, true, strict=True)):
        boards = side_by_side(true[-1], shown[-1])
        raise BrokenRuleError("Our console reads its bytes as another board.", boards=boards)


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
            sentences.append(f"{_MEANINGS[deviation]}: {quoted(line, most=_BYTES_SHOWN)}.")
    if sentences:
        return findings.dialect_unless_extended(" ".join(sentences), certain=True)
    return Finding()
