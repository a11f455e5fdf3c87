"""A playfield is one board of a room, with its game, that game's clock, and its record.

There are two kinds of time here, both in microseconds. `now` is the room's time, which never stops.
A `Game` has its own time, which starts at 0 and stands still during a pause. A playfield converts
between them, so that a game, and its replay, know nothing of pauses.
"""

import logging

from tetris_suite.core.game.game import Action, Game, Input, RepeatedMove
from tetris_suite.core.game.game_messages import GameMessages
from tetris_suite.core.game.journals import Journal, OpenJournal, RestoredGame
from tetris_suite.core.game.opening import Opening
from tetris_suite.core.game.person import (
    Participants,
    Person,
)
from tetris_suite.core.game.stage import Stage
from tetris_suite.core.protocol import messages as m
from tetris_suite.core.protocol.diffs import diff_between
from tetris_suite.core.protocol.enums import Phase
from tetris_suite.core.rules.match_settings import SOLO, MatchSettings
from tetris_suite.core.rules.settings import Settings
from tetris_suite.server.room.game_record import GameRecord

log = logging.getLogger(__name__)

_ACTIONS = {action.value: action for action in Action}


class Playfield:
    """A playfield runs one game at a time.

    The room supplies the time and the seed, so that several boards can share both.
    """

    def __init__(
        self,
        room_name: str,
        settings: Settings,
        open_journal: OpenJournal | None,
        match: MatchSettings = SOLO,
    ) -> None:
        self.game: Game | None = None
        self.number = 0
        """The games on this board are numbered from 1."""
        self.rank: m.Rank | None = None
        """A finished game has a rank, once the score store has worked it out."""
        self.stage = Stage(Phase.WAITING)
        """The stage that `changes` last reported."""
        self._room_name = room_name
        self._settings = settings
        self._match = match
        self._open_journal = open_journal
        self._record = GameRecord(Participants(), seed=0, open_journal=None)
        self._messages = GameMessages(settings, is_solo=match.boards == 1)
        self._may_have_changed = True
        self._opening: Opening | None = None
        """During a countdown, this is the opening of the game that is about to start."""
        self._reuses_number = False
        self._is_paused = False
        self._time_zero = 0
        """The room's time minus the game's. Each pause adds its length to this."""

    @property
    def phase(self) -> Phase:
        if self.game is None:
            return Phase.WAITING
        if self.game.ending:
            return Phase.OVER
        if self._is_paused:
            return Phase.PAUSED
        return Phase.PLAYING

    @property
    def has_moves(self) -> bool:
        """The player has moved in the game on the board. Until then, the game is nobody's."""
        return self.game is not None and self._record.counts

    @property
    def owner(self) -> Person | None:
        """The owner is a person with a key who has played this game. Nobody else may play on."""
        player = self._record.participants.player
        if self.has_moves and player.has_key:
            return player
        return None

    @property
    def deadline(self) -> int | None:
        """Call `advance` at this time, which is the room's."""
        if self.game is None or self._is_paused:
            return None
        due = self.game.deadline
        if due is None:
            return None
        if self._record.journal:
            due = min(due, self._record.checkpoint_due)
        return self._time_zero + due

    # What clients are told

    @property
    def status(self) -> m.Status:
        """The status is the last one that `changes` reported."""
        return self._messages.status

    def board(self, shown: "Playfield | None" = None) -> list[m.EngineMessage]:
        """Return the diff for a client whose board is empty, or has the cells of `shown`."""
        before = shown._messages.cells if shown else {}
        after = self._messages.cells
        if before == after:
            return []
        return [diff_between(before, after)]

    def state(self) -> list[m.EngineMessage]:
        """Return all but the cells, for a client that has just joined. STATUS is last."""
        return self._messages.state()

    def changes(self, stage: Stage) -> list[m.EngineMessage]:
        """Return the messages for all that has changed since the last call."""
        if not self._may_have_changed and stage == self.stage:
            return []
        self._may_have_changed = False
        self.stage = stage
        return self._messages.changes(self.game, self.number, stage, self._opening)

    def piece_changes(self) -> list[m.EngineMessage]:
        """Return the same as `changes`, after a move that did no more than move the piece."""
        assert self.game
        self._may_have_changed = False
        return self._messages.piece_changes(self.game)

    # Starting and ending games

    def show_opening(self, seed: int | None, *, has_chooser: bool = False) -> None:
        """Show the opening of the game that will start with this seed. None takes it away."""
        self._opening = None
        if seed is not None:
            self._opening = Opening.of(self._settings, seed, has_chooser=has_chooser)
        self._may_have_changed = True

    def start(self, now: int, seed: int, player: Person) -> Game:
        """Start a new game on the empty board."""
        if not self._reuses_number:
            self.number += 1
        self._reuses_number = False
        self._opening = None
        self.game = Game(self._settings, seed, self._match)
        self._record = GameRecord(Participants(player), seed, self._open_journal)
        self._may_have_changed = True
        self._is_paused = False
        self._time_zero = now
        return self.game

    def restore(self, restored: RestoredGame) -> None:
        """Put a game from an earlier run on the empty board, with its clock stopped."""
        self.number += 1
        self._reuses_number = False
        self.game = restored.game
        self._record = GameRecord.of_restored(restored)
        self._may_have_changed = True
        self._is_paused = True
        self._record.checkpoint(restored.game)

    def record_from_start(self, journal: Journal | None) -> None:
        """Make the game that has just started count, whether its player moves or not."""
        self._record.counts = True
        self._record.journal = journal

    def give_if_played_on(self, player: Person) -> None:
        """Name the player of a game that was taken over from a replay, and so started with none."""
        if self.game and self.game.is_played_on:
            self._record.note_player(player, bot=None)

    def discard_if_unplayed(self) -> None:
        """Take a game that nobody has moved in off the board, as if it had never started."""
        if self.game and not self.game.ending and not self.has_moves:
            self.game = None
            self._may_have_changed = True
            self._reuses_number = True

    def reset(self, now: int, *, is_given_up: bool = False) -> None:
        """End the game if it is running, and empty the board."""
        self._record.is_given_up = is_given_up
        self.advance(now, Action.QUIT)
        self.game = None
        self.rank = None
        self._may_have_changed = True

    # The game's clock

    def pause(self, now: int) -> None:
        """Stop the game's clock, if it is running."""
        if self.game and not self._is_paused:
            self.advance(now)
            self._is_paused = True
            self._record.checkpoint(self.game)

    def resume(self, now: int) -> None:
        """Start the game's clock again, if it is stopped."""
        if self.game and self._is_paused:
            self._is_paused = False
            self._time_zero = now - self.game.now

    def advance(self, now: int, action: Input | None = None) -> None:
        """Let all that is due by `now` happen in the game, and then the action."""
        game = self.game
        if game is None or game.ending:
            return
        self._may_have_changed = True
        record = self._record

        game_time = game.now if self._is_paused else now - self._time_zero
        piece_number = game.piece_number
        picked_pieces = 0 if game.pick is None else 1
        game.advance(game_time, action)

        # A piece is the work of whoever picked it. If nobody did, it is of whoever could have.
        new_pieces = game.piece_number - piece_number
        if action in m.PICKS or new_pieces > picked_pieces:
            record.credit_chooser()
        if action:
            record.note(game, action)
        if game.ending:
            self._log_ending(game)
            record.close()
        elif self._is_paused or game.now >= record.checkpoint_due:
            record.checkpoint(game)

    def _log_ending(self, game: Game) -> None:
        log.info(
            "%s: game over (%s): %s scored %d, lines %d, level %d, pieces %d",
            self._room_name,
            game.ending,
            self._record.participants.player.label,
            game.score,
            game.lines,
            game.level,
            game.pieces,
        )

    # The player and the chooser

    def move(self, now: int, command: m.Command, player: Person, bot: str | None) -> bool:
        """Carry out a move, unless the game is stopped or the move names an earlier piece.

        Return whether it was carried out, and has done no more than move the falling piece.
        """
        game = self.game
        if game is None or game.ending or self._is_paused:
            return False
        if command.n not in (None, game.piece_number):
            return False
        before = (game.pieces, game.score, game.may_hold)
        self._record.note_player(player, bot)
        action = _ACTIONS[command.word]
        if command.repeat:
            self.advance(now, RepeatedMove(action, repeat=min(command.repeat, 2)))
        else:
            self.advance(now, action)
        return not game.ending and (game.pieces, game.score, game.may_hold) == before

    def undo(self, now: int) -> None:
        """Take back a piece, if the game is practice and is running."""
        if self.game and self.game.is_practice and not self._is_paused:
            self.advance(now, Action.UNDO)

    def pick(self, now: int, command: m.Command) -> None:
        """Carry out a pick, unless one has been made or this one names an earlier offer."""
        game = self.game
        if game and game.pick is None and command.offer in (None, game.piece_number):
            self._record.has_picks = True
            self.advance(now, _ACTIONS[command.word])

    def add_chooser(self, now: int, chooser: Person, bot: str | None) -> None:
        """Make the game wait for this chooser's picks."""
        if not self.game:
            return
        self._record.note_chooser(chooser, bot)
        if not self.game.chooser_active:  # A restored game is still waiting for its chooser.
            self.advance(now, Action.CHOOSER_IN)

    def remove_chooser(self, now: int) -> None:
        """Go back to random pieces."""
        if self.game and self.game.chooser_active:
            self._record.note_chooser_gone()
            self.advance(now, Action.CHOOSER_OUT)

    def forget_idle_choosers(self) -> None:
        """If nobody has picked, every piece was random: file the game as having no chooser."""
        self._record.forget_idle_choosers()
