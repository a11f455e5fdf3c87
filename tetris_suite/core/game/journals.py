"""What a room needs in order to have its games kept, which the `records` package provides.

A room does no I/O, so it only writes in journals that it is given. No method here may block.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple, Protocol

from tetris_suite.core.game.game import Game, Input
from tetris_suite.core.game.person import Participants
from tetris_suite.core.game.replay_format import RoundHeader
from tetris_suite.core.protocol.enums import Outcome


class Journal(Protocol):
    """A journal is where the inputs of one board's game are written down."""

    def note(self, time: int, action: Input) -> None:
        """Write down an input, with the game time at which the game took it."""

    def checkpoint(self, participants: Participants) -> None:
        """Make all that is noted so far survive a crash, with who has played the game by now."""

    def close(self, participants: Participants, *, is_given_up: bool) -> None:
        """Note that the game has ended. One that is given up for a new one is never continued."""


OpenJournal = Callable[[Game, int, Participants], Journal]
"""A room calls this at the player's first move, with the game, its seed and who plays it."""


class RestoredGame(NamedTuple):
    """A restored game has been rebuilt from its replay, and its journal is open again."""

    game: Game
    who: Participants
    journal: Journal | None
    was_damaged: bool


class BoardResult(NamedTuple):
    """A board's result is how one round ended for it."""

    who: Participants
    game: Game | None
    """This is None if the round was decided before it started."""
    round: Outcome
    match: Outcome | None
    """This is None while the player is still in the match."""


class RoundResult(NamedTuple):
    """A round's result is how it ended for all of its boards."""

    winner: int | None
    """This is None if the round was not played out. `boards` then has only its forfeits."""
    players: Sequence[int]
    """These boards have not forfeited."""
    boards: Mapping[int, BoardResult]


class RoundJournal(Protocol):
    """A round's journal has a journal for each board."""

    def add_board(self, board: int, game: Game) -> Journal:
        """Open the journal of a board whose game is starting."""

    def close(self, result: RoundResult) -> None:
        """Note that the round has ended, after each board's journal has been closed."""


OpenRound = Callable[[str, RoundHeader, Collection[Participants]], RoundJournal]
"""A room calls this as a round starts, with its match's id and everyone who is in it."""
