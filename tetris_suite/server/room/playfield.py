"""One board of a room: its games, their clock and pauses, their messages and their journals."""

import logging

from tetris_suite.core.game.game import Action, Game, Input
from tetris_suite.core.game.game_messages import GameMessages
from tetris_suite.core.game.journals import Journal, OpenJournal
from tetris_suite.core.game.participants import NO_CHOOSER, Participants, chooser_kind, easiest_kind
from tetris_suite.core.game.person import Person
from tetris_suite.core.game.stage import Stage
from tetris_suite.core.protocol import messages as m
from tetris_suite.core.protocol.diffs import diff_between
from tetris_suite.core.protocol.enums import Pause, Phase
from tetris_suite.core.rules.match_settings import SOLO, MatchSettings
from tetris_suite.core.rules.settings import Settings

log = logging.getLogger(__name__)

_CHECKPOINT_TIME = 800_000
_CHOOSER_PAUSES = 3
"""Once the player has lifted this many in a game, the chooser can pause it no more."""
_MAX_EARLY_INPUTS = 1000


class Playfield:
    """Runs one game at a time. `now` is the server's clock in microseconds.

    The room supplies the time and the seed, so that several boards can share both.
    """

    def __init__(
        self,
        name: str,
        settings: Settings,
        open_journal: OpenJournal | None,
        match: MatchSettings = SOLO,
    ) -> None:
        self.game: Game | None = None
        self.number = 0
        """Counts the games from 1."""
        self._name = name
        self._settings = settings
        self._match = match
        self._open_journal = open_journal
        self._journal: Journal | None = None
        self._messages = GameMessages(settings, is_solo=match.boards == 1)
        self._reported: tuple[Game | None, Stage] | None = None
        """What `changes` last saw, or None if the game has run since."""
        self._participants = Participants()
        self._chooser_kinds: set[str] = set()
        self._has_picks = False
        self._early_inputs: list[tuple[int, Input]] | None = []
        """Those before the player's first move. From then on, None."""
        self._seed = self._lifted_pauses = 0
        self._reuses_number = False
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
    def has_moves(self) -> bool:
        """The player has moved in the game on the board. Until then it is nobody's."""
        return self.game is not None and self._early_inputs is None

    @property
    def owner(self) -> Person | None:
        """The person with a key who has played the game on the board. Nobody else may play on."""
        player = self._participants.player
        return player if self.has_moves and player.has_key else None

    @property
    def status(self) -> m.Status:
        return self._messages.status

    @property
    def deadline(self) -> int | None:
        due = self.game.deadline if self.game and not self._pauses else None
        if due is None:
            return None
        return self._origin + (min(due, self._checkpoint_at) if self._journal else due)

    def board(self, shown: "Playfield | None" = None) -> list[m.EngineMessage]:
        """The diff for a client whose board is empty, or has the cells of `shown`."""
        before, after = shown._messages.cells if shown else {}, self._messages.cells
        return [] if before == after else [diff_between(before, after)]

    def state(self) -> list[m.EngineMessage]:
        """All but the board, for a client that has just joined. STATUS is last."""
        return self._messages.state()

    def changes(self, stage: Stage) -> list[m.EngineMessage]:
        """The messages for all that has changed since the last call."""
        if self._reported == (self.game, stage):
            return []
        self._reported = self.game, stage
        return self._messages.changes(self.game, self.number, stage)

    def start(self, now: int, seed: int, player: Person) -> Game:
        self.game = Game(self._settings, seed, self._match)
        self.number += not self._reuses_number
        self._reuses_number = False
        self._seed, self._participants = seed, Participants(player)
        self._chooser_kinds, self._early_inputs, self._pauses = set(), [], set()
        self._has_picks = False
        self._origin = now
        self._checkpoint_at = self._lifted_pauses = 0
        return self.game

    def record(self, journal: Journal | None) -> None:
        """For a game that has just started, and counts whether its player moves or not."""
        self._journal, self._early_inputs = journal, None

    def discard_if_unplayed(self) -> None:
        if self.game and not self.game.ending and not self.has_moves:
            self.game, self._reuses_number = None, True

    def reset(self, now: int) -> None:
        """End the game if it is running, and empty the board."""
        self.advance(now, Action.QUIT)
        self.game = None

    def advance(self, now: int, action: Input | None = None) -> None:
        game = self.game
        if game is None or game.ending:
            return
        self._reported = None
        number, has_pick = game.piece_number, game.pick is not None or action in m.PICKS
        game.advance(game.now if self._pauses else now - self._origin, action)
        # A piece is the work of whoever picked it, or else of whoever could have.
        if action in m.PICKS or game.piece_number - number > has_pick:
            self._chooser_kinds.add(self._participants.chooser_kind)
        if action:
            self._note(game, action)
        if game.ending:
            self._finish(game)
        elif self._journal and (self._pauses or game.now >= self._checkpoint_at):
            self._journal.checkpoint()
            self._checkpoint_at = game.now + _CHECKPOINT_TIME

    def move(self, now: int, command: m.Command, player: Person, bot: str | None) -> None:
        game, who = self.game, self._participants
        if game and self.phase is Phase.PLAYING and command.n in (None, game.piece_number):
            # A game that a bot has played any part of is a bot's game.
            self._participants = Participants(player, bot or who.player_bot, *who[2:])
            self.advance(now, Action(command.word))

    def pick(self, now: int, command: m.Command) -> None:
        game = self.game
        if game and game.pick is None and command.offer in (None, game.piece_number):
            self._has_picks = True
            self.advance(now, Action(command.word))

    def pause(self, now: int, reason: Pause) -> bool:
        """Returns whether that added a reason."""
        is_allowed = reason is not Pause.CHOOSER or self._lifted_pauses < _CHOOSER_PAUSES
        if not (self.game and is_allowed) or reason in self._pauses:
            return False
        self.advance(now)
        self._pauses.add(reason)
        if self._journal:
            self._journal.checkpoint()
        return True

    def resume(self, now: int, *reasons: Pause) -> None:
        if self.game and self._pauses:
            self._pauses.difference_update(reasons)
            self._origin = now - self.game.now

    def resume_for_player(self, now: int) -> None:
        self._lifted_pauses += Pause.CHOOSER in self._pauses
        self.resume(now, *Pause)

    def add_chooser(self, now: int, chooser: Person, bot: str | None) -> None:
        if self.game and not self.game.chooser_active:
            self._participants = Participants(*self._participants[:2], chooser, chooser_kind(bot))
            self.advance(now, Action.CHOOSER_IN)

    def remove_chooser(self, now: int) -> None:
        if self.game and self.game.chooser_active:
            self._participants = self._participants._replace(chooser_kind=NO_CHOOSER)
            self.advance(now, Action.CHOOSER_OUT)
        self.resume(now, Pause.CHOOSER)

    def forget_idle_choosers(self) -> None:
        """If nobody has picked, every piece was random, so the game goes back to its table."""
        if not self._has_picks:
            self._chooser_kinds = {NO_CHOOSER} if self._chooser_kinds else set()
            self._participants = self._participants._replace(chooser=None)

    def _note(self, game: Game, action: Input) -> None:
        inputs = [(game.now, action)]
        if (early := self._early_inputs) is not None:
            early += inputs
            if action not in m.MOVES and len(early) < _MAX_EARLY_INPUTS:
                return
            inputs, self._early_inputs = early, None
            if self._open_journal:
                self._journal = self._open_journal(game, self._seed, self._participants)
        if self._journal:
            for entry in inputs:
                self._journal.note(*entry)

    def _finish(self, game: Game) -> None:
        log.info(
            "%s: game over (%s): %s scored %d, lines %d, level %d, pieces %d",
            *(self._name, game.ending, self._participants.player.label),
            *(game.score, game.lines, game.level, game.pieces),
        )
        if self._journal:
            kind = easiest_kind(self._chooser_kinds or {self._participants.chooser_kind})
            self._journal.close(self._participants._replace(chooser_kind=kind))
            self._journal = None
