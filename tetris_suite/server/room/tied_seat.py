"""A tied seat belongs to one program for the whole of a game in the arena.

An ordinary room is kind to people: it pauses for them, waits when they are lost, and starts afresh
for a newcomer. A program could turn each of those against its rival. So a tied seat has one member,
which sits down once and never leaves, while the program's connections come and go beneath it. The
room is passed only moves and picks. It never learns that a program has gone or has quit: the arena
rules on that.
"""

from collections.abc import Callable
from dataclasses import replace

from tetris_suite.core.game.game import Action
from tetris_suite.core.game.person import Person
from tetris_suite.core.protocol import messages as m
from tetris_suite.core.protocol.dialect import Dialect
from tetris_suite.core.protocol.enums import Duel, ErrorCode, Feature, Phase, Role, Word
from tetris_suite.core.protocol.seat_channel import SeatEvent
from tetris_suite.server.room.member import Member, Peer, RefusalError, wrong_seat
from tetris_suite.server.room.room import Room
from tetris_suite.server.room.seating import Seat, other_duel_board

_BOT = "entrant"
_NO_PAUSES = m.Error(ErrorCode.NO_PAUSES, "A game between programs cannot be paused.")


class _NoPeer:
    """This is the peer of a member whose program is not connected."""

    def send(self, data: bytes) -> None:
        pass

    def close(self) -> None:
        pass


_NO_PEER = _NoPeer()


class TiedSeat:
    """A tied seat calls `tell` with what the arena has to know, once for each kind of event."""

    def __init__(
        self, room: Room, seat: Seat, name: str, dialect: Dialect, tell: Callable[[SeatEvent], None]
    ) -> None:
        self.dialect = dialect
        self._room = room
        self._seat = seat
        self._tell = tell
        self._told: set[SeatEvent] = set()
        self._token = room.config.new_token()
        self._member = Member(
            _NO_PEER, person=Person.called(name), board=seat.board, bot=_BOT, dialect=dialect
        )
        self._has_sat_down = False
        self._has_holder_spoken = False
        self._duel_chooser: TiedSeat | None = None
        if seat.role is Role.PLAYER and room.config.match.is_duel:
            chooser = Seat(Role.CHOOSER, other_duel_board(seat.board))
            self._duel_chooser = TiedSeat(room, chooser, name, dialect, tell=lambda event: None)

    def seat_for(self, hello: m.Hello) -> "TiedSeat":
        """Return the program's seat that a HELLO asks for, or raise RefusalError."""
        if hello.role is self._seat.role:
            return self
        if hello.role is Role.CHOOSER and self._duel_chooser and hello.token == self._token:
            return self._duel_chooser
        why = f"This port leads only to the {self._seat.role}'s seat at board {self._seat.board}."
        raise RefusalError(ErrorCode.SEAT_TAKEN, why)

    def take(self, peer: Peer, hello: m.Hello | None) -> None:
        """Give the seat to a connection, or raise RefusalError. No `hello` is the quiz protocol."""
        room = self._room
        member = self._member
        if self._has_sat_down and member.role is None:
            raise RefusalError(ErrorCode.SEAT_TAKEN, "The game is over.")
        if not self._is_open_to(peer, hello):
            raise RefusalError(ErrorCode.SEAT_TAKEN, f"The {self._seat.role}'s seat is taken.")

        room.audience.remove(member)
        if member.peer is not peer:
            member.peer.close()
        member.peer = peer
        member.extended = False
        self._has_holder_spoken = hello is not None
        if hello:
            # Of what the program says of itself, nothing is kept.
            member.accept_hello(m.Hello(self._seat.role, bot=_BOT), self._token)
        else:
            room.audience.show_board(member)
        self._sit_down()
        self._tell_once(SeatEvent.SEATED)

    def release(self, peer: Peer) -> None:
        """Note that a connection has ended. The game goes on."""
        if self._member.peer is peer:
            self._member.peer = _NO_PEER

    def forfeit(self) -> None:
        """Let the rival play on without this program. Call this again until the round ends."""
        if not self._has_sat_down:
            self._sit_down()
        playfield = self._room.playfields[self._seat.board]
        if self._is_in_turns and playfield.phase is Phase.PLAYING:
            playfield.advance(self._room.now, Action.QUIT)
            self._room.contest.update()

    def command(self, peer: Peer, command: m.Command) -> None:
        """Carry out a command from the connection that has the seat."""
        if self._member.peer is not peer or self._member.role is None:
            return
        self._has_holder_spoken = True
        role = self._seat.role
        word = command.word
        if word not in m.WORDS_OF_ROLE[role]:
            self._reply(wrong_seat(role, word))
        elif word in m.MOVES or word in m.PICKS:
            self._play(command)
        elif word == Word.PAUSE:
            self._reply(_NO_PAUSES)
        elif word == Word.RESTART and not self._room.config.is_versus:
            self._tell_once(SeatEvent.QUIT)
        elif word == Word.BYE:
            if role is Role.PLAYER:
                self._tell_once(SeatEvent.QUIT)
            peer.close()
            self.release(peer)

    def _is_open_to(self, peer: Peer, hello: m.Hello | None) -> bool:
        holder = self._member.peer
        if holder is _NO_PEER or holder is peer:
            return True
        if hello is None:
            return False
        return hello.token == self._token or not self._has_holder_spoken

    def _sit_down(self) -> None:
        self._has_sat_down = True
        welcome = self._room.config.welcome(self._seat.role, self._token, board=self._seat.board)
        welcome = replace(welcome, features=(Feature.FLIP,))
        self._room.seat_for_good(self._member, self._seat, welcome)

    def _play(self, command: m.Command) -> None:
        playfield = self._room.playfields[self._seat.board]
        is_for_this_piece = playfield.game and command.n in (None, playfield.game.piece_number)
        if playfield.phase is Phase.PLAYING and is_for_this_piece:
            self._tell_once(SeatEvent.MOVED)
        self._room.command(self._member, command)
        if self._is_in_turns and self._seat.role is Role.PLAYER:
            self._stop_waiting_for_pick()

    def _stop_waiting_for_pick(self) -> None:
        """Let the next piece come, or a rival could use up this board's turn by never picking."""
        room = self._room
        playfield = room.playfields[self._seat.board]
        chooser = room.seating.chooser(self._seat.board)
        game = playfield.game
        if chooser and game and game.chooser_active and game.piece is None and game.pick is None:
            chooser.is_choosing = False  # Its next pick makes it count again.
            playfield.remove_chooser(room.now)
            room.contest.update()

    @property
    def _is_in_turns(self) -> bool:
        return self._room.config.match.duel == Duel.TURNS

    def _reply(self, error: m.Error) -> None:
        if self._member.extended:
            self._room.audience.reply(self._member, [error])

    def _tell_once(self, event: SeatEvent) -> None:
        if event not in self._told:
            self._told.add(event)
            self._tell(event)
