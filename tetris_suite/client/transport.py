"""A client's socket, which never blocks once it is first connected."""

import contextlib
import errno
import select
import socket

from tetris_suite.base import command_hints
from tetris_suite.base.sockets import format_address, is_loopback
from tetris_suite.client.errors import UnreachableError

CONNECT_TIME = 5
Socket = socket.socket


class Transport:
    """Its methods raise OSError when the connection cannot be made, or has ended."""

    def __init__(self, host: str, port: int) -> None:
        self.where = format_address(host, port)
        self.socket: Socket | None = None
        self.is_dialling = False
        first, self._address = _dial(host, port)
        self._family = first.family
        self._adopt(first)

    def redial(self) -> None:
        """To the address that worked before, as looking up a name can block."""
        fresh = socket.socket(self._family, socket.SOCK_STREAM)
        self._adopt(fresh)
        self.is_dialling = True
        if (outcome := fresh.connect_ex(self._address)) not in (0, errno.EINPROGRESS):
            raise OSError(outcome, "")

    def wait(self, seconds: float | None, to_write: bool) -> bool:
        """Returns whether the socket is ready."""
        watcher = select.poll()  # select() fails in a process with over 1,024 descriptors.
        if self.socket:
            wanted = select.POLLOUT if to_write or self.is_dialling else 0
            watcher.register(self.socket, select.POLLIN | wanted)
        return bool(watcher.poll(None if seconds is None else min(seconds, 3600) * 1000))

    def receive(self) -> bytes:
        """What has arrived, which may be nothing."""
        assert self.socket
        if self.is_dialling:
            self.is_dialling = False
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
        if outgoing and self.socket and not self.is_dialling:
            try:
                del outgoing[: self.socket.send(outgoing)]
            except BlockingIOError:
                pass
            except OSError:
                outgoing.clear()  # The next read finds out why, after any last words.

    def hang_up(self) -> None:
        if self.socket:
            self.socket.close()
        self.socket, self.is_dialling = None, False

    def _adopt(self, fresh: Socket) -> None:
        self.socket = fresh
        fresh.setblocking(False)
        with contextlib.suppress(OSError):
            fresh.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)


def _dial(host: str, port: int) -> tuple[socket.socket, tuple[str, int]]:
    try:
        first = socket.create_connection((host, port), CONNECT_TIME)
    except (socket.gaierror, UnicodeError):
        raise UnreachableError(f"cannot find the host {host!r}. Check --host.") from None
    except OSError as error:
        cause = (error.strerror or "no answer").lower()
    else:
        try:
            return first, first.getpeername()
        except OSError:  # It has hung up already, but its last words can still be read.
            return first, (host, port)
    if is_loopback(host):
        advice = f"Check --port, or start one: {command_hints.program()} engine --port {port}"
    else:
        advice = "Check --host, --port and any firewall."
    raise UnreachableError(
        f"no engine at {format_address(host, port)} ({cause}). One on another machine may be "
        f"listening on loopback only, unless started with --host 0.0.0.0. {advice}"
    )
