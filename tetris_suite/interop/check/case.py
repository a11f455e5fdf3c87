"""What a case is, the ways in which it can end, and how it is run.

A case is a function that tries one rule on the program under test. It passes by returning, and has
an exception for each other ending:

    BrokenRuleError     The program broke the rule, so the case fails.
    SkipError           The rule cannot be judged on this program, so the case is skipped.
    BlockedError        It is skipped because another case fails, under which it is then shown.
    NotOfferedError     It is skipped because the program need not have this, and does not claim to.
    InconclusiveError   This attempt showed nothing, so the case is run again.
    CannotRunError      Nothing can be checked at all, so the whole check stops.
"""

import inspect
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from fnmatch import fnmatchcase
from time import monotonic
from typing import Generic, NamedTuple, Protocol, TypeVar

from tetris_suite.base.errors import TetrisError
from tetris_suite.base.setting_types import did_you_mean, plain_name

_MOST_INCONCLUSIVE_ATTEMPTS = 30
"""A busy machine spoils many attempts, and that must not leave a case unjudged."""


class CaseVerdict(StrEnum):
    """A verdict is how a case ended."""

    PASS = "pass"
    FAIL = "fail"
    DIALECT = "dialect"
    """The program differs from ours in a way that the quiz allows."""
    SKIP = "skip"


class CannotRunError(TetrisError):
    """The check cannot run at all, for example because the program does not start."""


class BrokenRuleError(Exception):
    """The program broke the rule of a case.

    `boards` is a picture of the board beside the one that was expected. A `certain` fault is one
    that no busy machine could fake, so the case is not tried again. `traffic` holds the bytes that
    led to a fault which is reported much later. `output` is what the program wrote as it crashed.
    """

    def __init__(
        self, what: str, boards: str = "", certain: bool = False, traffic: str = ""
    ) -> None:
        super().__init__(what)
        self.boards = boards
        self.certain = certain
        self.traffic = traffic
        self.output: Sequence[str] = ()


class SkipError(Exception):
    """The case cannot be judged on this program. The message says what would allow it."""


class NotOfferedError(SkipError):
    """The case is about an optional feature, which the program does not claim to have."""


class BlockedError(SkipError):
    """The case cannot be judged while the case with the id `cause` fails."""

    def __init__(self, cause: str) -> None:
        super().__init__(f"It cannot be judged while {cause} fails.")
        self.cause = cause


class InconclusiveError(Exception):
    """This attempt showed nothing, as when the piece landed first. Another attempt may."""


class Finding(NamedTuple):
    """A finding is what a case returns. A case that returns None passes with nothing to add."""

    detail: str = ""
    verdict: CaseVerdict = CaseVerdict.PASS

    @classmethod
    def dialect(cls, detail: str) -> "Finding":
        """Return the finding that the program differs from ours in a way that is allowed."""
        return cls(detail, CaseVerdict.DIALECT)


class CaseResult(NamedTuple):
    """A result is a case's entry in the report."""

    id: str
    title: str
    verdict: CaseVerdict
    detail: str
    seconds: float
    offered: bool = True
    """A case is not offered if it is about a feature that the program does not claim to have."""
    cause: str | None = None
    """The failure of the case with this id kept this one from being judged."""

    def skipped(self, reason: SkipError) -> "CaseResult":
        """Return this case's result if it is skipped for this reason."""
        return self._replace(
            verdict=CaseVerdict.SKIP,
            detail=str(reason),
            offered=not isinstance(reason, NotOfferedError),
            cause=reason.cause if isinstance(reason, BlockedError) else None,
        )


class CheckedRule(NamedTuple):
    """A rule is a requirement of the quiz or of docs/protocol.md, which some cases judge."""

    id: str
    text: str
    cases: Sequence[str]


class Harness(Protocol):
    """A harness gives a case the program under test, and all that is known about it so far."""

    def traffic(self) -> str:
        """Return the last bytes that were sent and received, as a failure shows them."""


H = TypeVar("H", bound=Harness)


@dataclass(frozen=True)
class Case(Generic[H]):
    """A case tries one rule on a program. `Cases.add` explains the fields."""

    id: str
    title: str
    rule: str
    run: Callable[[H], Finding | None]
    needs: Sequence[str]
    tries: int


class Cases(list[Case[H]]):
    """A list of cases collects those of one module, in the order of their definition."""

    def add(
        self, title: str, needs: Sequence[str] = (), tries: int = 1
    ) -> Callable[[Callable[[H], Finding | None]], None]:
        """Make a function a case. Its name gives the id, and a failure quotes its docstring.

        The case is skipped if one that it `needs` has failed. Give it more `tries` only where a
        busy machine can fake a fault. It then fails once it has seen that many faults, is a dialect
        once it has seen that twice, and passes once its passes outnumber both.
        """

        def register(run: Callable[[H], Finding | None]) -> None:
            docstring = inspect.getdoc(run) or title
            case = Case(
                id=plain_name(run.__name__),
                title=title,
                rule=" ".join(docstring.split()),
                run=run,
                needs=needs,
                tries=tries,
            )
            self.append(case)

        return register


def require(condition: object, otherwise: str) -> None:
    """Fail the case with this message, unless the condition holds."""
    if not condition:
        raise BrokenRuleError(otherwise)


def select(cases: Sequence[Case[H]], only: Sequence[str]) -> list[Case[H]]:
    """Return the cases that `--only` asks for, or all of them if it was not given.

    Each item of `only` is a comma-separated list of ids, beginnings of ids, or shell patterns.
    """
    if not only:
        return list(cases)
    ids = [case.id for case in cases]
    wanted: set[str] = set()
    for name in ",".join(only).split(","):
        wanted.update(_ids_matching(plain_name(name), ids))
    return [case for case in cases if case.id in wanted]


def _ids_matching(name: str, ids: Sequence[str]) -> list[str]:
    if name in ids:
        return [name]
    found = [case_id for case_id in ids if fnmatchcase(case_id, f"{name}*")]
    if not name or not found:
        hint = did_you_mean(name, ids) or "."
        raise CannotRunError(f"--only: no case is called {name!r}{hint} --list names them.")
    return found


def run_cases(cases: Sequence[Case[H]], harness: H) -> Iterator[CaseResult]:
    """Run the cases one after another, and yield each result as it comes."""
    unmet: dict[str, SkipError] = {}
    for case in cases:
        yield run_case(case, harness, unmet)


def run_case(case: Case[H], harness: H, unmet: dict[str, SkipError]) -> CaseResult:
    """Run one case, unless it needs one that has failed, is blocked or is not offered.

    `unmet` is kept from case to case. For each such case, it has why to skip those that need it.
    """
    start = monotonic()
    result = CaseResult(case.id, case.title, CaseVerdict.SKIP, detail="", seconds=0)
    try:
        _require_needs(case, unmet)
        finding = _try_until_settled(case, harness)
    except SkipError as reason:
        result = result.skipped(reason)
        if isinstance(reason, BlockedError | NotOfferedError):
            unmet[case.id] = reason
    else:
        result = result._replace(verdict=finding.verdict, detail=finding.detail)
        if finding.verdict == CaseVerdict.FAIL:
            unmet[case.id] = BlockedError(case.id)
    return result._replace(seconds=monotonic() - start)


def _require_needs(case: Case[H], unmet: dict[str, SkipError]) -> None:
    reasons = [unmet[need] for need in case.needs if need in unmet]
    # No fault blocks a case that would not have run anyway.
    for reason in reasons:
        if isinstance(reason, NotOfferedError):
            raise reason
    if reasons:
        raise reasons[0]


def _try_until_settled(case: Case[H], harness: H) -> Finding:
    """Run a case as often as its verdict takes. Raise SkipError if it cannot have one."""
    failures: list[str] = []
    passes = 0
    dialects: list[Finding] = []
    inconclusive = 0
    while True:
        try:
            finding = case.run(harness) or Finding()
        except BrokenRuleError as fault:
            failures.append(describe_failure(case, fault, harness.traffic()))
            if fault.certain or len(failures) == case.tries:
                return Finding(failures[0], CaseVerdict.FAIL)
        except (BlockedError, NotOfferedError):
            raise
        except SkipError as reason:
            if dialects:  # An engine that has hung up on us may have no second game to give.
                return dialects[0]
            raise SkipError(with_earlier_faults(str(reason), failures)) from None
        except InconclusiveError as reason:
            inconclusive += 1
            if inconclusive == _MOST_INCONCLUSIVE_ATTEMPTS:
                why = f"No attempt could be judged. In the last, {reason}."
                raise SkipError(with_earlier_faults(why, failures)) from None
        else:
            if finding.verdict == CaseVerdict.DIALECT:
                dialects.append(finding)
                is_settled = len(dialects) == min(case.tries, 2)
            else:
                passes += 1
                is_settled = passes > len(failures) + len(dialects)
            if is_settled:
                return Finding(with_earlier_faults(finding.detail, failures), finding.verdict)


def describe_failure(case: Case[H], fault: BrokenRuleError, traffic: str = "") -> str:
    """Return what a failure shows: what went wrong, the rule, the last bytes and the boards."""
    parts = [str(fault), f"Rule: {case.rule}", fault.traffic or traffic, fault.boards]
    if fault.output:
        parts += ["Its last output:", *[f"  {line}" for line in fault.output]]
    return "\n".join(part for part in parts if part)


def with_earlier_faults(detail: str, faults: Sequence[str]) -> str:
    """Return the detail, with a line for each fault that was seen too seldom to fail the case."""
    lines = [detail] if detail else []
    for fault in faults:
        lines.append(f"Seen on an earlier try: {fault.splitlines()[0]}")
    return "\n".join(lines)
