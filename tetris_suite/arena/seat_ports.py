"""Give each entrant a port of its own, which leads only to its seat.

The arena accepts the connections itself, and passes each to the engine with the number of its seat.
After that it carries none of their bytes. Entrants share one machine, so any of them could find
another's port. So a connection is passed on only if the system shows that the seat's own program,
or a descendant of it, has made it.
"""

import contextlib
import select
import socket
from collections.abc import Sequence
from dataclasses import dataclass, field

from tetris_suite.base import sockets
from tetris_suite.base.process import raise_descriptor_limit
from tetris_suite.core.protocol.seat_channel import NOTICE_SIZE, SeatEvent, SeatNotice
from tetris_suite.launcher.readiness import ports_connected_to

MOST_CONNECTIONS = 8
"""A program gets this many in one game. Each has a rate of its own, so more could flood."""
_ACCEPTS_AT_ONCE = 4096
"""This is a port's whole queue, so that strangers cannot keep its program waiting behind them."""
_OTHER_DESCRIPTORS = 256
_LOOKS_FOR_OWNER = 3
"""The system's list of connections can miss one while others open and close."""


@dataclass
class _SeatPort:
    listener: socket.socket
    owner: int | None = None
    """The seat's program has this process id, once it has been started."""
    passed_on: list[socket.socket] = field(default_factory=list)
    """These stay open here too, as macOS can lose a descriptor that is closed on its way."""
    has_refused_stranger: bool = False


class SeatPorts:
    """These are the ports of a game's seats, numbered from 0. The engine gets `engines_end`."""

    def __init__(self, count: int, checks_owners: bool) -> None:
        raise_descriptor_limit(_ACCEPTS_AT_ONCE + _OTHER_DESCRIPTORS)
        self._channel, self.engines_end = socket.socketpair()
        self._checks_owners = checks_owners
        self._ports = [_SeatPort(sockets.listen(sockets.LOOPBACK, 0)) for _ in range(count)]
        for port in self._ports:
            port.listener.setblocking(False)

    def close(self) -> None:
        """Close the ports, and our copies of their connections."""
        self._channel.close()
        self.engines_end.close()
        for port in self._ports:
            for each in (port.listener, *port.passed_on):
                each.close()

    def number_of(self, seat: int) -> int:
        """Return the number of a seat's port."""
        return sockets.address_of(self._ports[seat].listener)[1]

    def assign(self, seat: int, pid: int) -> None:
        """Name the process whose connections a seat's port takes."""
        self._ports[seat].owner = pid

    def has_refused_stranger(self, seat: int) -> bool:
        """Say whether a process other than the seat's program has tried its port."""
        return self._ports[seat].has_refused_stranger

    def serve(self, seconds: float) -> None:
        """Wait this long at most for new connections, and pass on those that may be."""
        ready, _, _ = select.select([port.listener for port in self._ports], [], [], seconds)
        for seat, port in enumerate(self._ports):
            if port.listener not in ready:
                continue
            for connection in self._accept(seat):
                if len(port.passed_on) < MOST_CONNECTIONS:
                    port.passed_on.append(connection)
                    self._send(SeatNotice(SeatEvent.CONNECTED, seat), [connection.fileno()])
                else:
                    connection.close()

    def forfeit(self, seat: int) -> None:
        """Tell the engine to go on without this seat's program."""
        self._send(SeatNotice(SeatEvent.FORFEITED, seat))

    def notices(self) -> list[SeatNotice]:
        """Return what the engine has told of the seats since the last call."""
        notices = []
        with contextlib.suppress(BlockingIOError, ConnectionError):
            while data := self._channel.recv(NOTICE_SIZE, socket.MSG_DONTWAIT):
                notices.append(SeatNotice.read(data))
        return notices

    def _send(self, notice: SeatNotice, descriptors: Sequence[int] = ()) -> None:
        # If the engine has gone, the referee's connection shows that.
        with contextlib.suppress(ConnectionError):
            if descriptors:
                socket.send_fds(self._channel, [bytes(notice)], descriptors)
            else:
                self._channel.sendall(bytes(notice))

    def _accept(self, seat: int) -> list[socket.socket]:
        """Take the connections that are waiting at a port, and return those of its program."""
        port = self._ports[seat]
        waiting: dict[tuple[str, int], socket.socket] = {}
        with contextlib.suppress(OSError):  # No more are waiting, or we can hold no more.
            for _ in range(_ACCEPTS_AT_ONCE):
                connection, address = port.listener.accept()
                if address in waiting:  # That one has been reset, and its port used again.
                    waiting[address].close()
                waiting[address] = connection
        own_ends = self._own_ends(seat, set(waiting))
        own = [waiting.pop(address) for address in list(waiting) if address in own_ends]
        for connection in waiting.values():
            port.has_refused_stranger = True
            connection.close()
        return own

    def _own_ends(self, seat: int, ends: set[tuple[str, int]]) -> set[tuple[str, int]]:
        """Return those of these connections' far ends that the seat's program may use."""
        owner = self._ports[seat].owner
        if owner is None:
            return set()
        if not self._checks_owners:
            return ends
        found: set[tuple[str, int]] = set()
        for _ in range(_LOOKS_FOR_OWNER):
            own_ports = ports_connected_to(owner, self.number_of(seat))
            found |= ends & {(sockets.LOOPBACK, port) for port in own_ports}
            if found == ends:
                break
        return found
