"""A room's games, one after another: their clock, their pauses and their records."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

from tetris_suite.game.game import Action, Game
from tetris_suite.rules.settings import Settings

_CHECKPOINT_TIME = 800_000
_PAUSE_REASONS = ("no-player", "reconnected", "player", "chooser")


class Participants(NamedTuple):
    """Who played a game. A bot is known by its skill; `chooser` is empty if none was active."""

    player: str = ""
    player_bot: str | None = None
    chooser: str = ""
    chooser_bot: str | None = None


class Journal(Protocol):
    """Where one game is written down. No method may wait."""

    def note(self, time: int, action: Action) -> None: ...

    def checkpoint(self) -> None:
        """Make all that is noted so far outlast a crash."""

    def close(self, participants: Participants) -> None: ...


OpenJournal = Callable[[Game, int, Participants], Journal]
"""Called with a fresh game, its seed and its cast."""


class Playfield:
    """`now` is the server's clock in microseconds. Game time stands still in a pause."""

    def __init__(
        self, settings: Settings, new_seed: Callable[[], int], open_journal: OpenJournal | None
    ) -> None:
        self.game: Game | None = None
        self.number = 0
        self.participants = Participants()
        self._settings = settings
        self._new_seed = new_seed
        self._open_journal = open_journal
        self._journal: Journal | None = None
        self._pauses: set[str] = set()
        self._origin = 0
        self._checkpoint_at = 0

    @property
    def phase(self) -> tuple[str, str | None]:
        """The phase, and the reason for it."""
        if self.game is None:
            return "waiting", None
        if self.game.ending:
            return "over", self.game.ending
        if self._pauses:
            return "paused", min(self._pauses, key=_PAUSE_REASONS.index)
        return "playing", None

    @property
    def is_over(self) -> bool:
        return bool(self.game and self.game.ending)

    @property
    def deadline(self) -> int | None:
        due = self.game.deadline if self.game and not self._pauses else None
        if due is None:
            return None
        return self._origin + (min(due, self._checkpoint_at) if self._journal else due)

    def start(self, now: int, participants: Participants) -> None:
        seed = self._new_seed()
        self.game = Game(self._settings, seed)
        self.number += 1
        self.participants = participants
        self._pauses.clear()
        self._origin = now
        self._checkpoint_at = 0
        if self._open_journal:
            self._journal = self._open_journal(self.game, seed, participants)

    def advance(self, now: int, action: Action | None = None) -> None:
        game = self.game
        if game is None or game.ending:
            return
        time = game.now if self._pauses else now - self._origin
        game.advance(time, action)
        if not self._journal:
            return
        if action:
            self._journal.note(game.now, action)
        if game.ending:
            self._journal.close(self.participants)
            self._journal = None
        elif self._pauses or time >= self._checkpoint_at:
            self._journal.checkpoint()
            self._checkpoint_at = time + _CHECKPOINT_TIME

    def pause(self, now: int, reason: str) -> None:
        if self.game and reason not in self._pauses:
            self.advance(now)
            self._pauses.add(reason)
            if self._journal:
                self._journal.checkpoint()

    def resume(self, now: int, *reasons: str) -> None:
        """Lift these pauses; with none named, all."""
        if self.game and self._pauses:
            self._pauses.difference_update(reasons or _PAUSE_REASONS)
            self._origin = now - self.game.now
