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
_MAX_INCONCLUSIVE = 5


class CannotRunError(TetrisError):
    """There is nothing to check."""


class BrokenRuleError(Exception):
    """The case failed. `boards` is a picture. A `certain` fault is not tried again."""

    def __init__(self, what: str, boards: str = "", certain: bool = False) -> None:
        super().__init__(what)
        self.boards = boards
        self.certain = certain


class SkipError(Exception):
    """The case cannot be judged on this program."""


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
        self, title: str, needs: Sequence[str] = (), tries: int = 3
    ) -> Callable[[Callable[[H], Finding | None]], None]:
        """Make a function a case. Its name gives the id, and its docstring is the rule.

        The case is skipped if one that it `needs` has failed. It fails only after that many
        `tries` with a fault and no pass, since a busy machine can fake one.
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


def run_cases(cases: Sequence[Case[H]], harness: H) -> Iterator[CaseResult]:
    blocked_by: dict[str, str] = {}
    for case in cases:
        start = monotonic()
        if cause := next((blocked_by[need] for need in case.needs if need in blocked_by), None):
            finding = Finding(f"It cannot be judged while {cause} fails.", SKIP)
            blocked_by[case.id] = cause
        else:
            finding = _judge(case, harness)
        if finding.verdict == FAIL:
            blocked_by[case.id] = case.id
        yield CaseResult(case.id, case.title, finding.verdict, finding.detail, monotonic() - start)


def _judge(case: Case[H], harness: H) -> Finding:
    faults: list[Finding] = []
    inconclusive = 0
    while True:
        try:
            return case.run(harness) or Finding()
        except BrokenRuleError as fault:
            parts = (str(fault), f"Rule: {case.rule}", harness.traffic(), fault.boards)
            faults.append(Finding("\n".join(filter(None, parts)), FAIL))
            if fault.certain or len(faults) == case.tries:
                return faults[0]
        except SkipError as reason:
            # The fault may be what has put the program out of reach.
            return faults[0] if faults else Finding(str(reason), SKIP)
        except InconclusiveError as reason:
            inconclusive += 1
            if inconclusive == _MAX_INCONCLUSIVE:
                if faults and len(faults) == case.tries - 1:
                    return faults[0]  # Likewise: it may have left the game in disorder.
                return Finding(f"No attempt could be judged. In the last, {reason}.", SKIP)
