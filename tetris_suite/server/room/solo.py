"""A room with one board runs the quiz's own game, again and again.

A game starts as soon as it has a player, and stands still for as long as anything pauses it.

A game outlives its player's connection, so the hard question is what the next player gets. The
player who left gets the game back, paused. A stranger gets a new game if the old one has an owner,
which is a person with a key. If it has none, the stranger plays on: a quiz-protocol client cannot
prove who it is, and has to be able to come back too.
"""

from collections.abc import Collection, Iterator

from tetris_suite.core.game.game import Action
from tetris_suite.core.game.journals import RestoredGame
from tetris_suite.core.game.person import Person
from tetris_suite.core.game.stage import Stage, earliest, next_tick, seconds_until
from tetris_suite.core.protocol import messages as m
from tetris_suite.core.protocol.enums import ErrorCode, Pause, Phase, Role, Wait, Word
from tetris_suite.server.room.member import Member
from tetris_suite.server.room.room import Room
from tetris_suite.server.room.saved import SavedMember, SavedRoom
from tetris_suite.server.room.seating import RECONNECT_TIME, KeptSeat

_BOARD = 1
_PLAYING = Stage(Phase.PLAYING)
_DAMAGED = m.Error(
    ErrorCode.DAMAGED, "The saved game was damaged. It is back as it stood before the damage."
)


class SoloContest:
    """A solo contest runs the games of one board. `Contest` explains the public methods."""

    def __init__(self, room: Room) -> None:
        self._room = room
        self._seating = room.seating
        self._pauses = room.pauses
        self._playfield = room.playfields[_BOARD]
        self._starts_at: int | None = None
        """The end of the countdown, while there is one."""
        self._seed = 0
        """The game that the countdown leads to has this seed."""
        self._next_tick: int | None = None
        """When the countdown next shows another number."""

    @property
    def deadline(self) -> int | None:
        due = self._playfield.deadline
        if self._seating.kept or self._next_tick is not None:
            return earliest(due, self._seat_kept_until, self._next_tick)
        return due

    @property
    def phase(self) -> Phase:
        return self._playfield.phase

    @property
    def has_game(self) -> bool:
        return self._playfield.has_moves

    @property
    def players(self) -> dict[int, Member]:
        return self._seating.players

    @property
    def saved_match(self) -> None:
        return None

    def admits_newcomer(self, board: int) -> bool:
        return True

    def accepts(self, member: Member, word: Word) -> bool:
        return True

    def member_seated(self, member: Member, *, is_returning: bool) -> None:
        if member.role is Role.PLAYER and not self._is_seat_kept:
            self._hand_over_game(member.person, is_returning=is_returning)
        self._start_if_ready()

    def player_left(self, player: Member, *, was_silent: bool, is_moving: bool) -> None:
        self._cancel_countdown()
        playfield = self._playfield
        if was_silent and not self._is_seat_kept:
            playfield.discard_if_unplayed()

        is_unfinished = playfield.phase in (Phase.PLAYING, Phase.PAUSED)
        may_return = (
            player.keeps_alive or player.reserves or player.person.is_proved_to_be(playfield.owner)
        )
        if is_unfinished and may_return:
            until = self._room.now + RECONNECT_TIME
            self._seating.kept[_BOARD] = KeptSeat(player, is_reserved=player.reserves, until=until)

    def quit(self, board: int) -> None:
        self._playfield.advance(self._room.now, Action.QUIT)

    def restart(self, member: Member) -> None:
        self._playfield.reset(self._room.now, is_given_up=True)
        self._cancel_countdown()  # The player may not like the pieces that it shows.
        self._start_if_ready()

    def hide_names(self, person_ids: Collection[str]) -> None:
        """Do nothing, as a solo room names only those who have a seat, or one reserved."""

    def piece_moved(self) -> None:
        """Do nothing, as `deadline` asks the board every time."""

    def update(self) -> None:
        now = self._room.now
        kept_until = self._seat_kept_until
        if kept_until is not None and kept_until <= now:
            self._room.stop_keeping(_BOARD)
        if self._next_tick is not None and self._next_tick <= now:
            self._start_if_ready()

        pause = self._pauses.reason
        if pause:
            self._playfield.pause(now)
        else:
            self._playfield.resume(now)
            if not self._seating.chooser(_BOARD):  # A restored game's has not come back.
                self._playfield.remove_chooser(now)

        stage = self._stage(pause)
        has_changed = self._room.audience.send_changes(_BOARD, stage, now)
        if stage.phase is Phase.OVER:
            self._after_game_over(has_just_ended=has_changed)

    def restore(self, saved: SavedRoom, game: RestoredGame | None, ids: Iterator[int]) -> None:
        if game is None:
            return
        now = self._room.now
        self._pauses.reset()
        self._playfield.restore(game)
        if game.was_damaged:
            self._room.notice_for_player = _DAMAGED

        players = [seat.holder for seat in saved.seats if seat.role is Role.PLAYER]
        if players:
            self._pauses.player_went_away(_BOARD, Pause.NO_PLAYER)
            player = players[0].as_member(next(ids))
        elif owner := self._playfield.owner:
            # The engine was started to continue this game, so no connection has been lost.
            self._pauses.pause_for_player(_BOARD, now)
            player = SavedMember(owner, reserves=True).as_member(next(ids))
        else:
            self._pauses.player_went_away(_BOARD, Pause.NO_PLAYER)
            return
        until = now + RECONNECT_TIME
        self._seating.kept[_BOARD] = KeptSeat(player, is_reserved=player.reserves, until=until)

    def close(self) -> None:
        self._playfield.reset(self._room.now)

    @property
    def _is_seat_kept(self) -> bool:
        return _BOARD in self._seating.kept

    @property
    def _seat_kept_until(self) -> int | None:
        kept = self._seating.kept.get(_BOARD)
        return kept.until if kept else None

    def _hand_over_game(self, person: Person, *, is_returning: bool) -> None:
        """Settle which game the new holder of the player's seat plays."""
        playfield = self._playfield
        now = self._room.now
        if playfield.phase is Phase.OVER:
            if not is_returning:  # A player who comes back is still shown their result.
                playfield.reset(now)
        elif is_returning or person.is_proved_to_be(playfield.owner):
            if _BOARD in self._pauses.away:
                self._pauses.player_returned(_BOARD, now)
        elif playfield.owner:
            playfield.reset(now)  # This stores the owner's game, and the stranger gets a new one.
        else:
            playfield.discard_if_unplayed()
            playfield.give_if_played_on(person)
            self._pauses.forget_player(_BOARD)
            self._pauses.lift(Pause.SPECTATOR)

    def _start_if_ready(self) -> None:
        """Begin the countdown or go on with it, if all are here. At its end, start the game."""
        config = self._room.config
        now = self._room.now
        player = self._seating.player(_BOARD)
        chooser = self._seating.chooser(_BOARD)
        lacks_chooser = config.needs_chooser and not chooser
        if self._playfield.game or not (player and player.is_ready) or lacks_chooser:
            self._cancel_countdown()
            return

        if self._starts_at is None:
            self._starts_at = now + config.match.countdown_time
            self._seed = config.new_seed()
        if now < self._starts_at:
            has_chooser = chooser is not None and chooser.is_choosing
            self._playfield.show_opening(self._seed, has_chooser=has_chooser)
            self._next_tick = next_tick(self._starts_at, now)
            return

        self._cancel_countdown()
        self._pauses.reset()
        self._playfield.start(now, self._seed, player.person)
        if chooser and chooser.is_choosing:
            self._playfield.add_chooser(now, chooser.person, chooser.bot)

    def _cancel_countdown(self) -> None:
        self._starts_at = None
        self._next_tick = None
        self._playfield.show_opening(seed=None)

    def _stage(self, pause: Pause | None) -> Stage:
        game = self._playfield.game
        if game is None:
            if seconds := seconds_until(self._starts_at, self._room.now):
                return Stage(Phase.WAITING, wait=Wait.COUNTDOWN, countdown=seconds)
            player = self._seating.player(_BOARD)
            if player and not player.is_ready:
                return Stage(Phase.WAITING, wait=Wait.KEY)
            return Stage(Phase.WAITING)
        if game.ending:
            return Stage(Phase.OVER, reason=game.ending)
        if pause:
            return Stage(Phase.PAUSED, reason=pause)
        return _PLAYING

    def _after_game_over(self, *, has_just_ended: bool) -> None:
        player = self._seating.player(_BOARD)
        if has_just_ended and player and not player.extended:
            self._room.disconnect_quiz_clients()
        if self._seating.is_abandoned:
            # Nobody can come back for this board, so the next client need not see it.
            self._playfield.reset(self._room.now)
            self.update()
