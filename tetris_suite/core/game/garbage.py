"""The garbage that waits for one board, and the attacks that the board has made."""

from collections import deque
from collections.abc import Callable
from copy import copy, deepcopy
from typing import NamedTuple

_MAX_FOR_ONE_PIECE = 8


class GarbageAttack(NamedTuple):
    """An attack on a board is an input to its game, like a key."""

    rows: int


class _WaitingRow(NamedTuple):
    enters_at: int
    hole: int


class GarbageQueue:
    """A board's queue holds the rows that it has been sent, until they enter.

    They wait for a delay, and then for a piece that clears no line. Meanwhile the board's own
    attacks cancel them, and only what is left of an attack is sent on.
    """

    def __init__(self, delay: int, next_hole: Callable[[], int]) -> None:
        self.attack = 0
        """This board's clears were worth this many rows, before any cancelling."""
        self.sent: list[tuple[int, int]] = []
        """This has the time and the rows of each attack that was left after cancelling."""
        self.cancelled = 0
        self.entered = 0
        self._delay = delay
        self._next_hole = next_hole
        self._rows: deque[_WaitingRow] = deque()

    def __deepcopy__(self, memo: dict[int, object]) -> "GarbageQueue":
        """Copy quickly, as seeking in a replay copies often. The entries never change."""
        twin = copy(self)
        twin.sent = self.sent.copy()
        twin._rows = self._rows.copy()
        twin._next_hole = deepcopy(self._next_hole)
        return twin

    @property
    def waiting(self) -> int:
        """The number of rows in the queue."""
        return len(self._rows)

    def receive(self, now: int, rows: int) -> None:
        """Queue an attack, whose rows all have their hole in one column."""
        row = _WaitingRow(enters_at=now + self._delay, hole=self._next_hole())
        self._rows += [row] * rows

    def send(self, now: int, rows: int) -> None:
        """Attack with this many rows, which first cancel the oldest that are waiting."""
        cancelled = min(rows, self.waiting)
        for _ in range(cancelled):
            self._rows.popleft()
        self.attack += rows
        self.cancelled += cancelled
        if rows > cancelled:
            self.sent.append((now, rows - cancelled))

    def drop_waiting(self) -> None:
        """Empty the queue, so that no more rows enter."""
        self._rows.clear()

    def take(self, now: int) -> list[int]:
        """Take the rows that enter now, and return their holes, oldest first."""
        holes: list[int] = []
        while self._rows and self._rows[0].enters_at <= now and len(holes) < _MAX_FOR_ONE_PIECE:
            holes.append(self._rows.popleft().hole)
        self.entered += len(holes)
        return holes
