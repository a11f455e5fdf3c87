"""What a case is, the ways in which it can end, and how it is run."""

import inspect
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from time import monotonic
from typing import Generic, NamedTuple, Protocol, TypeVar

from tetris_suite.base.errors import TetrisError
from tetris_suite.base.setting_types import did_you_mean, plain_name

PASS, FAIL, DIALECT, SKIP = VERDICTS = ("pass", "fail", "dialect", "skip")
_MAX_INCONCLUSIVE = 8


class CannotRunError(TetrisError):
    """There is nothing to check."""


class BrokenRuleError(Exception):
    """The case failed. `boards` is a picture. A `certain` fault is not tried again.

    `traffic` is for a fault that is reported long after its bytes were the last.
    """

    def __init__(
        self, what: str, boards: str = "", certain: bool = False, traffic: str = ""
    ) -> None:
        super().__init__(what)
        self.boards, self.certain, self.traffic = boards, certain, traffic


class SkipError(Exception):
    """The case cannot be judged on this program. The message says what would allow it."""


class NotOfferedError(SkipError):
    """The case is about an optional feature, which the program does not claim to have."""


class InconclusiveError(Exception):
    """This attempt showed nothing, as when the piece landed first. Another may."""


class Finding(NamedTuple):
    """What a case returns. One that returns None has passed, with nothing to add."""

    detail: str = ""
    verdict: str = PASS

    @classmethod
    def dialect(cls, detail: str) -> "Finding":
        return cls(detail, DIALECT)


class CaseResult(NamedTuple):
    id: str
    title: str
    verdict: str
    detail: str
    seconds: float
    offered: bool = True


class Rule(NamedTuple):
    """A requirement of docs/quiz.md or docs/protocol.md, and the ids of the cases that judge it."""

    id: str
    text: str
    cases: Sequence[str]


class Harness(Protocol):
    """The program under test, and what is known about it so far."""

    def traffic(self) -> str:
        """The last bytes sent and received."""


H = TypeVar("H", bound=Harness)


@dataclass(frozen=True)
class Case(Generic[H]):
    id: str
    title: str
    rule: str
    run: Callable[[H], Finding | None]
    needs: Sequence[str]
    tries: int


class Cases(list[Case[H]]):
    """The cases of one module, in the order of their definition."""

    def add(
        self, title: str, needs: Sequence[str] = (), tries: int = 1
    ) -> Callable[[Callable[[H], Finding | None]], None]:
        """Make a function a case. Its name gives the id, and its docstring is the rule.

        The case is skipped if one that it `needs` has failed. Give more `tries` only where a busy
        machine can fake a fault: it then fails at that many, and passes once passes outnumber them.
        """

        def register(run: Callable[[H], Finding | None]) -> None:
            rule = " ".join((inspect.getdoc(run) or title).split())
            self.append(Case(plain_name(run.__name__), title, rule, run, needs, tries))

        return register


def select(cases: Sequence[Case[H]], only: Sequence[str]) -> list[Case[H]]:
    """Each of `only` is a comma-separated list of ids, their beginnings, or shell patterns."""
    ids = [case.id for case in cases]
    wanted: set[str] = set()
    for name in (plain_name(name) for names in only for name in names.split(",")):
        found = [name] if name in ids else [i for i in ids if fnmatchcase(i, f"{name}*")]
        if not name or not found:
            hint = did_you_mean(name, ids) or "."
            raise CannotRunError(f"--only: no case is called {name!r}{hint} --list names them.")
        wanted.update(found)
    return [case for case in cases if case.id in wanted or not only]


def run_cases(
    cases: Sequence[Case[H]], harness: H, blocked_by: dict[str, str] | None = None
) -> Iterator[CaseResult]:
    """`blocked_by` gives, for each case that failed or rests on one that did, that one's id."""
    blocked_by = {} if blocked_by is None else blocked_by
    for case in cases:
        start, offered = monotonic(), True
        try:
            if cause := next((blocked_by[need] for need in case.needs if need in blocked_by), None):
                blocked_by[case.id] = cause
                raise blocked(cause)
            detail, verdict = _judge(case, harness)
        except SkipError as reason:
            detail, verdict, offered = str(reason), SKIP, not isinstance(reason, NotOfferedError)
        if verdict == FAIL:
            blocked_by[case.id] = case.id
        yield CaseResult(case.id, case.title, verdict, detail, monotonic() - start, offered)


def blocked(cause: str) -> SkipError:
    return SkipError(f"It cannot be judged while {cause} fails.")


def failure(case: Case[H], fault: BrokenRuleError, traffic: str = "") -> str:
    parts = (str(fault), f"Rule: {case.rule}", fault.traffic or traffic, fault.boards)
    return "\n".join(filter(None, parts))


def _judge(case: Case[H], harness: H) -> Finding:
    faults: list[str] = []
    passes = inconclusive = 0
    while True:
        try:
            finding = case.run(harness) or Finding()
        except BrokenRuleError as fault:
            faults.append(failure(case, fault, harness.traffic()))
            if fault.certain or len(faults) == case.tries:
                return Finding(faults[0], FAIL)
        except SkipError as reason:
            raise type(reason)(_with_earlier(str(reason), faults)) from None
        except InconclusiveError as reason:
            inconclusive += 1
            if inconclusive < _MAX_INCONCLUSIVE:
                continue
            why = f"No attempt could be judged. In the last, {reason}."
            raise SkipError(_with_earlier(why, faults)) from None
        else:
            passes += 1
            if passes > len(faults):
                return finding._replace(detail=_with_earlier(finding.detail, faults))


def _with_earlier(detail: str, faults: Sequence[str]) -> str:
    earlier = (f"Seen on an earlier try: {fault.splitlines()[0]}" for fault in faults)
    return "\n".join(filter(None, [detail, *earlier]))
