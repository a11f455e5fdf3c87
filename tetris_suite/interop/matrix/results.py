"""What the matrix finds. The fields are the keys of results.json."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from tetris_suite.interop.check.case import FAIL

DIRECT, PROXY = "direct", "proxy"


@dataclass(frozen=True)
class Checked:
    """One team's engine or client. All but the name is from the JSON of `tetris check`."""

    name: str
    command: str
    error: str | None
    cases: Sequence[dict[str, Any]] = ()
    rules: Sequence[dict[str, Any]] = ()

    @property
    def failures(self) -> list[dict[str, Any]]:
        return [case for case in self.cases if case["verdict"] == FAIL]

    @property
    def has_failed(self) -> bool:
        return bool(self.error or self.failures)


@dataclass(frozen=True)
class Pair:
    engine: str
    client: str
    verdict: str
    detail: str
    command: str | None = None
    """The proxy's."""


@dataclass(frozen=True)
class Matrix:
    engines: Sequence[Checked]
    clients: Sequence[Checked]
    pairs: Sequence[Pair]

    @property
    def has_failure(self) -> bool:
        programs = (*self.engines, *self.clients)
        return any(p.has_failed for p in programs) or any(p.verdict == FAIL for p in self.pairs)

    @property
    def summary(self) -> str:
        counts = Counter(pair.verdict for pair in self.pairs)
        pairs = ", ".join(f"{counts[verdict]} {verdict}" for verdict in (DIRECT, PROXY, FAIL))
        engines, clients = (
            f"{sum(not program.has_failed for program in side)} of {len(side)}"
            for side in (self.engines, self.clients)
        )
        return f"Pairs: {pairs}. Engines with no failure: {engines}. Clients: {clients}."
