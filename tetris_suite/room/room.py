"""One game with its seats and spectators. It knows no clock and no socket: `now` is an argument."""

import logging
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from tetris_suite.game.game import Action
from tetris_suite.protocol import messages as m
from tetris_suite.protocol.dialect import Dialect
from tetris_suite.protocol.diffs import MARKER
from tetris_suite.room.announcer import Announcer
from tetris_suite.room.broadcast import Broadcast
from tetris_suite.room.game_messages import welcome
from tetris_suite.room.member import Member, RefusalError
from tetris_suite.room.playfield import OpenJournal, Participants, Playfield
from tetris_suite.room.seating import DECISION_TIME, HOLD_TIME, Seating
from tetris_suite.rules.settings import Settings

log = logging.getLogger(__name__)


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

    def __init__(
        self, name: str, config: RoomConfig, open_journal: OpenJournal | None = None
    ) -> None:
        self.name = name
        self.seating = Seating()
        self.broadcast = Broadcast(config.dialect)
        self.playfield = Playfield(config.settings, config.new_seed, open_journal)
        self._config = config
        self._announcer = Announcer(
            name, config.settings, self.playfield, self.seating, self.broadcast
        )
        self._now = 0

    @property
    def deadline(self) -> int | None:
        seating, headcount_at = self.seating, self._announcer.headcount_at
        times = (self.playfield.deadline, seating.next_decision, seating.held_until, headcount_at)
        return min((time for time in times if time is not None), default=None)

    def info(self) -> m.RoomInfo:
        return self._announcer.info()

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
                self._announcer.tell_seats()
            self._publish()
        self._now = max(self._now, now)

    def arrive(self, member: Member) -> None:
        """A new connection, which has yet to show which layer it speaks."""
        self.seating.undecided[member] = self._now + DECISION_TIME
        self.broadcast.add(
            member, self._announcer.board(), MARKER + self._config.dialect.line_ending
        )

    def greet(self, member: Member, role: str | None) -> None:
        """A classic client's greeting, in the engine's dialect."""
        holder = self.seating.holders.get(role or "")
        if role is None or role == member.role:
            if member.role is None:
                self._seat_by_arrival(member)
        else:
            self._unseat(member)
            self._seat(member, m.SPECTATOR if holder and holder.has_spoken else role)
        if role and role == member.role:
            self._claim(member, role)

    def join(self, member: Member, hello: m.Hello) -> None:
        """Seat a client that has said HELLO, and is in no room."""
        role = hello.role
        returning = self.seating.owns(role, hello.token)
        holder = self.seating.holders.get(role)
        if holder and holder.has_spoken:
            if not returning:
                raise RefusalError("seat-taken", f"The {role}'s seat is taken.")
            self._dismiss(holder)
        token = hello.token if returning and hello.token else self._config.new_token()
        if role in m.SEATS:
            self.seating.tokens[role] = token
        member.extended = True
        member.name = (hello.name or "").strip() or "guest"
        member.bot = hello.bot
        member.keeps_alive = bool(hello.keepalive)
        member.is_choosing = role == m.CHOOSER
        self._seat(member, role, token, returning)
        member.has_spoken = True

    def command(self, member: Member, command: m.Command) -> None:
        if member.role is None:
            self._seat_by_arrival(member)
        word, role = command.word, member.role
        if role is None:
            return
        if word not in m.WORDS_OF_ROLE[role] and not self._is_rematch(word):
            if member.extended:
                error = m.Error("wrong-seat", f"A {role} may not send {word}.")
                self.broadcast.answer(member, [error])
            return
        self._claim(member, role)
        if role == m.CHOOSER and not member.is_choosing:
            member.is_choosing = True
            self._activate_blind_chooser()
        self._obey(member, role, command)
        self._publish()

    def leave(self, member: Member) -> None:
        if member in self.seating:
            had_seat = member.role is not None
            self.broadcast.remove(member)
            self._unseat(member)
            self._publish()
            if had_seat:
                self._announcer.tell_seats_soon(self._now)

    def announce_rank(self, game_number: int, rank: m.Rank) -> None:
        self._announcer.tell_rank(game_number, rank)

    def close(self) -> None:
        """Put a running game on record. The room is not used again."""
        self.playfield.advance(self._now, Action.QUIT)

    def _is_rematch(self, word: str) -> bool:
        """A bot that has lost asks for no new game, so its opponent or its audience may."""
        return word == "RESTART" and self.playfield.is_over and bool(self.seating.player_bot)

    def _obey(self, member: Member, role: str, command: m.Command) -> None:
        playfield, game, word = self.playfield, self.playfield.game, command.word
        if word in m.MOVES:
            if game and playfield.phase[0] == "playing" and command.n in (None, game.piece_number):
                playfield.advance(self._now, Action(word))
        elif word in m.PICKS:
            if game and game.pick is None and command.offer in (None, game.piece_number):
                playfield.advance(self._now, Action(word))
        elif word == "PAUSE":
            playfield.pause(self._now, role)
        elif word == "RESUME":
            playfield.resume(self._now, *([] if role == m.PLAYER else [role]))
        elif word == "RESTART":
            playfield.advance(self._now, Action.QUIT)
            self._announcer.log_result()
            playfield.game = None
            self._start_if_ready()
        elif word == "BYE":
            self.seating.tokens.pop(role, None)
            if role == m.PLAYER:
                playfield.advance(self._now, Action.QUIT)
                self._publish()
            self._dismiss(member)
            self._announcer.tell_seats_soon(self._now)

    def _claim(self, member: Member, role: str) -> None:
        """A classic holder has shown that it wants its seat, so the last holder's token dies."""
        if not member.has_spoken:
            member.has_spoken = True
            self.seating.tokens.pop(role, None)
            if role == m.PLAYER and self.seating.held_until:
                self._end_hold()

    def _end_hold(self) -> None:
        self.seating.held_until = None
        if player := self.seating.holders.get(m.PLAYER):
            self._hand_over_game(player, returning=False)
            self._start_if_ready()
            self._publish()

    def _seat_by_arrival(self, member: Member) -> None:
        self._seat(member, self.seating.role_by_arrival(member))

    def _seat(self, member: Member, role: str, token: str = "", returning: bool = False) -> None:
        displaced = self.seating.holders.get(role)
        if displaced:
            self.seating.unseat(displaced)
        self.seating.seat(member, role)
        log.info("%s: %s joined as %s from %s", self.name, member.name, role, member.address)
        if role == m.PLAYER and (member.extended or not self.seating.held_until):
            self.seating.held_until = None
            self._hand_over_game(member, returning)
        self._start_if_ready()
        if member.is_choosing:
            self._activate_chooser()
        self._publish()
        self._announcer.tell_seats_soon(self._now)
        self._introduce(member, role, token)
        if displaced:
            self._seat_by_arrival(displaced)

    def _introduce(self, member: Member, role: str, token: str) -> None:
        config = self._config
        greeting = replace(
            welcome(config.settings, role), room=self.name, token=token, engine=config.engine_id
        )
        self.playfield.advance(
            self._now
        )  # STATUS tells the time, which may have stood since a key.
        state = self._announcer.state()
        if member.extended:
            fresh_line = b"" if config.dialect.line_ending else b"\n"
            self.broadcast.add(member, [greeting, *self._announcer.board(), *state], fresh_line)
        elif member in self.seating:
            self.broadcast.add(member, [greeting, *state])

    def _hand_over_game(self, player: Member, returning: bool) -> None:
        playfield = self.playfield
        if playfield.is_over:
            if not returning:
                playfield.game = None
            return
        if returning:
            playfield.pause(self._now, "reconnected")
            playfield.resume(self._now, "no-player")
        else:
            playfield.resume(self._now, "no-player", "reconnected", m.PLAYER)
        # A game that a bot has played any part of is a bot's game.
        bot = player.bot or playfield.participants.player_bot
        playfield.participants = playfield.participants._replace(player=player.name, player_bot=bot)

    def _start_if_ready(self) -> None:
        holders = self.seating.holders
        if self.playfield.game or not all(s in holders for s in m.SEATS[: self._config.players]):
            return
        player, chooser = holders[m.PLAYER], holders.get(m.CHOOSER)
        active = chooser if chooser and chooser.is_choosing else None
        self.playfield.start(
            self._now, Participants(player.name, player.bot, active.name if active else "")
        )
        if active:
            self._activate_chooser()

    def _activate_chooser(self) -> None:
        playfield, chooser = self.playfield, self.seating.holders[m.CHOOSER]
        if playfield.game and not playfield.game.chooser_active:
            playfield.participants = playfield.participants._replace(
                chooser=chooser.name, chooser_bot=chooser.bot
            )
            playfield.advance(self._now, Action.CHOOSER_IN)

    def _activate_blind_chooser(self) -> None:
        self._activate_chooser()
        if "offer" not in self._config.dialect.lines:
            log.info(
                "%s: a classic chooser is picking without seeing the offers; "
                "start the engine with --dialect text to send them",
                self.name,
            )

    def _unseat(self, member: Member) -> None:
        role = self.seating.unseat(member)
        if role:
            log.info("%s: %s (%s) left", self.name, member.name, role)
        if role == m.PLAYER:
            self.playfield.pause(self._now, "no-player")
            if member.keeps_alive and self.playfield.phase[0] == "paused":
                self.seating.held_until = self._now + HOLD_TIME
        elif role == m.CHOOSER and self.playfield.game:
            if self.playfield.game.chooser_active:
                self.playfield.advance(self._now, Action.CHOOSER_OUT)
            self.playfield.resume(self._now, m.CHOOSER)

    def _dismiss(self, member: Member) -> None:
        self.broadcast.remove(member)
        self._unseat(member)
        member.peer.close()

    def _publish(self) -> None:
        playfield = self.playfield
        just_ended = self._announcer.tell_game()
        if not playfield.is_over:
            return
        player = self.seating.holders.get(m.PLAYER)
        if just_ended and player and not player.extended:
            for member in self.seating.members:
                if member.role and not member.extended:
                    self._dismiss(member)
            self._announcer.tell_seats_soon(self._now)
        if self.seating.is_empty and m.PLAYER not in self.seating.tokens:
            # Nobody can come back for this board, so the next arrival need not see it.
            playfield.game = None
            self._publish()
