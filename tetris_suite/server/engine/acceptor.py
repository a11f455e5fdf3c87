"""The acceptor takes new connections, and refuses those past a limit with a line that says why.

asyncio's own server could accept them. But when the process runs out of file descriptors, that
server stops accepting for a second, and clients are left waiting with no word. This one keeps a
spare descriptor, so that it can always accept a client for long enough to refuse it.
"""

import asyncio
import contextlib
import errno
import logging
import os
import resource
import socket
from collections.abc import Callable
from typing import Protocol

from tetris_suite.core.protocol import messages as m
from tetris_suite.core.protocol.diffs import MARKER
from tetris_suite.core.protocol.enums import ErrorCode
from tetris_suite.core.protocol.extended_codec import encode
from tetris_suite.server.engine.connection import Connection
from tetris_suite.server.engine.identity import Ends
from tetris_suite.server.engine.lobby import Lobby
from tetris_suite.server.engine.session import ClientSession
from tetris_suite.server.room.member import RefusalError

log = logging.getLogger(__name__)

_ACCEPTS_AT_ONCE = 16
"""After this many, the event loop gets a turn, so that a crowd arriving does not stop the games."""
_SEND_BUFFER = 32 * 1024
"""The kernel would otherwise hold megabytes for a client that never reads."""
_DESCRIPTORS_FOR_SAVING = 8
_RETRY_DELAY = 0.1
_OUT_OF_RESOURCES = (errno.EMFILE, errno.ENFILE, errno.ENOBUFS, errno.ENOMEM)
_NO_DESCRIPTORS = "This engine is out of file descriptors. Try again later."


class Session(Protocol):
    """A session is whatever handles a new connection."""

    connection: Connection


NewSession = Callable[[Ends, Lobby, Callable[[], None]], Session]
"""This makes a session, which calls the last argument when its connection has gone."""


class Acceptor:
    """An acceptor takes clients from a listening socket, from when it is made until `close`."""

    def __init__(
        self, listener: socket.socket, lobby: Lobby, new_session: NewSession = ClientSession
    ) -> None:
        self._listener = listener
        self._lobby = lobby
        self._new_session = new_session
        self._loop = lobby.loop
        self._connection_count = 0
        self._starting: set[asyncio.Task[object]] = set()
        """The event loop holds its tasks only weakly, so they are kept here until they are done."""
        self._spare_descriptor: int | None = _open_spare_descriptor()
        listener.setblocking(False)
        self._start_accepting()

    def close(self) -> None:
        """Stop accepting, and free the port."""
        self._loop.remove_reader(self._listener)
        self._listener.close()
        self._give_up_spare_descriptor()

    def adopt(self, client: socket.socket, new_session: NewSession) -> None:
        """Serve a connection that another process has accepted. No crowd at our port stops it."""
        try:
            ends = _ends_of(client, *client.getpeername()[:2])
        except OSError:  # The client has gone already.
            client.close()
        else:
            self._start(client, new_session(ends, self._lobby, self._on_gone).connection)

    def _start_accepting(self) -> None:
        self._loop.add_reader(self._listener, self._accept)

    def _accept(self) -> None:
        for _ in range(_ACCEPTS_AT_ONCE):
            try:
                client, address = self._listener.accept()
            except BlockingIOError:
                return
            except OSError as error:
                if error.errno in _OUT_OF_RESOURCES:
                    self._refuse_with_spare_descriptor()
                return
            if address:
                self._admit(client, host=address[0], port=address[1])
            else:  # macOS gives no address for a client that has gone already.
                client.close()

    def _admit(self, client: socket.socket, host: str, port: int) -> None:
        try:
            self._check_limits(client)
            ends = _ends_of(client, host, port)
            session = self._new_session(ends, self._lobby, self._on_gone)
        except RefusalError as refusal:
            _refuse(client, str(refusal))
        except OSError:  # The client has gone already.
            client.close()
        else:
            self._start(client, session.connection)

    def _check_limits(self, client: socket.socket) -> None:
        most = self._lobby.limits.max_connections
        if self._connection_count >= most:
            why = f"This engine has its limit of {most} connections. Try again later."
            raise RefusalError(ErrorCode.FULL, why)
        if _is_needed_for_saving(client.fileno()):
            raise RefusalError(ErrorCode.FULL, _NO_DESCRIPTORS)

    def _start(self, client: socket.socket, connection: Connection) -> None:
        with contextlib.suppress(OSError):
            client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            client.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _SEND_BUFFER)
        self._connection_count += 1
        task = asyncio.create_task(self._loop.connect_accepted_socket(lambda: connection, client))
        self._starting.add(task)
        task.add_done_callback(self._starting.discard)

    def _on_gone(self) -> None:
        self._connection_count -= 1

    def _refuse_with_spare_descriptor(self) -> None:
        """Give up the spare descriptor, refuse one client with it, and take it back."""
        self._give_up_spare_descriptor()
        with contextlib.suppress(OSError):
            client, _ = self._listener.accept()
            _refuse(client, _NO_DESCRIPTORS)
        try:
            self._spare_descriptor = _open_spare_descriptor()
        except OSError:
            # Something else has taken it. Waiting clients would now wake the loop without end.
            self._loop.remove_reader(self._listener)
            self._loop.call_later(_RETRY_DELAY, self._start_accepting)

    def _give_up_spare_descriptor(self) -> None:
        if self._spare_descriptor is not None:
            os.close(self._spare_descriptor)
            self._spare_descriptor = None


def _open_spare_descriptor() -> int:
    return os.open(os.devnull, os.O_RDONLY)


def _ends_of(client: socket.socket, host: str, port: int) -> Ends:
    own_host, own_port = client.getsockname()[:2]
    return Ends(_without_ipv6_prefix(host), port, _without_ipv6_prefix(own_host), own_port)


def _without_ipv6_prefix(host: str) -> str:
    """Return an IPv4 address in its own form, though it came to an IPv6 socket."""
    return host.removeprefix("::ffff:")


def _is_needed_for_saving(descriptor: int) -> bool:
    """Say whether this is one of the last few descriptors, which are left for scores and replays.

    Descriptors are handed out lowest first, so a high one means that all the lower ones are in use.
    """
    limit, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
    return limit != resource.RLIM_INFINITY and descriptor >= limit - _DESCRIPTORS_FOR_SAVING


def _refuse(client: socket.socket, why: str) -> None:
    """Tell a client that the engine is full, without ever waiting, and close its socket."""
    log.warning("refused a connection: %s", why)
    with client, contextlib.suppress(OSError):
        client.setblocking(False)
        client.send(MARKER + b"\n" + encode([m.Error(ErrorCode.FULL, why)]))
        client.shutdown(socket.SHUT_WR)
        # Closing with input unread would reset the connection, and could discard that line.
        client.recv(4096)
