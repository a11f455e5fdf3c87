"""What a fault costs. docs/reference/matrix.md publishes this, and a roster can change it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

FULL_SCORE = 100
BLOCKING_SHARE = 0.5
"""A fault is blocking if it keeps more than this share of the required cases from being judged."""
PLAYS = "plays"
"""This stands for a case, in the fault of a program that cannot be played with ours."""

_EXTRAS = (
    "preview",
    "lines",
    "level",
    "score",
    "chooser-picks",
    "chooser-fallback",
    "only-chooser-picks",
    "key-picks",
)
_PREFIXES_OF_EXTRAS = ("ext-", "versus-")
_ASKED_OF_EVERY_CLIENT = ("ext-no-hello", "ext-marker")


class FaultKind(StrEnum):
    """A fault's kind is the key of its weight in a roster."""

    ORDINARY = "fault"
    SERIOUS = "serious"
    """The fault is blocking, or the program cannot be played with ours."""
    FATAL = "fatal"
    """Both are so, or a client shows no board."""
    EXTRA = "extra"


_USUAL_COSTS = {
    FaultKind.ORDINARY: 10,
    FaultKind.SERIOUS: 25,
    FaultKind.FATAL: 60,
    FaultKind.EXTRA: 5,
}


@dataclass(frozen=True)
class Rubric:
    """A rubric has the weights that a roster has set, each for a kind of fault or for a case."""

    weights: Mapping[str, int] = field(default_factory=dict)

    @property
    def in_force(self) -> dict[str, int]:
        """Every weight, whether or not the roster has set it."""
        return {str(kind): cost for kind, cost in _USUAL_COSTS.items()} | dict(self.weights)

    def cost(self, case_id: str, kind: FaultKind) -> int:
        """Return the points that a fault loses."""
        return self.weights.get(case_id, self.in_force[kind])

    @property
    def in_words(self) -> str:
        """The rubric as a report states it."""
        costs = self.in_force
        text = (
            f"A program starts with {FULL_SCORE} points, and each distinct fault costs "
            f"{costs[FaultKind.ORDINARY]}. A serious one, which makes the program unplayable or "
            f"blocks over half of its cases, costs {costs[FaultKind.SERIOUS]} instead. "
            f"A fatal one, which does both or leaves a client with no board, costs "
            f"{costs[FaultKind.FATAL]}. One in an optional extra costs {costs[FaultKind.EXTRA]}. "
            "A program that passes no case scores 0."
        )
        own = [f"{key} costs {cost}" for key, cost in costs.items() if key not in _USUAL_COSTS]
        if own:
            text += f" In this class, {', '.join(own)}."
        return text


def is_extra(case_id: str) -> bool:
    """Tell whether a case can be tried only on a program that offers more than it must."""
    if case_id in _ASKED_OF_EVERY_CLIENT:
        return False
    return case_id in _EXTRAS or case_id.startswith(_PREFIXES_OF_EXTRAS)


def weight_names() -> list[str]:
    """Return every key that a roster's rubric may have."""
    from tetris_suite.interop.check.client.rules import RULES as CLIENT_RULES
    from tetris_suite.interop.check.engine.rules import RULES as ENGINE_RULES

    case_ids = [case_id for rule in (*ENGINE_RULES, *CLIENT_RULES) for case_id in rule.cases]
    return [*map(str, FaultKind), PLAYS, *case_ids]
