"""How all the diffs that were received were written."""

from tetris_suite.check.case import (
    DIALECT,
    PASSED,
    BrokenRuleError,
    Cases,
    Finding,
    SkipError,
)
from tetris_suite.check.engine.cases.pieces import see_pieces
from tetris_suite.check.engine.decoder import QUIZ_GLYPHS
from tetris_suite.check.engine.findings import Findings
from tetris_suite.check.engine.harness import EngineBench
from tetris_suite.check.evidence import quoted

CASES = Cases[EngineBench]()

_LIBERTIES = {
    "spaced": "It puts blanks between records",
    "stripped": "It leaves out a record's blank",
    "dotted": "It writes . for an empty cell",
}
_ENDINGS = {"lf": "LF", "crlf": "CRLF", "none": "no line ending"}


@CASES.add("Records are a column, two digits and a glyph")
def record_form(bench: EngineBench) -> Finding:
    r"""A record matches /([A-J])(\d\d)([#@%*&+$])/, or has a blank for an emptied cell."""
    findings = _watched(bench)
    if line := findings.habit("malformed"):
        raise BrokenRuleError(f"These are not records: {quoted(line)}.", certain=True)
    glyphs = {glyph for _, stream in findings.streams for glyph in stream.glyphs}
    if strange := glyphs - {*QUIZ_GLYPHS, *bench.dialect.glyphs.values()}:
        what = f"It uses glyphs that the quiz does not have: {' '.join(sorted(strange))}"
        raise BrokenRuleError(what, certain=True)
    if not glyphs:
        raise SkipError("It sent no records.")
    return _judge_habits(findings, _LIBERTIES)


@CASES.add("Diffs hold only the cells that changed", needs=["speaks"])
def minimal_diffs(bench: EngineBench) -> Finding:
    """The server sends diffs of the board, as in the quiz's D03 D02 B03#B02#."""
    return _judge_habits(_watched(bench), {"redundant": "It sends cells that have not changed"})


@CASES.add("Erasures come first, top down", needs=["minimal-diffs"])
def record_order(bench: EngineBench) -> Finding:
    """As in the quiz's example: erasures and then fills, each top down and left to right."""
    return _judge_habits(_watched(bench), {"unordered": "Its records come in another order"})


@CASES.add("Diffs and words end in LF", needs=["obeys"])
def line_ending(bench: EngineBench) -> Finding:
    """The quiz names no line ending. Ours is LF."""
    findings = _watched(bench)
    own = next(filter(None, (stream.eol for _, stream in findings.streams)), "none")
    if own == findings.eol == "lf":
        return PASSED
    taken = _ENDINGS[findings.eol or own]
    return Finding(DIALECT, f"Its diffs have {_ENDINGS[own]}, and it takes words with {taken}.")


@CASES.add("It sends nothing but diffs", needs=["speaks"])
def text_lines(bench: EngineBench) -> Finding:
    """The quiz has no words for the next piece, the score or the offers."""
    texts = [text for _, stream in _watched(bench).streams for text in stream.texts]
    if kinds := {text.split()[0]: text for text in reversed(texts)}:
        examples = ", ".join(map(quoted, sorted(kinds.values())[:6]))
        return Finding(DIALECT, f"It has lines of its own: {examples}.")
    return PASSED


def _watched(bench: EngineBench) -> Findings:
    if not bench.findings.streams:  # With --only, this may be the first case.
        bench.play()
        see_pieces(bench)
    return bench.findings


def _judge_habits(findings: Findings, meanings: dict[str, str]) -> Finding:
    lines = {meaning: findings.habit(habit) for habit, meaning in meanings.items()}
    if seen := [f"{meaning}: {quoted(line)}." for meaning, line in lines.items() if line]:
        return findings.unless_marked(" ".join(seen), certain=True)
    return PASSED
