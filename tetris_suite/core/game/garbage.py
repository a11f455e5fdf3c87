"""The garbage that waits for one board, and the attacks that the board has made."""

from collections import deque
from collections.abc import Callable
from copy import copy, deepcopy
from typing import NamedTuple

_MAX_FOR_ONE_PIECE = 8


class Garbage(NamedTuple):
    """An attack on a board: an input to its game, like a key."""

    rows: int


class _Row(NamedTuple):
    enters_at: int
    hole: int


class GarbageQueue:
    def __init__(self, delay: int, next_hole: Callable[[], int]) -> None:
        self.attack = 0
        """The rows that this board's clears were worth, before any cancelling."""
        self.sent: list[tuple[int, int]] = []
        """The time and the rows of each attack that cancelling left."""
        self.cancelled = self.entered = 0
        self._delay = delay
        self._next_hole = next_hole
        self._rows: deque[_Row] = deque()

    def __deepcopy__(self, memo: dict[int, object]) -> "GarbageQueue":
        """A replay copies its game often, and the entries here never change."""
        twin = copy(self)
        twin.sent, twin._rows = self.sent.copy(), self._rows.copy()
        twin._next_hole = deepcopy(self._next_hole)
        return twin

    @property
    def waiting(self) -> int:
        return len(self._rows)

    def receive(self, now: int, rows: int) -> None:
        self._rows += [_Row(now + self._delay, self._next_hole())] * rows

    def send(self, now: int, rows: int) -> None:
        cancelled = min(rows, self.waiting)
        for _ in range(cancelled):
            self._rows.popleft()
        self.attack += rows
        self.cancelled += cancelled
        if rows > cancelled:
            self.sent.append((now, rows - cancelled))

    def take(self, now: int) -> list[int]:
        """The holes of the rows that enter now, oldest first."""
        holes: list[int] = []
        while self._rows and self._rows[0].enters_at <= now and len(holes) < _MAX_FOR_ONE_PIECE:
            holes.append(self._rows.popleft().hole)
        self.entered += len(holes)
        return holes
