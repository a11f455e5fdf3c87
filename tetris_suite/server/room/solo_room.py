"""A room with one board: the quiz's own game."""

from collections.abc import Collection

from tetris_suite.core.game.game import Action
from tetris_suite.core.game.journals import OpenJournal
from tetris_suite.core.game.person import Person
from tetris_suite.core.game.stage import Stage, earliest, next_tick, seconds_until
from tetris_suite.core.protocol import messages as m
from tetris_suite.core.protocol.enums import SEATS, Pause, Phase, Role, Wait
from tetris_suite.core.rules.settings import SECOND
from tetris_suite.server.room.config import RoomConfig
from tetris_suite.server.room.member import Member
from tetris_suite.server.room.room import Room
from tetris_suite.server.room.seating import HOLD_TIME, Seat, why_reserved

_PLAYER = Seat(Role.PLAYER)


class SoloRoom(Room):
    def __init__(self, name: str, config: RoomConfig, open_journal: OpenJournal | None) -> None:
        super().__init__(name, config, open_journal)
        self.playfield = self.playfields[1]
        self._rank: m.Rank | None = None
        self._held_until: int | None = None
        """Until then, a silent connection in the player's seat may be the player on a bad link."""
        self._reserved_for: Member | None = None
        """While the game is held, only this player's token or key gets the seat."""
        self._starts_at: int | None = None
        self._tick_at: int | None = None

    @property
    def expects_return(self) -> bool:
        return self._reserved_for is not None

    def stall(self, member: Member) -> None:
        if member.role is Role.PLAYER:
            self.playfield.pause(self._now, Pause.STALLED)
            self._publish()

    def announce_rank(self, game_number: int, rank: m.Rank) -> None:
        if game_number == self.playfield.number and self.playfield.phase is Phase.OVER:
            self._rank = rank
            self.broadcasts[1].send([rank])

    def hide_names(self, person_ids: Collection[str]) -> None:
        """A solo room names only those who have a seat, or one kept."""

    def close(self) -> None:
        self._reset()

    @property
    def _game_deadline(self) -> int | None:
        return earliest(self.playfield.deadline, self._held_until, self._tick_at)

    @property
    def _arrival_order(self) -> list[Seat]:
        return [Seat(role) for role in SEATS]

    @property
    def _bots_have_ended(self) -> bool:
        player = self.seating.player(1)
        return self.playfield.phase is Phase.OVER and bool(player and player.bot)

    def _pause_for_spectator(self) -> bool:
        return self.playfield.pause(self._now, Pause.SPECTATOR)

    def _end_spectator_pause(self) -> None:
        self.playfield.resume(self._now, Pause.SPECTATOR)

    def _advance_game(self, due: int) -> None:
        if due == self.playfield.deadline:
            self.playfield.advance(due)
        elif due == self._held_until:
            self._end_hold()
        else:
            self._start_if_ready()

    def _state(self, board: int) -> list[m.EngineMessage]:
        return [*super()._state(board), *([self._rank] if self._rank else [])]

    def _why_kept(self, seat: Seat, person: Person | None) -> str | None:
        if seat != _PLAYER or self._reserved_for is None:
            return None
        if person and person.is_proved_to_be(self._reserved_for.person):
            return None
        seconds = ((self._held_until or 0) - self._now) // SECOND + 1
        return why_reserved(self._reserved_for.label, seconds)

    @property
    def _lost_players(self) -> dict[int, Member]:
        return {} if self._reserved_for is None else {1: self._reserved_for}

    def _free_kept_seat(self, board: int) -> None:
        self.playfield.advance(self._now, Action.QUIT)
        self._end_hold()

    def _on_seated(self, member: Member, returning: bool) -> None:
        if member.role is Role.PLAYER and (member.extended or not self._held_until):
            self._held_until = self._reserved_for = None
            self._hand_over_game(member.person, returning)
        self._start_if_ready()

    def _on_player_gone(self, member: Member, was_silent: bool, is_moving: bool) -> None:
        self._starts_at = self._tick_at = None
        self.playfield.pause(self._now, Pause.NO_PLAYER)
        if was_silent and not self._held_until:
            self.playfield.discard_if_unplayed()
        may_return = member.keeps_alive or member.reserves
        may_return = may_return or member.person.is_proved_to_be(self.playfield.owner)
        if may_return and self.playfield.phase is Phase.PAUSED:
            self._held_until = self._now + HOLD_TIME
            self._reserved_for = member if member.reserves else None

    def _run(self, member: Member, command: m.Command) -> None:
        playfield, word = self.playfield, command.word
        if word in m.MOVES:
            if not member.extended and playfield.reason == Pause.CHOOSER:
                playfield.resume_for_player(self._now)  # The quiz protocol has no RESUME.
            playfield.move(self._now, command, member.person, member.bot)
        elif word == "PAUSE":
            playfield.pause(self._now, Pause(str(member.role)))
        elif word == "RESUME" and member.role is Role.PLAYER:
            playfield.resume_for_player(self._now)
        elif word == "RESUME":
            playfield.resume(self._now, Pause.CHOOSER, Pause.SPECTATOR)
        elif word == "RESTART":
            self._reset()
            self._start_if_ready()

    def _quit(self, player: Member) -> None:
        self.playfield.advance(self._now, Action.QUIT)

    def _claim(self, member: Member, seat: Seat) -> None:
        ends_hold = not member.has_claimed and seat == _PLAYER and self._held_until
        super()._claim(member, seat)
        if ends_hold:
            self._end_hold()

    def _end_hold(self) -> None:
        self._held_until = self._reserved_for = None
        if player := self.seating.player(1):
            self._hand_over_game(player.person, returning=False)
            self._start_if_ready()
            self._publish()

    def _hand_over_game(self, person: Person, returning: bool) -> None:
        """Settle what the new holder of the player's seat plays. `returning`: it had the token."""
        playfield = self.playfield
        if playfield.phase is Phase.OVER:
            if not returning:
                self._reset()
            return
        if returning or person.is_proved_to_be(playfield.owner):
            playfield.pause(self._now, Pause.RECONNECTED)
            playfield.resume(self._now, Pause.NO_PLAYER)
        elif playfield.owner:
            self._reset()  # This stores the owner's game, and the stranger gets a new one.
        else:
            playfield.discard_if_unplayed()
            playfield.resume(self._now, *(set(Pause) - {Pause.CHOOSER}))

    def _start_if_ready(self) -> None:
        player, chooser = self.seating.player(1), self.seating.chooser(1)
        if self.playfield.game or not player or (self._config.players == 2 and not chooser):
            self._starts_at = self._tick_at = None
            return
        if self._starts_at is None:
            self._starts_at = self._now + self._config.match.countdown_time
        if self._now < self._starts_at:
            self._tick_at = next_tick(self._starts_at, self._now)
            return
        self._starts_at = self._tick_at = None
        self.playfield.start(self._now, self._config.new_seed(), player.person)
        if chooser and chooser.is_choosing:
            self.playfield.add_chooser(self._now, chooser.person, chooser.bot)

    def _reset(self) -> None:
        self.playfield.reset(self._now)
        self._rank = None

    def _publish(self) -> None:
        stage = Stage(self.playfield.phase, self.playfield.reason)
        if seconds := seconds_until(self._starts_at, self._now):
            stage = stage._replace(wait=Wait.COUNTDOWN, countdown=seconds)
        if changes := self.playfield.changes(stage):
            self.broadcasts[1].send(changes)
        if stage.phase is not Phase.OVER:
            return
        player = self.seating.player(1)
        if changes and player and not player.extended:
            self._disconnect_quiz_clients()
        if self.seating.is_empty and _PLAYER not in self.seating.tokens:
            # Nobody can come back for this board, so the next client need not see it.
            self._reset()
            self._publish()
