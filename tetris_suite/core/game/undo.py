"""What a game of practice remembers, so that its pieces can be taken back.

A *turn* runs from one lock to the next. The history has the position from the start of each turn,
and the shapes that were dealt in it: one, or two if the first went into the hold. The dealer is
never wound back. The shapes of a turn that is taken back simply come again, before any new ones.
"""

from collections import deque
from copy import copy
from typing import NamedTuple

from tetris_suite.core.protocol.messages import Result
from tetris_suite.core.rules.board import Board
from tetris_suite.core.rules.scoring import Award

MOST_UNDOS = 10_000
"""Practice never ends by itself, so without a limit a bot could fill the engine's memory."""


class Position(NamedTuple):
    """A position is all of a game that locking a piece can change."""

    board: Board
    score: int
    lines: int
    pieces: int
    level: int
    held: str | None
    may_hold: bool
    garbage_rows: int
    award: Award
    result: Result
    keys: int
    faults: int


class Turn(NamedTuple):
    """A turn is where it started, and the shapes that have been dealt since."""

    start: Position
    dealt: tuple[str, ...] = ()


class UndoHistory:
    """A history has the turn that is being played, and those before it."""

    def __init__(self, present: Turn) -> None:
        self._present = present
        self._earlier: deque[Turn] = deque(maxlen=MOST_UNDOS)

    def __deepcopy__(self, memo: dict[int, object]) -> "UndoHistory":
        """Copy quickly, as seeking in a replay copies often. A turn never changes."""
        twin = copy(self)
        twin._earlier = self._earlier.copy()
        return twin

    def note_dealt(self, shape: str) -> None:
        """Note that a shape has been dealt in the present turn."""
        self._present = Turn(self._present.start, (*self._present.dealt, shape))

    def begin_turn(self, start: Position) -> None:
        """Note that a piece has locked, and has left this position."""
        self._earlier.append(self._present)
        self._present = Turn(start)

    def take_back(self) -> Turn | None:
        """Go back to before the last piece that locked, and return all that was dealt since."""
        if not self._earlier:
            return None
        last = self._earlier.pop()
        dealt = last.dealt + self._present.dealt
        self._present = Turn(last.start)
        return Turn(last.start, dealt)
