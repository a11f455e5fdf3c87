"""One team's feedback, in Markdown.

It is made from that team's grade alone, and quotes only its pairs with our own programs and with
itself. So it can hold nothing of another team's.
"""

import re
import shlex
from collections.abc import Iterator, Sequence

from tetris_suite.base.text import printable, printable_lines
from tetris_suite.interop.check.case import CaseVerdict
from tetris_suite.interop.check.report import RuleStatus, headline
from tetris_suite.interop.matrix.grades import Fault, ProgramGrade, TeamGrade
from tetris_suite.interop.matrix.milestones import Milestone
from tetris_suite.interop.matrix.results import CaseEntry, PairVerdict, Side
from tetris_suite.interop.matrix.rubric import FULL_SCORE, Rubric
from tetris_suite.launcher.crashes import FILE_NOTE

_MARKUP = re.compile(r"[\\`*_\[\]<>&|~#$]")
_SHORTEST_FENCE = 3
_MOST_IDS_SHOWN = 10
_HOW_IT_PLAYS: dict[str, str] = {
    PairVerdict.DIRECT: "plays",
    PairVerdict.PROXY: "plays, through the proxy that translates dialects,",
    PairVerdict.FAIL: "does not play",
}


def feedback_for(team: TeamGrade, rubric: Rubric) -> str:
    """Return the text of a team's file."""
    blocks = [f"# Feedback for {_text(team.name)}", _overview(team)]
    for grade in team.programs.values():
        blocks += _program_blocks(grade)
    for pair in team.pairs:
        if pair.engine == pair.client:
            plays = _HOW_IT_PLAYS[pair.verdict]
            blocks += ["## Together", f"Your client {plays} on your engine."]
    blocks += ["## How this is scored", rubric.in_words]
    return "\n\n".join(blocks) + "\n"


def _overview(team: TeamGrade) -> str:
    rows = ["| Part | Result |", "|---|---|"]
    for side in Side:
        score = team.score_shown(side)
        out_of = f" of {FULL_SCORE}" if isinstance(score, int) else ""
        rows.append(f"| {side.capitalize()} | {score}{out_of} |")
    for number, milestone in enumerate(Milestone, start=1):
        title = f"Milestone {number}: {milestone.value.lower()}"
        rows.append(f"| {title} | {team.milestones[milestone]} |")
    return "\n".join(rows)


def _program_blocks(grade: ProgramGrade) -> Iterator[str]:
    program = grade.program
    yield f"## Your {grade.side}"
    yield "It was started with:"
    yield _verbatim(program.command)
    if program.error:
        yield "The check could not finish:"
        yield _verbatim(program.error)
        if grade.score is None:
            return
    plays = _HOW_IT_PLAYS[grade.with_ours.verdict]
    yield f"It {plays} with the suite's own {grade.side.other}."
    if program.flags:
        yield f"To play with it, ours needs these options: {_text(shlex.join(program.flags))}"
    if grade.limited_by:
        yield f"It was checked with `{grade.limited_by}`, so this is no full grade."
    for fault in grade.faults:
        yield from _fault_blocks(fault)

    held = [_text(rule["text"]) for rule in program.rules if rule["status"] == RuleStatus.HELD]
    yield from _list("What works", held)
    dialects = [case for case in program.cases if case["verdict"] == CaseVerdict.DIALECT]
    choices = [f"{case['id']}: {_text(headline(case['detail']))}" for case in dialects]
    yield from _list("Choices that the quiz allows, which cost nothing", choices)
    yield from _list("What could not be tried", _by_reason(grade.unexplained))
    not_offered = [case for case in program.cases if not case["offered"]]
    yield from _list("Extras that it does not offer, which cost nothing", _by_reason(not_offered))


def _fault_blocks(fault: Fault) -> Iterator[str]:
    yield f"### Fault `{fault.id}`, {fault.cost_in_words}"
    yield f"The check: {_text(fault.title)}."
    yield _verbatim(fault.detail)
    if fault.blocked:
        blocked = _named([case["id"] for case in fault.blocked])
        yield f"Until this is fixed, {blocked} cannot be judged."
    if fault.repeat:
        yield "To repeat it, in your folder:"
        yield _verbatim(fault.repeat)


def _by_reason(cases: Sequence[CaseEntry]) -> list[str]:
    ids_for: dict[str, list[str]] = {}
    for case in cases:
        ids_for.setdefault(headline(case["detail"]), []).append(case["id"])
    return [f"{_named(ids)}: {_text(reason)}" for reason, ids in ids_for.items()]


def _named(ids: Sequence[str]) -> str:
    if len(ids) > _MOST_IDS_SHOWN:
        return f"{len(ids)} cases"
    return ", ".join(ids)


def _list(heading: str, items: Sequence[str]) -> list[str]:
    if not items:
        return []
    return [f"### {heading}", "\n".join(f"- {item}" for item in items)]


def _text(text: str) -> str:
    """Keep one line of anyone's text from being read as markup."""
    return _MARKUP.sub(r"\\\g<0>", printable(text))


def _verbatim(text: str) -> str:
    """Put text in a fence that it cannot close. A file that only the teacher has is not named."""
    lines = [line for line in printable_lines(text).split("\n") if FILE_NOTE not in line]
    longest = max((len(run) for run in re.findall("`+", text)), default=0)
    fence = "`" * max(_SHORTEST_FENCE, longest + 1)
    return "\n".join([f"{fence}text", *lines, fence])
