"""A board with its seats and spectators. It has no clock and no socket: `now` is an argument."""

import logging
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from tetris_suite.game.game import Action
from tetris_suite.protocol import messages as m
from tetris_suite.protocol.dialect import Dialect
from tetris_suite.protocol.diffs import MARKER
from tetris_suite.protocol.enums import SEATS, Pause, Phase, Role
from tetris_suite.room.broadcast import Broadcast
from tetris_suite.room.game_messages import welcome
from tetris_suite.room.member import Member, RefusalError
from tetris_suite.room.playfield import OpenJournal, Playfield
from tetris_suite.room.seating import DECISION_TIME, HOLD_TIME, Seating
from tetris_suite.rules.settings import SECOND, Settings

log = logging.getLogger(__name__)

_SPECTATOR_COUNT_DELAY = 100_000


class RoomConfig(NamedTuple):
    """What all the rooms of one engine have in common."""

    settings: Settings
    new_seed: Callable[[], int]
    new_token: Callable[[], str]
    engine_id: str
    players: int = 1
    dialect: Dialect = Dialect()


class Room:
    """Call `advance` before any other method, so that what is due comes before any input."""

    def __init__(self, name: str, config: RoomConfig, open_journal: OpenJournal | None) -> None:
        self.name = name
        self.seating = Seating()
        self.broadcast = Broadcast(config.dialect)
        self.playfield = Playfield(name, config.settings, open_journal)
        self._config = config
        self._now = 0
        self._seats_sent = m.Seats()
        self._seats_due: int | None = None

    @property
    def deadline(self) -> int | None:
        seating = self.seating
        times = self.playfield.deadline, seating.next_decision, seating.held_until, self._seats_due
        return min((time for time in times if time is not None), default=None)

    def info(self) -> m.RoomInfo:
        seats, status = self.seating.summary(), self.playfield.status
        return m.RoomInfo(
            *(self.name, seats.player, seats.chooser, seats.spectators, self.playfield.phase),
            *(status.score or 0, status.rows or 0, status.level or 1),
        )

    def advance(self, now: int) -> None:
        while (due := self.deadline) is not None and due <= now:
            self._now = max(self._now, due)
            if due == self.playfield.deadline:
                self.playfield.advance(due)
            elif due == self.seating.next_decision:
                self._seat_by_arrival(next(iter(self.seating.undecided)))
            elif due == self.seating.held_until:
                self._end_hold()
            else:
                self._send_seats()
            self._publish()
        self._now = max(self._now, now)

    def arrive(self, member: Member) -> None:
        """A new connection, which has yet to show which protocol it speaks."""
        self.seating.undecided[member] = self._now + DECISION_TIME
        marker = MARKER + self._config.dialect.line_ending
        self.broadcast.add(member, self.playfield.board(), marker)

    def greet(self, member: Member, role: Role | None) -> None:
        """A quiz-protocol client's greeting, in the engine's dialect."""
        if role and role != member.role:
            holder = self.seating.holders.get(role)
            self._unseat(member)
            is_taken = (holder and holder.has_claimed) or self.seating.is_reserved(role)
            self._seat(member, Role.SPECTATOR if is_taken else role)
        elif member.role is None:
            self._seat_by_arrival(member)
        if role and role == member.role:
            self._claim(member, role)

    def join(self, member: Member, hello: m.Hello) -> None:
        """Seat a client that has sent HELLO, and is in no room."""
        role = hello.role
        returning = self.seating.owns(role, hello.token)
        holder = self.seating.holders.get(role)
        if self.seating.is_reserved(role) and not returning:
            seconds = ((self.seating.held_until or 0) - self._now) // SECOND + 1
            why = f"{self.seating.reserved_for} lost the connection, and has {seconds} s to return"
            raise RefusalError("seat-taken", f"The player's seat is reserved: {why}.")
        if holder and holder.has_claimed:
            if not returning:
                raise RefusalError("seat-taken", f"The {role}'s seat is taken.")
            self._disconnect(holder)
        token = hello.token if returning and hello.token else self._config.new_token()
        if role in SEATS:
            self.seating.tokens[role] = token
        member.extended = True
        member.name = (hello.name or "").strip() or "guest"
        member.bot = hello.bot
        member.keeps_alive = bool(hello.keepalive)
        member.reserves = bool(hello.reserve)
        member.is_choosing = role is Role.CHOOSER
        self._seat(member, role, token, returning)
        member.has_claimed = True

    def command(self, member: Member, command: m.Command) -> None:
        if member.role is None:
            self._seat_by_arrival(member)
        word, role = command.word, member.role
        if role is None:
            return
        if word not in m.WORDS_OF_ROLE[role] and not self._is_rematch(word):
            if member.extended:
                error = m.Error("wrong-seat", f"A {role} may not send {word}.")
                self.broadcast.reply(member, [error])
            return
        self._claim(member, role)
        if role is Role.CHOOSER and not member.is_choosing:
            self._activate_quiz_chooser(member)
        self._run(member, role, command)
        self._publish()

    def leave(self, member: Member) -> None:
        if member in self.seating:
            had_seat = member.role is not None
            self.broadcast.remove(member)
            self._unseat(member)
            self._publish()
            if had_seat:
                self._seats_changed()

    def stall(self, member: Member) -> None:
        """It asked for a pause if it ever fell silent, and it has."""
        if member.role is Role.PLAYER:
            self.playfield.pause(self._now, Pause.STALLED)
            self._publish()

    def announce_rank(self, game_number: int, rank: m.Rank) -> None:
        if self.playfield.set_rank(game_number, rank):
            self.broadcast.send([rank])

    def close(self) -> None:
        """End a running game, so that it is stored. The room is not used again."""
        self.playfield.reset(self._now)

    def _is_rematch(self, word: str) -> bool:
        """A bot never asks for a new game, so once it has lost anyone may."""
        is_over = self.playfield.phase is Phase.OVER
        return word == "RESTART" and is_over and bool(self.seating.player_bot)

    def _run(self, member: Member, role: Role, command: m.Command) -> None:
        playfield, word = self.playfield, command.word
        if word in m.MOVES:
            if not member.extended and playfield.reason == Pause.CHOOSER:
                playfield.resume_for_player(self._now)  # The quiz protocol has no RESUME.
            playfield.move(self._now, command, member.name, member.bot)
        elif word in m.PICKS:
            playfield.pick(self._now, command)
        elif word == "PAUSE":
            playfield.pause(self._now, Pause(role))
        elif word == "RESUME" and role is Role.PLAYER:
            playfield.resume_for_player(self._now)
        elif word == "RESUME":
            playfield.resume(self._now, Pause.CHOOSER)
        elif word == "RESTART":
            playfield.reset(self._now)
            self._start_if_ready()
        elif word == "BYE":
            self.seating.tokens.pop(role, None)
            if role is Role.PLAYER:
                playfield.advance(self._now, Action.QUIT)
                self._publish()
            self._disconnect(member)
            self._seats_changed()

    def _claim(self, member: Member, role: Role) -> None:
        """A quiz-protocol client has used its seat, which cancels the last holder's token."""
        if not member.has_claimed:
            member.has_claimed = True
            self.seating.tokens.pop(role, None)
            if role is Role.PLAYER and self.seating.held_until:
                self._end_hold()

    def _end_hold(self) -> None:
        self.seating.held_until = self.seating.reserved_for = None
        if Role.PLAYER in self.seating.holders:
            self._hand_over_game(returning=False)
            self._start_if_ready()
            self._publish()

    def _seat_by_arrival(self, member: Member) -> None:
        self._seat(member, self.seating.role_by_arrival(member))

    def _seat(self, member: Member, role: Role, token: str = "", returning: bool = False) -> None:
        displaced = self.seating.holders.get(role)
        if displaced:
            self.seating.unseat(displaced)
        self.seating.seat(member, role)
        log.info("%s: %s joined as %s from %s", self.name, member.name, role, member.address)
        if role is Role.PLAYER and (member.extended or not self.seating.held_until):
            self.seating.held_until = self.seating.reserved_for = None
            self._hand_over_game(returning)
        self._start_if_ready()
        if member.is_choosing:
            self.playfield.add_chooser(self._now, member.name, member.bot)
        self._publish()
        self._seats_changed()
        self._send_state(member, role, token)
        if displaced:
            self._seat_by_arrival(displaced)

    def _send_state(self, member: Member, role: Role, token: str) -> None:
        config, playfield = self._config, self.playfield
        first = welcome(config.settings, role)
        first = replace(first, room=self.name, token=token, engine=config.engine_id)
        playfield.advance(self._now)  # So that STATUS has the present game time.
        state = playfield.state(self.seating.summary())
        if member.extended:
            fresh_line = b"" if config.dialect.line_ending else b"\n"
            self.broadcast.add(member, [first, *playfield.board(), *state], fresh_line)
        elif member in self.seating:
            self.broadcast.add(member, [first, *state])

    def _hand_over_game(self, returning: bool) -> None:
        playfield = self.playfield
        if playfield.phase is Phase.OVER:
            if not returning:
                playfield.reset(self._now)
            return
        if returning:
            playfield.pause(self._now, Pause.RECONNECTED)
            playfield.resume(self._now, Pause.NO_PLAYER)
        else:
            playfield.discard_if_unplayed()
            playfield.resume(self._now, *(set(Pause) - {Pause.CHOOSER}))

    def _start_if_ready(self) -> None:
        holders, needed = self.seating.holders, SEATS[: self._config.players]
        if self.playfield.phase is not Phase.WAITING or not holders.keys() >= set(needed):
            return
        self.playfield.start(self._now, self._config.new_seed(), holders[Role.PLAYER].name)
        if (chooser := holders.get(Role.CHOOSER)) and chooser.is_choosing:
            self.playfield.add_chooser(self._now, chooser.name, chooser.bot)

    def _activate_quiz_chooser(self, chooser: Member) -> None:
        chooser.is_choosing = True
        self.playfield.add_chooser(self._now, chooser.name, chooser.bot)
        if "offer" not in self._config.dialect.lines:
            log.info(
                "%s: a quiz-protocol chooser is picking without seeing the offers; "
                "start the engine with --dialect text to send them",
                self.name,
            )

    def _unseat(self, member: Member) -> None:
        was_silent = not member.has_claimed
        role = self.seating.unseat(member)
        if role:
            log.info("%s: %s (%s) left", self.name, member.name, role)
        if role is Role.PLAYER:
            self.playfield.pause(self._now, Pause.NO_PLAYER)
            if was_silent and not self.seating.held_until:
                self.playfield.discard_if_unplayed()
            if (member.keeps_alive or member.reserves) and self.playfield.phase is Phase.PAUSED:
                self.seating.held_until = self._now + HOLD_TIME
                self.seating.reserved_for = member.name if member.reserves else None
        elif role is Role.CHOOSER:
            self.playfield.remove_chooser(self._now)

    def _disconnect(self, member: Member) -> None:
        self.broadcast.remove(member)
        self._unseat(member)
        member.peer.close()

    def _seats_changed(self) -> None:
        """A change of player or chooser is sent at once. Spectator counts are batched."""
        seats = self.seating.summary()
        if replace(seats, spectators=self._seats_sent.spectators) != self._seats_sent:
            self._send_seats()
        elif self._seats_due is None:
            self._seats_due = self._now + _SPECTATOR_COUNT_DELAY

    def _send_seats(self) -> None:
        self._seats_sent, self._seats_due = self.seating.summary(), None
        self.broadcast.send([self._seats_sent])

    def _publish(self) -> None:
        if changes := self.playfield.changes():
            self.broadcast.send(changes)
        if self.playfield.phase is not Phase.OVER:
            return
        player = self.seating.holders.get(Role.PLAYER)
        # The end of the stream is the quiz protocol's only sign of game over.
        if changes and player and not player.extended:
            for member in self.seating.members:
                if member.role and not member.extended:
                    self._disconnect(member)
            self._seats_changed()
        if self.seating.is_empty and Role.PLAYER not in self.seating.tokens:
            # Nobody can come back for this board, so the next client need not see it.
            self.playfield.reset(self._now)
            self._publish()
