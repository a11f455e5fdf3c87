"""One board of a room: its games, their clock and pauses, their messages and their journals."""

import logging
from collections.abc import Callable
from typing import NamedTuple, Protocol

from tetris_suite.game.game import Action, Game
from tetris_suite.protocol import messages as m
from tetris_suite.protocol.enums import Pause, Phase
from tetris_suite.room.game_messages import GameMessages
from tetris_suite.rules.settings import Settings

log = logging.getLogger(__name__)

_CHECKPOINT_TIME = 800_000


class Participants(NamedTuple):
    """Who played a game. A bot is known by its skill; `chooser` is empty if none was active."""

    player: str = ""
    player_bot: str | None = None
    chooser: str = ""
    chooser_bot: str | None = None


class Journal(Protocol):
    """Where one game's inputs are written down. No method may block."""

    def note(self, time: int, action: Action) -> None: ...

    def checkpoint(self) -> None:
        """Make all that is noted so far survive a crash."""

    def close(self, participants: Participants) -> None: ...


OpenJournal = Callable[[Game, int, Participants], Journal]
"""Called with a new game, its seed and who plays it."""


class Playfield:
    """Runs one game at a time. `now` is the server's clock in microseconds.

    The room supplies the time and the seed, so that several boards can share both.
    """

    def __init__(self, name: str, settings: Settings, open_journal: OpenJournal | None) -> None:
        self.game: Game | None = None
        self.number = 0
        """Counts the games from 1."""
        self._name = name
        self._settings = settings
        self._open_journal = open_journal
        self._journal: Journal | None = None
        self._messages = GameMessages(settings)
        self._participants = Participants()
        self._rank: m.Rank | None = None
        self._pauses: set[Pause] = set()
        self._origin = 0
        self._checkpoint_at = 0

    @property
    def phase(self) -> Phase:
        if self.game is None:
            return Phase.WAITING
        return Phase.OVER if self.game.ending else Phase.PAUSED if self._pauses else Phase.PLAYING

    @property
    def reason(self) -> str | None:
        """Why the game is paused or over."""
        if self.phase is Phase.PAUSED:
            return next(reason for reason in Pause if reason in self._pauses)
        return self.game.ending if self.game else None

    @property
    def status(self) -> m.Status:
        return self._messages.status

    @property
    def deadline(self) -> int | None:
        due = self.game.deadline if self.game and not self._pauses else None
        if due is None:
            return None
        return self._origin + (min(due, self._checkpoint_at) if self._journal else due)

    def board(self) -> list[m.EngineMessage]:
        return self._messages.board()

    def state(self, seats: m.Seats) -> list[m.EngineMessage]:
        """All but the board, for a client that has just joined."""
        return [*self._messages.state(), seats, *([self._rank] if self._rank else [])]

    def changes(self) -> list[m.EngineMessage]:
        """The messages for all that has changed since the last call."""
        return self._messages.changes(self.game, self.number, self.phase, self.reason)

    def start(self, now: int, seed: int, participants: Participants) -> None:
        self.game = Game(self._settings, seed)
        self.number += 1
        self._participants = participants
        self._pauses.clear()
        self._origin = now
        self._checkpoint_at = 0
        if self._open_journal:
            self._journal = self._open_journal(self.game, seed, participants)

    def reset(self, now: int) -> None:
        """End the game if it is running, and empty the board."""
        self.advance(now, Action.QUIT)
        self.game = self._rank = None

    def advance(self, now: int, action: Action | None = None) -> None:
        game = self.game
        if game is None or game.ending:
            return
        game.advance(game.now if self._pauses else now - self._origin, action)
        if self._journal and action:
            self._journal.note(game.now, action)
        if game.ending:
            self._finish(game)
        elif self._journal and (self._pauses or game.now >= self._checkpoint_at):
            self._journal.checkpoint()
            self._checkpoint_at = game.now + _CHECKPOINT_TIME

    def play(self, now: int, command: m.Command) -> None:
        """Apply a move or a pick, unless it names another piece or offer."""
        if not (game := self.game):
            return
        if command.word in m.PICKS:
            counts = game.pick is None and command.offer in (None, game.piece_number)
        else:
            counts = not self._pauses and command.n in (None, game.piece_number)
        if counts:
            self.advance(now, Action(command.word))

    def pause(self, now: int, reason: Pause) -> None:
        if self.game and reason not in self._pauses:
            self.advance(now)
            self._pauses.add(reason)
            if self._journal:
                self._journal.checkpoint()

    def resume(self, now: int, *reasons: Pause) -> None:
        if self.game and self._pauses:
            self._pauses.difference_update(reasons)
            self._origin = now - self.game.now

    def set_player(self, name: str, bot: str | None) -> None:
        # A game that a bot has played any part of is a bot's game.
        bot = bot or self._participants.player_bot
        self._participants = self._participants._replace(player=name, player_bot=bot)

    def add_chooser(self, now: int, name: str, bot: str | None) -> None:
        if self.game and not self.game.chooser_active:
            self._participants = self._participants._replace(chooser=name, chooser_bot=bot)
            self.advance(now, Action.CHOOSER_IN)

    def remove_chooser(self, now: int) -> None:
        if self.game and self.game.chooser_active:
            self.advance(now, Action.CHOOSER_OUT)
        self.resume(now, Pause.CHOOSER)

    def set_rank(self, game_number: int, rank: m.Rank) -> bool:
        """Returns whether that game is still the one on the board."""
        if is_shown := game_number == self.number and self.phase is Phase.OVER:
            self._rank = rank
        return is_shown

    def _finish(self, game: Game) -> None:
        log.info(
            "%s: game over (%s): %s scored %d, lines %d, level %d, pieces %d",
            *(self._name, game.ending, self._participants.player),
            *(game.score, game.lines, game.level, game.pieces),
        )
        if self._journal:
            self._journal.close(self._participants)
            self._journal = None
