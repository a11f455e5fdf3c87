"""What has been learnt of an engine, over all its games."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import product
from time import monotonic

from tetris_suite.core.rules.shapes import SHAPES
from tetris_suite.interop.check.case import BrokenRuleError, Finding, SkipError
from tetris_suite.interop.check.engine.decoder import BoardDecoder
from tetris_suite.interop.check.engine.geometry import Cells, Grid, bottom, left, right, top

SPEEDUP = 1.3
LINES_A_LEVEL = 10
LAGS = (1, 2)
"""A pick decides the next piece, or the one after if the next is already on show."""
SCORINGS = list(product((2, 1), (False, True)))
"""The power of k in the score for k lines, and whether the level is that after the clear."""
TOO_FAST = "Its pieces fall too fast to be steered. Give it a period of 0.1 s or more."


def not_seen(name: str, example: str) -> SkipError:
    advice = f"Send a line such as `{example}`, or describe yours in a --dialect file."
    return SkipError(f"No {name} was seen. {advice}")


@dataclass
class Findings:
    started_at: float = field(default_factory=monotonic)
    has_marker: bool = False
    welcome: dict[str, str] = field(default_factory=dict)
    """The fields of its WELCOME, if it has the extended protocol."""
    eol: str | None = None
    """The ending that its words need."""
    needs_both_seats: bool = False
    pace: float = 0.005
    """Seconds between words, as some engines cannot tell apart two that arrive together."""
    reads_joined_lines: bool | None = None
    period: float | None = None
    too_slow: bool = False
    first_level: int = 1
    grid: Grid = field(default_factory=Grid)
    seen: Counter[object] = field(default_factory=Counter)
    """How often each rule has been put to the test."""
    faults: dict[str, BrokenRuleError] = field(default_factory=dict)
    """The first fault that play has shown, by the id of the case that it fails."""
    doubts: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    """Likewise, faults that a busy machine can fake, until they have been seen often enough."""
    misses: dict[object, BrokenRuleError] = field(default_factory=dict)
    """The first evidence against each reading of the quiz, where it has several."""
    answers: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    """For each word, the seconds that it took to move the piece."""
    glyphs: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    spawns: dict[str, set[Cells]] = field(default_factory=lambda: defaultdict(set))
    ending: Finding | None = None
    """What it did when the stack reached the top, if that ended the game."""
    streams: list[tuple[str, BoardDecoder]] = field(default_factory=list)
    """Of each quiz-protocol connection, with its role."""

    @property
    def is_classic(self) -> bool:
        return self.welcome.get("rules", "classic") == "classic"

    def require_classic(self) -> None:
        if not self.is_classic:
            raise SkipError("Its rules are not the quiz's. Start it with classic rules.")

    def require_gravity(self) -> float:
        if self.period is None or self.too_slow:
            raise SkipError("Its gravity is too slow to wait for. Give it a shorter period.")
        return self.period

    def blocks_spawn(self, stack: Cells) -> bool:
        """Whether these cells could be in the way of a new piece, by the spawns seen so far."""
        spawns = [list(own) for own in list(self.spawns.values())]
        area = frozenset(cell for own in spawns for spawn in own for cell in spawn)
        if not area:
            return top(stack) > self.grid.ceiling - 4
        margin = int(len(spawns) < len(SHAPES))
        lowest = min(bottom(area), top(area) - 3 * margin)
        is_anywhere = any(len(set(map(left, own))) > 1 for own in spawns)
        return any(
            y >= lowest and (is_anywhere or left(area) - margin <= x <= right(area) + margin)
            for x, y in stack
        )

    def may_end(self, stack: Cells) -> bool:
        highest = min(self.grid.ceiling, (self.grid.floor or 0) + 19)
        return top(stack) >= highest or self.blocks_spawn(stack)

    def hits(self, kind: str, lag: int) -> int:
        """The pieces that were as this kind of pick said, so many pieces after it."""
        return sum(self.seen[kind, lag, at] for at in range(3))

    def lags(self, kinds: Sequence[str]) -> list[int]:
        """Those under which every such piece was as it should be."""
        return [lag for lag in LAGS if not any((kind, lag) in self.misses for kind in kinds)]

    def closest_miss(self, kinds: Sequence[str]) -> BrokenRuleError:
        """When no lag is left: a miss under the one that explained the most pieces."""
        lag = max(LAGS, key=lambda lag: sum(self.hits(kind, lag) for kind in kinds) - lag)
        return next(self.misses[kind, lag] for kind in kinds if (kind, lag) in self.misses)

    def scorings(self) -> list[tuple[int, bool]]:
        return [scoring for scoring in SCORINGS if ("score", scoring) not in self.misses]

    def record(self, cases: str, fault: BrokenRuleError) -> None:
        for case in cases.split():
            self.faults.setdefault(case, fault)

    def deviation(self, name: str) -> bytes | None:
        return next((s.deviations[name] for _, s in self.streams if name in s.deviations), None)

    def dialect_unless_extended(self, reading: str, certain: bool = False) -> Finding:
        """A reading that the quiz allows, but docs/protocol.md does not."""
        if self.has_marker:
            claim = "It sends the capability marker, so it must keep to docs/protocol.md."
            raise BrokenRuleError(f"{reading} {claim}", certain=certain)
        return Finding.dialect(reading)
