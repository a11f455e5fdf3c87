"""Which shapes come, which three the chooser is offered, and where garbage has its holes.

Dealers draw on `Random.random()` alone, the only method that Python keeps stable. Replays hold
just a seed, so any change to the order of draws here breaks the replays that users have stored.
"""

from collections import deque
from collections.abc import Mapping
from itertools import cycle, islice
from random import Random
from typing import NamedTuple, Protocol

from tetris_suite.core.protocol.enums import Dealing
from tetris_suite.core.rules.rule_sets import RULE_SETS
from tetris_suite.core.rules.settings import Settings
from tetris_suite.core.rules.shapes import SHAPES

_AHEAD = 7
"""Dealing always runs past the longest preview, so the length of the preview changes no piece."""
_OFFERED = 3
_MOST_DIG_ROWS_AT_ONCE = 10


class Deal(NamedTuple):
    """A deal is the three shapes offered for one piece, and the one that falls if nobody picks."""

    offer: tuple[str, ...]
    fallback: str


class Dealer(Protocol):
    """A dealer decides which shapes come."""

    def deal(self, level: int) -> Deal:
        """Return the deal for the next piece. Call `take` before dealing again."""

    def take(self, shape: str) -> None:
        """Note which shape of the last deal is the one that falls."""

    def upcoming(self) -> list[str]:
        """List what will fall if nobody picks, from the last deal's fallback on."""


def dealer_for(settings: Settings, seed: int) -> Dealer:
    """Make the dealer for a game. A fixed sequence of pieces comes before the rules' bags."""
    if RULE_SETS[settings.rules].bags and not settings.pieces:
        return _BagDealer(settings, Random(seed))
    return _FreeDealer(settings, Random(seed))


def dealing_of(settings: Settings) -> Dealing | None:
    """Say how a game's dealer deals. A fixed sequence and uneven weights have no name."""
    weights = settings.weights(settings.level)
    if settings.pieces or len(weights) < len(SHAPES) or len(set(weights.values())) > 1:
        return None
    if not RULE_SETS[settings.rules].bags:
        return Dealing.UNIFORM
    # A higher weight puts more copies of each shape in a bag.
    return Dealing.SEVEN_BAG if max(weights.values()) <= 1 else None


class Holes:
    """Each call of this gives the column of the hole in the next attack's rows.

    It has a random generator of its own, so that being attacked changes no board's pieces.
    """

    def __init__(self, width: int, seed: int) -> None:
        self._width = width
        self._random = Random(f"holes {seed}")

    def __call__(self) -> int:
        return int(self._random.random() * self._width)


class Dig:
    """A dig deals the rows of garbage that a game has to clear. No hole is right above another."""

    def __init__(self, rows: int, settings: Settings, seed: int) -> None:
        self.rows = rows
        self.left = rows
        """This many rows have not been cleared yet, on the board or still to come."""
        self._at_once = min(_MOST_DIG_ROWS_AT_ONCE, settings.height // 2)
        self._width = settings.width
        self._random = Random(f"dig {seed}")
        self._hole = int(self._random.random() * self._width)

    def more_holes(self, on_board: int) -> list[int]:
        """Give the holes of the rows that rise under those on the board, the highest first."""
        holes = []
        for _ in range(min(self.left, self._at_once) - on_board):
            shift = 1 + int(self._random.random() * (self._width - 1))
            self._hole = (self._hole + shift) % self._width
            holes.append(self._hole)
        return holes


class _FreeDealer:
    """This dealer draws each deal afresh, by the shapes' weights."""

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
        if fixed:
            fallback = fixed[self._dealt % len(fixed)]
        else:
            fallback = self._draw(weights)
        self._dealt += 1
        shapes = [fallback]
        unused = dict(weights)
        while len(shapes) < _OFFERED:
            unused.pop(shapes[-1], None)
            shapes.append(self._draw(unused or weights))
        return Deal(offer=tuple(_shuffled(shapes, self._random)), fallback=fallback)

    def _draw(self, weights: Mapping[str, float]) -> str:
        point = self._random.random() * sum(weights.values())
        for shape, weight in weights.items():
            point -= weight
            if point < 0:
                return shape
        return shape  # Rounding left the point at the very end.


class _BagDealer:
    """This dealer deals from shuffled bags. A shape that is passed over stays in its bag."""

    def __init__(self, settings: Settings, random: Random) -> None:
        self._settings = settings
        self._random = random
        self._queue: list[str] = []

    def deal(self, level: int) -> Deal:
        weights = self._settings.weights(level)
        while len(self._queue) < _AHEAD:
            self._queue += self._bag(weights)
        if len(set(self._queue)) < min(_OFFERED, len(weights)):
            self._queue += self._bag(weights)
        # Offer the next three different shapes, with repeats only if there are not that many.
        different = dict.fromkeys(self._queue)
        shapes = list(islice(cycle(different), _OFFERED))
        return Deal(offer=tuple(_shuffled(shapes, self._random)), fallback=shapes[0])

    def take(self, shape: str) -> None:
        self._queue.remove(shape)

    def upcoming(self) -> list[str]:
        return self._queue[:_AHEAD]

    def _bag(self, weights: Mapping[str, float]) -> list[str]:
        """Fill a bag. A weight is a number of copies, and its fraction is the chance of another."""
        # If every weight is below 1, they are scaled up, so that no bag is empty.
        unit = min(1.0, max(weights.values()))
        bag = []
        for shape, weight in weights.items():
            copies, chance = divmod(weight / unit, 1)
            if self._random.random() < chance:
                copies += 1
            bag += [shape] * int(copies)
        return _shuffled(bag, self._random)


def _shuffled(shapes: list[str], random: Random) -> list[str]:
    return sorted(shapes, key=lambda _: random.random())
