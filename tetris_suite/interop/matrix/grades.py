"""Grading: from what the matrix found to each team's scores, faults and milestones."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from tetris_suite.interop.check.case import CaseVerdict
from tetris_suite.interop.check.report import headline
from tetris_suite.interop.matrix import milestones
from tetris_suite.interop.matrix.milestones import Milestone, Progress
from tetris_suite.interop.matrix.results import CaseEntry, CheckedProgram, Matrix, Pair, Side
from tetris_suite.interop.matrix.rubric import (
    BLOCKING_SHARE,
    FULL_SCORE,
    PLAYS,
    FaultKind,
    Rubric,
    is_extra,
)
from tetris_suite.launcher.crashes import FILE_NOTE
from tetris_suite.launcher.tracebacks import error_line
from tetris_suite.screens.stats import counted

NOT_TRIED = "not tried"
NO_PROGRAM = "no program"

_DRAWS = "diff-drawn"
_MOST_UNEXPLAINED_SHARE = 0.25
"""A score is partial if more than this share of the cases went untried, with no fault to blame."""


class Fault(NamedTuple):
    """A fault is one cause of failure, with the required cases that it kept from being judged."""

    id: str
    title: str
    detail: str
    repeat: str | None
    blocked: Sequence[CaseEntry]
    kind: FaultKind
    cost: int

    @property
    def cost_in_words(self) -> str:
        """Such as "10 points", with the reason for any other weight than the usual one."""
        points = counted(self.cost, "point")
        if self.kind is FaultKind.ORDINARY:
            return points
        return f"{points} ({self.kind})"


@dataclass(frozen=True)
class ProgramGrade:
    """This is the grade of one engine or client."""

    side: Side
    program: CheckedProgram
    faults: Sequence[Fault]
    with_ours: Pair
    """This is the pair of the program and our own client or engine."""
    limited_by: str | None
    """This option, such as --quick, left cases out."""

    @property
    def untried(self) -> list[CaseEntry]:
        """The required cases that were not judged, whatever the reason."""
        return [case for case in _required(self.program) if case["verdict"] == CaseVerdict.SKIP]

    @property
    def unexplained(self) -> list[CaseEntry]:
        """The untried cases that no fault has blocked."""
        return [case for case in self.untried if not case["cause"]]

    @property
    def score(self) -> int | None:
        """The score is None if nothing was seen either way, as when the program does not start."""
        if any(_has_passed(case) for case in _required(self.program)):
            return max(0, FULL_SCORE - sum(fault.cost for fault in self.faults))
        return 0 if self.program.failures else None

    @property
    def is_partial(self) -> bool:
        """The score may be too high, because the check was cut short."""
        most = _MOST_UNEXPLAINED_SHARE * len(_required(self.program))
        has_fatal_fault = any(fault.kind is FaultKind.FATAL for fault in self.faults)
        is_cut_short = len(self.unexplained) > most and not has_fatal_fault
        return bool(self.limited_by or self.program.error or is_cut_short)

    @property
    def shown(self) -> int | str:
        """The score for a table. Only a full grade is a number, which a spreadsheet can add up."""
        if self.score is None:
            return NOT_TRIED
        if self.is_partial:
            return f"{self.score} (partial)"
        return self.score

    @property
    def notes(self) -> list[str]:
        """These sentences say what the score does not rest on."""
        if self.program.error:
            what, _, output = self.program.error.partition(FILE_NOTE)[0].partition("\n")
            return [f"The check could not finish: {what} {error_line(output)}".rstrip()]
        notes = []
        if self.limited_by:
            notes.append(f"It was checked with {self.limited_by}, so this is no full grade.")
        blocked = len(self.untried) - len(self.unexplained)
        if blocked:
            notes.append(f"Its faults blocked {counted(blocked, 'case')}, and may hide others.")
        if self.unexplained:
            reason = headline(self.unexplained[0]["detail"])
            notes.append(f"{counted(len(self.unexplained), 'case')} could not be tried: {reason}")
        return notes


@dataclass(frozen=True)
class TeamGrade:
    """This is one team's row in teams.csv. It has a grade for each program that it handed in."""

    name: str
    programs: dict[Side, ProgramGrade]
    milestones: dict[Milestone, Progress]
    pairs: Sequence[Pair]
    """These are the team's pairs, without those that a broken program of another team spoilt."""

    @property
    def pairs_played(self) -> int:
        return sum(pair.has_played for pair in self.pairs)

    def score_shown(self, side: Side) -> int | str:
        """Return a program's score for a table, or say that the team has no such program."""
        if side not in self.programs:
            return NO_PROGRAM
        return self.programs[side].shown

    def faults(self) -> Iterator[tuple[Side, Fault]]:
        """Yield the faults of both programs."""
        for side, grade in self.programs.items():
            for fault in grade.faults:
                yield side, fault


class Grader:
    """A grader grades the teams of one matrix, in which our own programs are the team `ours`."""

    def __init__(
        self, matrix: Matrix, ours: str, rubric: Rubric, quick: bool = False, only: bool = False
    ) -> None:
        self._matrix = matrix
        self._ours = ours
        self._rubric = rubric
        self._quick = quick
        self._only = only
        self._pairs = {(pair.engine, pair.client): pair for pair in matrix.pairs}

    def grade(self, team: str) -> TeamGrade:
        """Grade a team of the roster, which need not have any program."""
        programs = {}
        for side in Side:
            for program in self._matrix.programs(side):
                if program.name == team:
                    programs[side] = self._grade_program(side, program)
        reached = [
            milestones.progress_of(grade.program, {one.id for one in grade.faults if one.cost})
            for grade in programs.values()
        ]
        pairs = [pair for pair in self._matrix.pairs if self._counts_for(team, pair)]
        return TeamGrade(team, programs, milestones.together(reached), pairs)

    def _grade_program(self, side: Side, program: CheckedProgram) -> ProgramGrade:
        with_ours = self._with_ours(side, program.name)
        # If even our own pair has failed, the machine is to blame.
        is_machine_sound = self._pairs[self._ours, self._ours].has_played
        is_unplayable = is_machine_sound and not with_ours.has_played and not program.error
        culprit = _why_unplayable(program) if is_unplayable else None
        faults = [self._fault(program, case, case["id"] == culprit) for case in program.failures]
        if culprit == PLAYS:
            kind = FaultKind.FATAL if _shows_no_board(program) else FaultKind.SERIOUS
            title = f"It can be played with the suite's own {side.other}"
            cost = self._rubric.cost(PLAYS, kind)
            faults.append(Fault(PLAYS, title, with_ours.detail, None, (), kind, cost))
        limited_by = None
        if self._only:
            limited_by = "--only"
        elif self._quick and side is Side.ENGINE:
            limited_by = "--quick"
        return ProgramGrade(side, program, faults, with_ours, limited_by)

    def _fault(self, program: CheckedProgram, case: CaseEntry, stops_play: bool) -> Fault:
        blocked = _blocked_by(case, program)
        is_blocking = _is_blocking(case, program)
        if stops_play and (is_blocking or case["id"] == _DRAWS):
            kind = FaultKind.FATAL
        elif stops_play or is_blocking:
            kind = FaultKind.SERIOUS
        elif is_extra(case["id"]):
            kind = FaultKind.EXTRA
        else:
            kind = FaultKind.ORDINARY
        cost = self._rubric.cost(case["id"], kind)
        return Fault(case["id"], case["title"], case["detail"], case["repeat"], blocked, kind, cost)

    def _with_ours(self, side: Side, team: str) -> Pair:
        if side is Side.ENGINE:
            return self._pairs[team, self._ours]
        return self._pairs[self._ours, team]

    def _counts_for(self, team: str, pair: Pair) -> bool:
        """A pair that fails is left out if the other team's program may be the cause."""
        if team not in (pair.engine, pair.client):
            return False
        side = Side.CLIENT if pair.engine == team else Side.ENGINE
        other = pair.client if pair.engine == team else pair.engine
        if pair.has_played or other in (team, self._ours):
            return True
        [partner] = [one for one in self._matrix.programs(side) if one.name == other]
        return not partner.has_failed and self._with_ours(side, other).has_played


def _why_unplayable(program: CheckedProgram) -> str:
    """Return the id of the fault that most likely stops play, so that it is not paid for twice."""
    suspects = [
        case for case in program.failures if _is_blocking(case, program) or not is_extra(case["id"])
    ]
    if _shows_no_board(program):
        suspects = [
            case for case in suspects if case["id"] == _DRAWS or _is_blocking(case, program)
        ]
    if not suspects:
        return PLAYS
    return str(max(suspects, key=lambda case: len(_blocked_by(case, program)))["id"])


def _shows_no_board(program: CheckedProgram) -> bool:
    """A check may only skip a client whose screen is blank, as it may have a window of its own."""
    return any(case["id"] == _DRAWS and not _has_passed(case) for case in program.cases)


def _is_blocking(fault: CaseEntry, program: CheckedProgram) -> bool:
    return len(_blocked_by(fault, program)) > BLOCKING_SHARE * len(_required(program))


def _blocked_by(fault: CaseEntry, program: CheckedProgram) -> list[CaseEntry]:
    return [case for case in _required(program) if case["cause"] == fault["id"]]


def _required(program: CheckedProgram) -> list[CaseEntry]:
    return [case for case in program.cases if case["offered"] and not is_extra(case["id"])]


def _has_passed(case: CaseEntry) -> bool:
    return case["verdict"] in (CaseVerdict.PASS, CaseVerdict.DIALECT)
