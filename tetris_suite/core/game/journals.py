"""What a room needs of storage. No method here may block."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple, Protocol

from tetris_suite.core.game.game import Game, Input
from tetris_suite.core.game.participants import Participants
from tetris_suite.core.game.replay_format import RoundHeader
from tetris_suite.core.protocol.enums import Outcome


class Journal(Protocol):
    """Where one game's inputs are written down."""

    def note(self, time: int, action: Input) -> None: ...

    def checkpoint(self) -> None:
        """Make all that is noted so far survive a crash."""

    def close(self, participants: Participants) -> None: ...


OpenJournal = Callable[[Game, int, Participants], Journal]
"""Called at the player's first move, with the game, its seed and who plays it."""


class BoardResult(NamedTuple):
    who: Participants
    game: Game | None
    """None if the round was decided before it started."""
    round: Outcome
    match: Outcome | None
    """None while this player is still in the match."""


class RoundResult(NamedTuple):
    winner: int | None
    """None if the round was not played out. `boards` then has only those that forfeited in it."""
    players: Sequence[int]
    """The boards that have not forfeited."""
    boards: Mapping[int, BoardResult]


class RoundJournal(Protocol):
    def add_board(self, board: int, game: Game) -> Journal: ...

    def close(self, result: RoundResult) -> None: ...


OpenRound = Callable[[RoundHeader, Collection[Participants]], RoundJournal]
