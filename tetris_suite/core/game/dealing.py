"""Which shapes come, which three the chooser is offered, and where garbage has its holes.

Dealers draw on `Random.random()` alone, the only method that Python keeps stable. Replays hold
just a seed, so any change to the order of draws here breaks the replays that users have stored.
"""

from collections import deque
from collections.abc import Mapping
from random import Random
from typing import NamedTuple, Protocol

from tetris_suite.core.rules.rule_sets import RULE_SETS
from tetris_suite.core.rules.settings import Settings

# Always past the longest preview, so that the length of the preview changes no piece.
_AHEAD = 7


class Deal(NamedTuple):
    """The three shapes offered for one piece, and the one that falls if nobody picks."""

    offer: tuple[str, ...]
    fallback: str


class Dealer(Protocol):
    def deal(self, level: int) -> Deal:
        """The deal for the next piece. Call `take` before dealing again."""

    def take(self, shape: str) -> None:
        """This shape of the last deal is the one that falls."""

    def upcoming(self) -> list[str]:
        """What will fall if nobody picks, from the last deal's fallback on."""


def dealer_for(settings: Settings, seed: int) -> Dealer:
    use_bags = RULE_SETS[settings.rules].bags and not settings.pieces
    return (_BagDealer if use_bags else _FreeDealer)(settings, Random(seed))


class Holes:
    """Call it for the column of each attack's hole."""

    def __init__(self, width: int, seed: int) -> None:
        self._width = width
        self._random = Random(f"holes {seed}")

    def __call__(self) -> int:
        return int(self._random.random() * self._width)


class _FreeDealer:
    """Each deal is drawn afresh, by weight."""

    def __init__(self, settings: Settings, random: Random) -> None:
        self._settings = settings
        self._random = random
        self._queue: deque[Deal] = deque()
        self._dealt = 0

    def deal(self, level: int) -> Deal:
        while len(self._queue) < _AHEAD:
            self._queue.append(self._draw_deal(self._settings.weights(level)))
        return self._queue[0]

    def take(self, shape: str) -> None:
        self._queue.popleft()

    def upcoming(self) -> list[str]:
        return [deal.fallback for deal in self._queue]

    def _draw_deal(self, weights: Mapping[str, float]) -> Deal:
        fixed = self._settings.pieces
        shapes = [fixed[self._dealt % len(fixed)] if fixed else self._draw(weights)]
        self._dealt += 1
        while len(shapes) < 3:
            unused = {shape: weight for shape, weight in weights.items() if shape not in shapes}
            shapes.append(self._draw(unused or weights))
        return Deal(tuple(_shuffled(shapes, self._random)), shapes[0])

    def _draw(self, weights: Mapping[str, float]) -> str:
        point = self._random.random() * sum(weights.values())
        for shape, weight in weights.items():
            point -= weight
            if point < 0:
                return shape
        return shape  # Rounding left the point at the very end.


class _BagDealer:
    """Shuffled bags. A shape that the chooser passes over stays in its bag."""

    def __init__(self, settings: Settings, random: Random) -> None:
        self._settings = settings
        self._random = random
        self._queue: list[str] = []

    def deal(self, level: int) -> Deal:
        weights = self._settings.weights(level)
        while len(self._queue) < _AHEAD:
            self._queue += self._bag(weights)
        if len(set(self._queue)) < min(3, len(weights)):
            self._queue += self._bag(weights)
        shapes = (list(dict.fromkeys(self._queue)) * 3)[:3]
        return Deal(tuple(_shuffled(shapes, self._random)), shapes[0])

    def take(self, shape: str) -> None:
        self._queue.remove(shape)

    def upcoming(self) -> list[str]:
        return self._queue[:_AHEAD]

    def _bag(self, weights: Mapping[str, float]) -> list[str]:
        """A weight is a number of copies; its fraction is the chance of one more."""
        unit = min(1.0, max(weights.values()))  # So that no bag is empty.
        bag = []
        for shape, weight in weights.items():
            copies, chance = divmod(weight / unit, 1)
            bag += [shape] * (int(copies) + (self._random.random() < chance))
        return _shuffled(bag, self._random)


def _shuffled(shapes: list[str], random: Random) -> list[str]:
    return sorted(shapes, key=lambda _: random.random())
