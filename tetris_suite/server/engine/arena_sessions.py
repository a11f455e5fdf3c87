"""An engine that plays one game for the arena has these sessions, in place of the usual one.

A connection that the arena has passed on is an entrant's, and leads only to its tied seat. Any that
comes to the engine's own port can only watch. Neither can make a room, pause, or be the admin.
"""

import asyncio
import contextlib
import socket
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from tetris_suite.core.protocol import messages as m
from tetris_suite.core.protocol.dialect import Dialect
from tetris_suite.core.protocol.diffs import MARKER
from tetris_suite.core.protocol.enums import ErrorCode, Role, Word
from tetris_suite.core.protocol.extended_codec import encode
from tetris_suite.core.protocol.seat_channel import NOTICE_SIZE, SeatEvent, SeatNotice, SeatPlan
from tetris_suite.core.rules.settings import SECOND
from tetris_suite.server.engine.acceptor import Acceptor
from tetris_suite.server.engine.connection import Connection, TimerName
from tetris_suite.server.engine.identity import Ends
from tetris_suite.server.engine.lobby import Lobby
from tetris_suite.server.room.member import Member, RefusalError
from tetris_suite.server.room.seating import DECISION_TIME, Seat
from tetris_suite.server.room.tied_seat import TiedSeat


class ArenaSeats(NamedTuple):
    """The arena gives its engine a channel, and a plan and a dialect for each seat."""

    channel: socket.socket
    plans: Sequence[SeatPlan]
    dialects: Sequence[Dialect]


class _ArenaSession(ABC):
    """This has what the two kinds of session share."""

    def __init__(
        self, ends: Ends, lobby: Lobby, on_gone: Callable[[], None], dialect: Dialect
    ) -> None:
        self.connection = Connection(ends, lobby, handler=self, dialect=dialect)
        self._lobby = lobby
        self._live = lobby.room(m.MAIN_ROOM)
        self._on_gone = on_gone
        self._line_ending = dialect.line_ending
        self._is_extended = False

    def on_open(self) -> None:
        self.connection.send(MARKER + self._line_ending)

    def on_message(self, message: m.ClientMessage) -> None:
        try:
            if isinstance(message, m.Error):
                raise RefusalError(message.code, message.text)
            if isinstance(message, m.Hello):
                if not self._is_extended:
                    self._join(message)
                    self._is_extended = True
            else:
                self._handle(message)
        except RefusalError as refusal:
            self._refuse(refusal)

    def on_lost(self) -> None:
        self.on_end_of_input()
        self._on_gone()

    @abstractmethod
    def on_end_of_input(self) -> None:
        """Give up whatever the connection has in the room."""

    @abstractmethod
    def _join(self, hello: m.Hello) -> None:
        """Act on the first HELLO, or raise RefusalError."""

    @abstractmethod
    def _handle(self, message: m.ClientMessage) -> None:
        """Act on any message but HELLO, or raise RefusalError."""

    def _refuse(self, refusal: RefusalError) -> None:
        self.on_end_of_input()
        fresh_line = b"" if self._line_ending else b"\n"
        self.connection.send(fresh_line + encode([m.Error(refusal.code, str(refusal))]))
        self.connection.close()


class WatcherSession(_ArenaSession):
    """A watcher has to say HELLO as a spectator, and is then answered only its PINGs."""

    def __init__(self, ends: Ends, lobby: Lobby, on_gone: Callable[[], None]) -> None:
        super().__init__(ends, lobby, on_gone, Dialect())
        self._member = Member(self.connection, address=self.connection.name)

    def on_end_of_input(self) -> None:
        self._live.run(lambda room: room.leave(self._member))

    def _join(self, hello: m.Hello) -> None:
        if hello.role is not Role.SPECTATOR:
            raise RefusalError(ErrorCode.SEAT_TAKEN, "This port is only for watching.")
        self._live.run(lambda room: room.join(self._member, m.Hello(hello.role, board=hello.board)))

    def _handle(self, message: m.ClientMessage) -> None:
        if isinstance(message, m.Ping):
            self._live.run(lambda room: room.ping(self._member, message.text))


class EntrantSession(_ArenaSession):
    """An entrant's connection takes its seat with HELLO, with any word, or by staying silent."""

    def __init__(
        self, ends: Ends, lobby: Lobby, on_gone: Callable[[], None], own: TiedSeat, says_hello: bool
    ) -> None:
        super().__init__(ends, lobby, on_gone, own.dialect)
        self._own_seat = own
        self._says_hello = says_hello
        self._seat: TiedSeat | None = None

    def on_open(self) -> None:
        super().on_open()
        if not self._says_hello:
            # Silence for this long is as good as a quiz-protocol client's greeting.
            greet = partial(self.on_message, m.Greeting(None))
            self.connection.set_timer(TimerName.UNDECIDED, DECISION_TIME / SECOND, greet)

    def on_end_of_input(self) -> None:
        self.connection.cancel_timer(TimerName.UNDECIDED)
        if self._seat:
            self._seat.release(self.connection)

    def _join(self, hello: m.Hello) -> None:
        self._take(self._own_seat.seat_for(hello), hello)

    def _handle(self, message: m.ClientMessage) -> None:
        connection = self.connection
        seat = self._seat or self._take(self._own_seat, hello=None)
        match message:
            case m.Ping(text):
                self._live.run(lambda room: connection.send(encode([m.Pong(text)])))
            case m.Command(Word.ROOMS):
                connection.send_answer(self._lobby.listing())
            case m.Command():
                self._live.run(lambda room: seat.command(connection, message))

    def _take(self, seat: TiedSeat, hello: m.Hello | None) -> TiedSeat:
        self.connection.cancel_timer(TimerName.UNDECIDED)
        if self._seat and self._seat is not seat:
            self._seat.release(self.connection)
        self._live.run(lambda room: seat.take(self.connection, hello))
        self._seat = seat
        return seat


class ArenaChannel:
    """The channel takes the arena's notices, from when it is made until the arena closes it."""

    def __init__(self, arena: ArenaSeats, lobby: Lobby, acceptor: Acceptor) -> None:
        self._socket = arena.channel
        self._plans = arena.plans
        self._lobby = lobby
        self._acceptor = acceptor
        self._live = lobby.room(m.MAIN_ROOM)
        self._seats = []
        for number, (plan, dialect) in enumerate(zip(arena.plans, arena.dialects, strict=True)):
            seat = Seat(plan.role, plan.board)
            tell = partial(self._tell, number)
            self._seats.append(TiedSeat(self._live.room, seat, plan.name, dialect, tell))
        asyncio.get_running_loop().add_reader(self._socket, self._read_notice)

    def _tell(self, seat: int, event: SeatEvent) -> None:
        with contextlib.suppress(OSError):  # The arena is about to stop this engine.
            self._socket.send(bytes(SeatNotice(event, seat)))

    def _read_notice(self) -> None:
        try:
            data, descriptors, _, _ = socket.recv_fds(self._socket, NOTICE_SIZE, maxfds=1)
        except ConnectionResetError:
            data = b""
        if not data:
            self._lobby.loop.remove_reader(self._socket)
            return
        notice = SeatNotice.read(data)
        seat = self._seats[notice.seat]
        if notice.event is SeatEvent.FORFEITED:
            self._live.run(lambda room: seat.forfeit())
        else:
            says_hello = self._plans[notice.seat].says_hello
            new_session = partial(EntrantSession, own=seat, says_hello=says_hello)
            self._acceptor.adopt(socket.socket(fileno=descriptors[0]), new_session)
