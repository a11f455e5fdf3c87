"""How a game in the arena is going, and how it came out."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from tetris_suite.core.protocol.enums import Role


class Ruling(StrEnum):
    """A ruling is a reason for a game's end that the arena gives, beside the engine's `Ending`s."""

    MAX_PIECES = "max-pieces"
    CRASHED = "crashed"
    STALLED = "stalled"
    NOT_STARTED = "not-started"
    DRAW = "draw"
    LOST = "lost"
    """The engine named the winner of a round, but gave no reason on the loser's board."""


class BoardFigures(NamedTuple):
    """A board's figures are what it has scored, cleared and placed in a game."""

    score: int
    lines: int
    pieces: int


class GameProgress(NamedTuple):
    """This is where a running game can be watched, and how far its leading board has got."""

    port: int
    pieces: int
    lines: int


class Forfeit(NamedTuple):
    """A forfeit is a program's loss of a game by crashing, stalling, or quitting a round."""

    board: int
    role: Role
    reason: str
    detail: str = ""
    """This says in one line what the program did."""
    output: Sequence[str] = ()
    """These lines have the end of its output, any traceback, and the file that has it all."""


class GameResult(NamedTuple):
    """A result is how one game ended, on one board or on several."""

    seed: int
    reason: str
    """This is a Ruling, or an Ending. In a round, an Ending is that of the loser's board."""
    boards: Sequence[BoardFigures]
    winner: int | None = None
    """The board of this number won the round. There is none in a draw, or if both forfeited."""
    forfeits: Sequence[Forfeit] = ()
    idle_boards: Sequence[int] = ()
    """The players of these boards made no move."""

    @property
    def detail(self) -> str:
        """Return what the programs that forfeited did, in one line."""
        return "; ".join(dict.fromkeys(forfeit.detail for forfeit in self.forfeits))

    @property
    def full_reason(self) -> str:
        """Return the reason, on one board with its culprit, such as `chooser-stalled`."""
        if len(self.boards) == 1 and self.reason in (Ruling.CRASHED, Ruling.STALLED):
            return f"{self.forfeits[0].role}-{self.reason}"
        return self.reason

    def has_forfeited(self, board: int) -> bool:
        """Say whether a program at this board has forfeited the game."""
        return any(forfeit.board == board for forfeit in self.forfeits)
