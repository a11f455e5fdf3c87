"""The quiz's three milestones, and how far a team's programs were seen to meet them."""

import re
from collections.abc import Collection, Mapping, Sequence
from enum import Enum, StrEnum

from tetris_suite.interop.check.case import CaseVerdict
from tetris_suite.interop.matrix.results import CheckedProgram
from tetris_suite.interop.matrix.rubric import PLAYS, is_extra

# These are numbers of requirements in docs/reference/quiz.md.
_LAST_OF_THE_GAME = 14
_LAST_OF_THE_CHOOSER = 17


class Milestone(Enum):
    """The milestones are in the quiz's order. Each value is a title."""

    GAME = "A game for one"
    CHOOSER = "A second player picks the pieces"
    NETWORK = "Engine and clients over a socket"


class Progress(StrEnum):
    """A milestone is met only if all of it that applies was seen to work."""

    MET = "met"
    NOT_MET = "not met"
    PARTLY_TRIED = "partly tried"
    NOT_TRIED = "not tried"


def progress_of(program: CheckedProgram, costly: Collection[str]) -> dict[Milestone, Progress]:
    """Judge one program. `costly` has the ids of its faults that cost points.

    A fault that costs nothing spoils no milestone, or showing a wrong score would be worse than
    showing none. The chooser is different, as it can only be seen through extras.
    """
    cases = {case["id"]: case for case in program.cases}
    seen: dict[Milestone, list[Progress]] = {milestone: [] for milestone in Milestone}
    for rule in program.rules:
        milestone = _milestone_of(rule["id"])
        for case_id in rule["cases"]:
            case = cases.get(case_id)
            if is_extra(case_id) and not _counts_extra(milestone, is_costly=case_id in costly):
                continue
            if case is None or case["verdict"] == CaseVerdict.SKIP:
                if case is None or case["offered"]:
                    seen[milestone].append(Progress.NOT_TRIED)
            elif case_id in costly or (case["verdict"] == CaseVerdict.FAIL and is_extra(case_id)):
                seen[milestone].append(Progress.NOT_MET)
            else:
                seen[milestone].append(Progress.MET)
    if PLAYS in costly:
        seen[Milestone.NETWORK].append(Progress.NOT_MET)
    return {milestone: _overall(parts) for milestone, parts in seen.items()}


def together(programs: Sequence[Mapping[Milestone, Progress]]) -> dict[Milestone, Progress]:
    """Judge a team by the programs that it has handed in."""
    return {each: _overall([program[each] for program in programs]) for each in Milestone}


def _counts_extra(milestone: Milestone, is_costly: bool) -> bool:
    """Picks are all extras. A wrong score breaks the quiz, but the extended protocol is no part."""
    return milestone is Milestone.CHOOSER or (milestone is Milestone.GAME and is_costly)


def _milestone_of(rule_id: str) -> Milestone:
    number = re.match(r"quiz-(\d+)", rule_id)
    if not number or int(number[1]) > _LAST_OF_THE_CHOOSER:
        return Milestone.NETWORK
    if int(number[1]) > _LAST_OF_THE_GAME:
        return Milestone.CHOOSER
    return Milestone.GAME


def _overall(parts: Sequence[Progress]) -> Progress:
    if Progress.NOT_MET in parts:
        return Progress.NOT_MET
    if all(part is Progress.NOT_TRIED for part in parts):
        return Progress.NOT_TRIED
    if all(part is Progress.MET for part in parts):
        return Progress.MET
    return Progress.PARTLY_TRIED
