"""Seats clients at a room's boards, and passes on their commands. Time is an argument."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from dataclasses import replace

from tetris_suite.core.game.journals import OpenJournal
from tetris_suite.core.game.person import Person
from tetris_suite.core.game.stage import earliest
from tetris_suite.core.protocol import messages as m
from tetris_suite.core.protocol.diffs import MARKER
from tetris_suite.core.protocol.enums import SEATS, Role
from tetris_suite.server.room.broadcast import Broadcast
from tetris_suite.server.room.config import RoomConfig
from tetris_suite.server.room.member import Member, RefusalError, wrong_seat
from tetris_suite.server.room.playfield import Playfield
from tetris_suite.server.room.seating import DECISION_TIME, Seat, Seating

log = logging.getLogger(__name__)

_SPECTATOR_COUNT_DELAY = 100_000
_SEAT_IS_CLOSED = "The player has closed the chooser's seat."
_NEEDS_CHOOSER = m.Error("wrong-seat", "This game needs its chooser.")


class Room(ABC):
    """What solo rooms and match rooms share. They differ in when games start, pause and end.

    Call `advance` before any other method, so that what is due comes before any input.
    """

    batch_due: int | None = None
    """When to call `send_batched`. That is not part of `advance`, so that it delays no input."""

    def __init__(self, name: str, config: RoomConfig, open_journal: OpenJournal | None) -> None:
        self.name = name
        self.seating = Seating()
        self._boards = range(1, config.match.boards + 1)
        self.playfields = {
            board: Playfield(name, config.settings, open_journal, config.match)
            for board in self._boards
        }
        self.broadcasts = {board: Broadcast(config.dialect) for board in self._boards}
        self._config = config
        self._now = 0
        self._seats_sent = dict.fromkeys(self._boards, m.Seats())
        self._seats_due: int | None = None
        self._paused_by: Member | None = None
        """The spectator who last paused the bots."""

    @property
    def deadline(self) -> int | None:
        return earliest(self._game_deadline, self.seating.next_decision, self._seats_due)

    @property
    def has_game(self) -> bool:
        """Something has been played here that its players may come back to."""
        return any(playfield.has_moves for playfield in self.playfields.values())

    @property
    def is_unused(self) -> bool:
        """Nobody is here, and there is no game to come back to."""
        return self.seating.is_empty and not self.has_game

    @property
    def is_deserted(self) -> bool:
        """Nobody has a seat, but someone has left a game or a kept seat behind."""
        return not self.seating.holders and (self.has_game or self.expects_return)

    @property
    def occupants(self) -> list[Member]:
        """Everyone who has a seat or watches, and the lost players whose seats are kept."""
        present = [member for member in self.seating.members if member.role]
        everyone = [*present, *self._lost_players.values()]
        return [member for member in everyone if not member.is_gateway]

    @property
    @abstractmethod
    def expects_return(self) -> bool:
        """A seat is being kept for a player who has lost the connection."""

    def info(self) -> m.RoomInfo:
        seats, status = self.seating.summary(1), self.playfields[1].status
        return m.RoomInfo(
            *(self.name, seats.player, seats.chooser, seats.spectators, str(status.phase)),
            *(status.score or 0, status.rows or 0, status.level or 1),
            rules=self._config.settings.rules,
            mode=self._config.settings.mode,
            chooser_closed=seats.chooser_closed,
            reserved=tuple(member.label for member in self._lost_players.values()) or None,
        )

    def advance(self, now: int) -> None:
        while (due := self.deadline) is not None and due <= now:
            self._now = max(self._now, due)
            if due == self._game_deadline:
                self._advance_game(due)
            elif due == self.seating.next_decision:
                self._seat_by_arrival(next(iter(self.seating.undecided)))
            else:
                self._send_seats()
            self._publish()
        self._now = max(self._now, now)

    def arrive(self, member: Member) -> None:
        """A new connection, which has yet to show which protocol it speaks."""
        self.seating.undecided[member] = self._now + DECISION_TIME
        marker = MARKER + self._config.dialect.line_ending
        self.broadcasts[1].add(member, self.playfields[1].board(), marker)

    def greet(self, member: Member, role: Role | None) -> None:
        """A quiz-protocol client's greeting, in the engine's dialect."""
        if role and role != member.role:
            self._unseat(member, is_moving=True)
            seats = [Seat(role, board) for board in self._boards]
            self._seat(member, self._first_open(seats, None) or Seat(Role.SPECTATOR))
        elif member.role is None:
            self._seat_by_arrival(member)
        if role and role == member.role:
            self._claim(member, Seat(role, member.board))

    def join(self, member: Member, hello: m.Hello) -> None:
        """Seat a client that has sent HELLO, and is in no room. Its `person` is already known."""
        person = member.person
        self._config.check_board(hello.board)
        seats = [Seat(hello.role, b) for b in self._boards if hello.board in (None, b)]
        own = next((seat for seat in seats if self._is_opened_by(seat, hello.token, person)), None)
        if not (seat := own or self._first_open(seats, person)):
            raise RefusalError("seat-taken", self._why_none_open(seats, person))
        if self.seating.is_claimed(seat):
            self._disconnect(self.seating.holders[seat])
        if own and not person.has_key and self.seating.owns(own, hello.token):
            holder = self.seating.token_holders[own]
            if holder.has_key:  # The token is enough to return with, and the game stays theirs.
                person = member.person = holder
        token = hello.token if own and hello.token else self._config.new_token()
        if seat.role in SEATS:
            self.seating.tokens[seat] = token
            self.seating.token_holders[seat] = person
        member.extended = True
        member.bot, member.console, member.token = hello.bot, hello.console, token
        member.keeps_alive = bool(hello.keepalive)
        member.reserves = bool(hello.reserve)
        member.is_choosing = seat.role is Role.CHOOSER
        tells_board = len(self._boards) > 1 or hello.board or hello.room_settings
        first = self._config.welcome(seat.role, seat.board if tells_board else None, token)
        self._seat(member, seat, replace(first, room=self.name), returning=bool(own))
        member.has_claimed = True

    def command(self, member: Member, command: m.Command) -> None:
        if member.role is None:
            self._seat_by_arrival(member)
        word, role = command.word, member.role
        if role is None:
            return
        if not self._may_send(role, word):
            if member.extended:
                self.reply(member, [wrong_seat(role, word)])
            return
        seat, playfield = Seat(role, member.board), self.playfields[member.board]
        self._claim(member, seat)
        if role is Role.CHOOSER and not member.is_choosing:
            self._activate_quiz_chooser(member)
        if word in m.PICKS:
            playfield.pick(self._now, command)
        elif word == "BYE":
            self._dismiss(member)
        elif word in m.CHOOSER_SEAT_WORDS:
            self._set_chooser_seat(member, is_closed=word == "CLOSE-CHOOSER")
        elif role is Role.SPECTATOR and word == "PAUSE":
            if self._pause_for_spectator():
                self._paused_by = member
        elif role is Role.SPECTATOR and word == "RESUME":
            self._end_spectator_pause()
        else:
            self._run(member, command)
        self._publish()

    def ping(self, member: Member, text: str) -> None:
        self.reply(member, [m.Pong(text)])

    def reply(self, member: Member, messages: Sequence[m.EngineMessage]) -> None:
        self.broadcasts[member.board].reply(member, messages)

    def leave(self, member: Member, is_moving: bool = False) -> None:
        """With `is_moving`, the connection stays open and is about to ask for another seat."""
        if member in self.seating:
            had_seat = member.role is not None
            self.broadcasts[member.board].remove(member)
            self._unseat(member, is_moving)
            self._publish()
            if had_seat:
                self._seats_changed()

    def remove(self, occupants: Collection[Member], why: str) -> None:
        """Send these occupants away, and free any seats that are kept for them."""
        # A duel's chooser goes first, or it would go with its player, and not be told why.
        for member in sorted(occupants, key=lambda member: member.role is Role.PLAYER):
            self._dismiss(member, why)
        for board, member in self._lost_players.items():
            if member in occupants:
                self.seating.tokens.pop(Seat(Role.PLAYER, board), None)
                self._free_kept_seat(board)
        self._publish()
        self._seats_changed()

    def rename(self, name: str) -> None:
        self.name = name
        for board, broadcast in self.broadcasts.items():
            broadcast.send([replace(self.seating.summary(board), room=name)])

    @abstractmethod
    def hide_names(self, person_ids: Collection[str]) -> None:
        """Stop showing these people's names, where they outlast their seats."""

    def tell_removed(self, member: Member, why: str | None) -> None:
        if why and member.extended:
            self.reply(member, [m.Error("removed", why)])

    def send_batched(self) -> None:
        if self.batch_due is not None and self.batch_due <= self._now:
            self._send_batch()

    @abstractmethod
    def stall(self, member: Member) -> None:
        """It asked for a pause if it ever fell silent, and it has."""

    @abstractmethod
    def close(self) -> None:
        """End all running games, so that they are stored. The room is not used again."""

    @property
    @abstractmethod
    def _game_deadline(self) -> int | None: ...

    @property
    @abstractmethod
    def _arrival_order(self) -> list[Seat]:
        """The seats that quiz-protocol clients fill."""

    @property
    @abstractmethod
    def _bots_have_ended(self) -> bool:
        """A bot never asks for a new game, so once only bots have played anyone may."""

    @property
    def _has_only_bots(self) -> bool:
        players = [player for board in self._boards if (player := self.seating.player(board))]
        return bool(players) and all(player.bot for player in players)

    @abstractmethod
    def _pause_for_spectator(self) -> bool:
        """Returns False if there is no game, or a spectator has paused it already."""

    @abstractmethod
    def _end_spectator_pause(self) -> None: ...

    @abstractmethod
    def _advance_game(self, due: int) -> None: ...

    @abstractmethod
    def _why_kept(self, seat: Seat, person: Person | None) -> str | None:
        """Why a client without its token may not have this seat. None: a quiz-protocol client."""

    @property
    @abstractmethod
    def _lost_players(self) -> dict[int, Member]:
        """For each board whose seat is kept, its player."""

    @abstractmethod
    def _free_kept_seat(self, board: int) -> None:
        """It ends that player's game."""

    @abstractmethod
    def _on_seated(self, member: Member, returning: bool) -> None: ...

    @abstractmethod
    def _on_player_gone(self, member: Member, was_silent: bool, is_moving: bool) -> None: ...

    @abstractmethod
    def _run(self, member: Member, command: m.Command) -> None:
        """A move, PAUSE, RESUME or RESTART."""

    @abstractmethod
    def _quit(self, player: Member) -> None: ...

    @abstractmethod
    def _publish(self) -> None:
        """Send all that has changed."""

    def _may_send(self, role: Role, word: str) -> bool:
        if word in m.WORDS_OF_ROLE[role]:
            return True
        if word in ("PAUSE", "RESUME"):
            return self._has_only_bots
        return word == "RESTART" and self._bots_have_ended

    def _send_batch(self) -> None:
        self.batch_due = None

    def _state(self, board: int) -> list[m.EngineMessage]:
        """All but the cells, for a client that has just joined."""
        return [*self.playfields[board].state(), self.seating.summary(board)]

    def _is_opened_by(self, seat: Seat, token: str | None, person: Person) -> bool:
        return self.seating.opens(seat, token, person)

    def _why_not_open(self, seat: Seat, person: Person | None) -> str | None:
        return _SEAT_IS_CLOSED if self.seating.is_closed(seat) else self._why_kept(seat, person)

    def _first_open(self, seats: Sequence[Seat], person: Person | None) -> Seat | None:
        """An empty one, or else one whose holder has never used it."""
        seating = self.seating
        found = [s for s in seats if not (seating.is_claimed(s) or self._why_not_open(s, person))]
        return min(found, key=lambda seat: seat in seating.holders, default=None)

    def _why_none_open(self, seats: Sequence[Seat], person: Person) -> str:
        if why := next(filter(None, (self._why_not_open(seat, person) for seat in seats)), None):
            return why
        role = seats[0].role
        if len(seats) > 1:
            return f"The room is full: all {len(seats)} {role}s' seats are taken."
        where = f" at board {seats[0].board}" * (len(self._boards) > 1)
        return f"The {role}'s seat{where} is taken."

    def _claim(self, member: Member, seat: Seat) -> None:
        """A quiz-protocol client has used its seat, which cancels the last holder's token."""
        if not member.has_claimed:
            member.has_claimed = True
            self.seating.tokens.pop(seat, None)

    def _seat_by_arrival(self, member: Member) -> None:
        seats = [seat for seat in self._arrival_order if not self._why_not_open(seat, None)]
        self._seat(member, self.seating.seat_by_arrival(member, seats))

    def _seat(
        self, member: Member, seat: Seat, first: m.Welcome | None = None, returning: bool = False
    ) -> None:
        if displaced := self.seating.holders.get(seat):
            self._displace(displaced)
        if not member.extended and member.board != seat.board:
            self._show_another_board(member, seat.board)
        self.seating.seat(member, seat)
        where = f" at board {seat.board}" * (len(self._boards) > 1)
        log.info(
            "%s: %s joined as %s%s from %s",
            *(self.name, member.label, seat.role, where, member.address),
        )
        if seat.role is Role.PLAYER and not member.bot:
            self._end_spectator_pause()
        self._on_seated(member, returning)
        if member.is_choosing:
            self.playfields[seat.board].add_chooser(self._now, member.person, member.bot)
        self._publish()
        self._seats_changed()
        self._send_state(member, first or m.Welcome(seat.role))
        if displaced:
            self._seat_by_arrival(displaced)

    def _displace(self, member: Member) -> None:
        self.seating.unseat(member)

    def _show_another_board(self, member: Member, board: int) -> None:
        """The quiz protocol cannot tell a client to clear its board."""
        self.broadcasts[member.board].remove(member)
        change = self.playfields[board].board(shown=self.playfields[member.board])
        self.broadcasts[board].add(member, change)

    def _send_state(self, member: Member, first: m.Welcome) -> None:
        playfield, broadcast = self.playfields[member.board], self.broadcasts[member.board]
        playfield.advance(self._now)  # So that STATUS has the present game time.
        state = self._state(member.board)
        if member.extended:
            fresh_line = b"" if self._config.dialect.line_ending else b"\n"
            broadcast.add(member, [first, *playfield.board(), *state], fresh_line)
        elif member in self.seating:
            broadcast.add(member, [first, *state])

    def _activate_quiz_chooser(self, chooser: Member) -> None:
        chooser.is_choosing = True
        self.playfields[chooser.board].add_chooser(self._now, chooser.person, chooser.bot)
        if "offer" not in self._config.dialect.lines:
            log.info(
                "%s: a quiz-protocol chooser is picking without seeing the offers; "
                "start the engine with --dialect text to send them",
                self.name,
            )

    def _unseat(self, member: Member, is_moving: bool = False) -> None:
        was_silent = not member.has_claimed
        if not (seat := self.seating.unseat(member)):
            return
        log.info("%s: %s (%s) left", self.name, member.label, seat.role)
        if seat.role is Role.PLAYER:
            self._on_player_gone(member, was_silent, is_moving)
        elif seat.role is Role.CHOOSER:
            self.playfields[seat.board].remove_chooser(self._now)
        elif member is self._paused_by:
            self._end_spectator_pause()

    def _set_chooser_seat(self, player: Member, is_closed: bool) -> None:
        board = player.board
        if self._config.needs_chooser:
            self.reply(player, [_NEEDS_CHOOSER])
        elif is_closed and player.token:
            self.seating.closed_by[board] = player.token
            self.seating.tokens.pop(Seat(Role.CHOOSER, board), None)
            if chooser := self.seating.chooser(board):
                self._dismiss(chooser, _SEAT_IS_CLOSED)
            self.playfields[board].forget_idle_choosers()
        else:
            self.seating.closed_by.pop(board, None)
        self._seats_changed()

    def _dismiss(self, member: Member, why: str | None = None) -> None:
        """It leaves for good: its token ends, and so does a player's game."""
        if member.role is None:
            return
        self.seating.tokens.pop(Seat(member.role, member.board), None)
        if member.role is Role.PLAYER:
            self._quit(member)
            self._publish()
        self.tell_removed(member, why)
        self._disconnect(member)
        self._seats_changed()

    def _disconnect(self, member: Member) -> None:
        self.broadcasts[member.board].remove(member)
        self._unseat(member)
        member.peer.close()

    def _disconnect_quiz_clients(self) -> None:
        """The end of the stream is the quiz protocol's only sign of game over."""
        for member in self.seating.members:
            if member.role and not member.extended:
                self._disconnect(member)
        self._seats_changed()

    def _seats_changed(self) -> None:
        """A change of player or chooser is sent at once. Spectator counts are batched."""
        if any(
            replace(self.seating.summary(board), spectators=sent.spectators) != sent
            for board, sent in self._seats_sent.items()
        ):
            self._send_seats()
        elif self._seats_due is None:
            self._seats_due = self._now + _SPECTATOR_COUNT_DELAY

    def _send_seats(self) -> None:
        self._seats_due = None
        for board, broadcast in self.broadcasts.items():
            self._seats_sent[board] = self.seating.summary(board)
            broadcast.send([self._seats_sent[board]])
