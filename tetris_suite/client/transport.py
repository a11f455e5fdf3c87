"""A client's socket, which never blocks once it is first connected."""

import contextlib
import errno
import select
import socket

from tetris_suite.base.sockets import format_address
from tetris_suite.client.errors import UnreachableError
from tetris_suite.client.liveness import CONNECT_TIME

Socket = socket.socket


class Transport:
    """Its methods raise OSError when the connection cannot be made, or has ended.

    `connected` is a socket to that address, to be used for the first connection.
    """

    def __init__(self, host: str, port: int, connected: Socket | None = None) -> None:
        self.host, self.port = host, port
        self.address = format_address(host, port)
        self.socket: Socket | None = None
        self.is_connecting = False
        first = connected or _connect(host, port)
        try:
            self._peer = first.getpeername()
        except OSError:  # It has closed already, but its last bytes can still be read.
            self._peer = host, port
        self._family = first.family
        self._adopt(first)

    def reconnect(self) -> None:
        """To the address that worked before, as looking up a name can block."""
        new = socket.socket(self._family, socket.SOCK_STREAM)
        self._adopt(new)
        self.is_connecting = True
        if (outcome := new.connect_ex(self._peer)) not in (0, errno.EINPROGRESS):
            raise OSError(outcome, "")

    def read(self, seconds: float | None, to_write: bool) -> bytes:
        """Wait for bytes, or with `to_write` for room to send too. Returns what has arrived."""
        watcher = select.poll()  # select() fails in a process with over 1,024 descriptors.
        if self.socket:
            wanted = select.POLLOUT if to_write or self.is_connecting else 0
            watcher.register(self.socket, select.POLLIN | wanted)
        is_ready = watcher.poll(None if seconds is None else min(seconds, 3600) * 1000)
        if not (self.socket and is_ready):
            return b""
        if self.is_connecting:
            self.is_connecting = False
            if outcome := self.socket.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR):
                raise OSError(outcome, "")
        try:
            if data := self.socket.recv(65536):
                return data
        except BlockingIOError:
            return b""
        raise ConnectionResetError

    def flush(self, outgoing: bytearray) -> None:
        """Takes from `outgoing` what could be sent."""
        if outgoing and self.socket and not self.is_connecting:
            try:
                del outgoing[: self.socket.send(outgoing)]
            except BlockingIOError:
                pass
            except OSError:
                outgoing.clear()  # The next read finds out why, after any last bytes.

    def close(self) -> None:
        if self.socket:
            self.socket.close()
        self.socket, self.is_connecting = None, False

    def _adopt(self, new: Socket) -> None:
        self.socket = new
        new.setblocking(False)
        with contextlib.suppress(OSError):
            new.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)


def _connect(host: str, port: int) -> Socket:
    try:
        return socket.create_connection((host, port), CONNECT_TIME)
    except (socket.gaierror, UnicodeError):
        raise UnreachableError(f"cannot find the host {host!r}.") from None
    except OSError as error:
        cause = (error.strerror or "no answer").lower()
    raise UnreachableError(
        f"no engine at {format_address(host, port)} ({cause}). One on another machine may be "
        "listening on loopback only, or be behind a firewall."
    )
