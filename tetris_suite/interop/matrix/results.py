"""What the matrix finds. The fields of these classes are keys of results.json."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from tetris_suite.interop.check.case import CaseVerdict

CaseEntry = Mapping[str, Any]
"""This is one of the `cases` in the JSON of `tetris check`."""


class Side(StrEnum):
    """A team may enter a program for each side of the connection."""

    ENGINE = "engine"
    CLIENT = "client"

    @property
    def other(self) -> "Side":
        return Side.CLIENT if self is Side.ENGINE else Side.ENGINE


class PairVerdict(StrEnum):
    """A pair plays directly, or only through our proxy, or not at all."""

    DIRECT = "direct"
    PROXY = "proxy"
    FAIL = "fail"


@dataclass(frozen=True)
class CheckedProgram:
    """This is one team's engine or client. All but the name is from the JSON of `tetris check`."""

    name: str
    command: str
    error: str | None
    cases: Sequence[CaseEntry] = ()
    rules: Sequence[Mapping[str, Any]] = ()
    flags: Sequence[str] = ()

    @property
    def failures(self) -> list[CaseEntry]:
        """The cases that failed."""
        return [case for case in self.cases if case["verdict"] == CaseVerdict.FAIL]

    @property
    def has_failed(self) -> bool:
        """A case failed, or the check could not finish."""
        return bool(self.error or self.failures)


@dataclass(frozen=True)
class Pair:
    """A pair is one team's client on one team's engine, by the teams' names."""

    engine: str
    client: str
    verdict: str
    detail: str
    command: str | None = None
    """If the pair needs the proxy, this command starts it."""

    @property
    def has_played(self) -> bool:
        return self.verdict != PairVerdict.FAIL


@dataclass(frozen=True)
class Matrix:
    """The matrix has every program's check, and every pair."""

    engines: Sequence[CheckedProgram]
    clients: Sequence[CheckedProgram]
    pairs: Sequence[Pair]

    def programs(self, side: Side) -> Sequence[CheckedProgram]:
        return self.engines if side is Side.ENGINE else self.clients

    @property
    def has_failure(self) -> bool:
        if any(program.has_failed for program in (*self.engines, *self.clients)):
            return True
        return not all(pair.has_played for pair in self.pairs)

    @property
    def summary(self) -> str:
        """One line that counts the pairs and the programs."""
        counts = Counter(pair.verdict for pair in self.pairs)
        pairs = ", ".join(f"{counts[verdict]} {verdict}" for verdict in PairVerdict)
        engines = _share_without_failure(self.engines)
        clients = _share_without_failure(self.clients)
        return f"Pairs: {pairs}. Engines with no failure: {engines}. Clients: {clients}."


def _share_without_failure(programs: Sequence[CheckedProgram]) -> str:
    sound = [program for program in programs if not program.has_failed]
    return f"{len(sound)} of {len(programs)}"
