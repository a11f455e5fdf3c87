"""Carry a blocking client's bytes over TCP.

`Client` needs only the public members of `Transport`, and knows nothing else of the network. Once
the first connection is made, nothing here blocks but `read`, for as long as it is told to.
"""

import contextlib
import os
import selectors
import socket
import time

from tetris_suite.base.sockets import format_address
from tetris_suite.client.errors import UnreachableError
from tetris_suite.client.liveness import CONNECT_TIME
from tetris_suite.client.quiz_stream import DETECTION_TIME, is_extended_opening
from tetris_suite.core.protocol.diffs import MARKER

Socket = socket.socket

# `select` fails in a POSIX process with over 1,024 descriptors, and Windows has no `poll`.
_Selector = getattr(selectors, "PollSelector", selectors.SelectSelector)
_LONGEST_WAIT = 3600
"""A longer timeout could overflow in the system's call. The caller just waits again."""
_READ_SIZE = 65536
_PEEK_EVERY = 0.01


class Transport:
    """A transport is a socket to one engine, which can be closed and opened again.

    Making one connects, or raises UnreachableError. `connected` is a socket to that address, to
    use in place of a new one. The methods raise OSError when the connection has failed or ended.
    """

    def __init__(self, host: str, port: int, connected: Socket | None = None) -> None:
        self.host = host
        self.port = port
        self.address = format_address(host, port)
        self.socket: Socket | None = None
        self.is_connecting = False
        first = connected or _connect(host, port)
        try:
            self._peer = first.getpeername()
        except OSError:  # The peer has closed already, but its last bytes can still be read.
            self._peer = (host, port)
        self._family = first.family
        self._adopt(first)

    def open_another(self) -> "Transport":
        """Make a second connection to the same engine."""
        return Transport(self.host, self.port)

    def reconnect(self) -> None:
        """Start to connect again. `read` finds out whether that has worked."""
        new = socket.socket(self._family, socket.SOCK_STREAM)
        self._adopt(new)
        self.is_connecting = True
        with contextlib.suppress(BlockingIOError):
            new.connect(self._peer)  # By number, as looking up a name can block.

    def peek_is_extended(self) -> bool:
        """Wait for the engine's first bytes, and tell whether it has the extended protocol.

        The bytes stay unread, so the socket can still be given to a client. A trial connection
        would not do, since a quiz-protocol engine gives its seats in order of arrival.
        """
        assert self.socket
        end = time.monotonic() + DETECTION_TIME
        while (remaining := end - time.monotonic()) > 0:
            self._wait(self.socket, remaining, selectors.EVENT_READ)
            try:
                first_bytes = self.socket.recv(len(MARKER), socket.MSG_PEEK)
            except BlockingIOError:
                continue
            except OSError:
                return False
            if not first_bytes:
                return False
            is_extended = is_extended_opening(first_bytes)
            if is_extended is not None:
                return is_extended
            time.sleep(_PEEK_EVERY)  # Unread bytes would end any wait for the rest at once.
        return False

    def read(self, seconds: float | None, *, to_write: bool) -> bytes:
        """Wait at most `seconds` for bytes, and return those that have arrived, if any.

        With `to_write`, the wait also ends when there is room to send.
        """
        if seconds is None or seconds > _LONGEST_WAIT:
            seconds = _LONGEST_WAIT
        if not self.socket:
            time.sleep(seconds)
            return b""
        if self.is_connecting:
            self._finish_connecting(self.socket, seconds)
            return b""
        if seconds > 0:
            events = selectors.EVENT_READ
            if to_write:
                events |= selectors.EVENT_WRITE
            self._wait(self.socket, seconds, events)
        try:
            data = self.socket.recv(_READ_SIZE)
        except BlockingIOError:
            return b""
        if not data:
            raise ConnectionResetError
        return data

    def flush(self, outgoing: bytearray) -> None:
        """Send as much of `outgoing` as there is room for, and delete that much from it."""
        if not outgoing or not self.socket or self.is_connecting:
            return
        try:
            sent = self.socket.send(outgoing)
        except BlockingIOError:
            return
        except OSError:
            outgoing.clear()  # The next read finds out why, after any last bytes.
        else:
            del outgoing[:sent]

    def close(self) -> None:
        """Close the socket, if one is open."""
        if self.socket:
            self.socket.close()
        self.socket = None
        self.is_connecting = False

    def _adopt(self, new: Socket) -> None:
        self.socket = new
        new.setblocking(False)
        with contextlib.suppress(OSError):
            new.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    def _finish_connecting(self, new: Socket, seconds: float) -> None:
        if not self._wait(new, seconds, selectors.EVENT_READ | selectors.EVENT_WRITE):
            return
        self.is_connecting = False
        if error_number := new.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR):
            raise OSError(error_number, os.strerror(error_number))

    @staticmethod
    def _wait(connection: Socket, seconds: float, events: int) -> bool:
        """Wait for one of the events, and return whether it came in time."""
        with _Selector() as selector:
            selector.register(connection, events)
            return bool(selector.select(seconds))


def _connect(host: str, port: int) -> Socket:
    try:
        return socket.create_connection((host, port), timeout=CONNECT_TIME)
    except (socket.gaierror, UnicodeError):
        raise UnreachableError(f"cannot find the host {host!r}.") from None
    except OSError as error:
        cause = (error.strerror or "no answer").lower()
        raise UnreachableError(
            f"no engine at {format_address(host, port)} ({cause}). One on another machine may be "
            "listening on loopback only, or be behind a firewall."
        ) from None
