"""How all the diffs that were received were written."""

from tetris_suite.check.case import BrokenRuleError, Cases, Finding, SkipError
from tetris_suite.check.engine.cases.pieces import see_pieces
from tetris_suite.check.engine.decoder import QUIZ_GLYPHS
from tetris_suite.check.engine.findings import Findings
from tetris_suite.check.engine.harness import EngineHarness
from tetris_suite.check.evidence import quoted

CASES = Cases[EngineHarness]()

_VARIATIONS = {
    "spaced": "It puts blanks between records",
    "stripped": "It leaves out a record's blank",
    "dotted": "It writes . for an empty cell",
}
_ENDINGS = {"lf": "LF", "crlf": "CRLF", "none": "no line ending"}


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
    if own == findings.eol == "lf":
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
    if not harness.findings.streams:  # With --only, this may be the first case.
        harness.play()
        see_pieces(harness)
    return harness.findings


def _judge_deviations(findings: Findings, meanings: dict[str, str]) -> Finding:
    lines = {meaning: findings.deviation(deviation) for deviation, meaning in meanings.items()}
    if seen := [f"{meaning}: {quoted(line)}." for meaning, line in lines.items() if line]:
        return findings.dialect_unless_extended(" ".join(seen), certain=True)
    return Finding()
