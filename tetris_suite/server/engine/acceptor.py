"""Accepts connections, and refuses those past a limit."""

import asyncio
import contextlib
import errno
import logging
import os
import resource
import socket

from tetris_suite.core.protocol.diffs import MARKER
from tetris_suite.core.protocol.extended_codec import encode
from tetris_suite.core.protocol.messages import Error
from tetris_suite.server.engine.connection import Connection
from tetris_suite.server.engine.identity import Ends
from tetris_suite.server.engine.lobby import Lobby
from tetris_suite.server.room.member import RefusalError

log = logging.getLogger(__name__)

_ACCEPTS_AT_ONCE = 16
# The kernel would otherwise hold megabytes for a client that never reads.
_SEND_BUFFER = 32 * 1024
_DESCRIPTORS_FOR_SAVING = 8
_NO_DESCRIPTORS = "This engine is out of file descriptors. Try again later."


class Acceptor:
    """Out of descriptors, asyncio's own server stops accepting for a second. This sends ERROR."""

    def __init__(self, listener: socket.socket, lobby: Lobby) -> None:
        self._listener = listener
        self._lobby = lobby
        self._loop = lobby.loop
        self._count = 0
        self._starting: set[asyncio.Task[object]] = set()
        self._spare: int | None = os.open(os.devnull, os.O_RDONLY)
        listener.setblocking(False)
        self._open()

    def close(self) -> None:
        self._loop.remove_reader(self._listener)
        self._listener.close()

    def _open(self) -> None:
        self._loop.add_reader(self._listener, self._accept)

    def _accept(self) -> None:
        for _ in range(_ACCEPTS_AT_ONCE):
            try:
                client, address = self._listener.accept()
            except BlockingIOError:
                return
            except OSError as error:
                if error.errno in (errno.EMFILE, errno.ENFILE, errno.ENOBUFS, errno.ENOMEM):
                    self._refuse_with_spare()
                return
            if address:
                self._admit(client, *address[:2])
            else:  # On macOS, if the client has gone already.
                client.close()

    def _admit(self, client: socket.socket, host: str, port: int) -> None:
        if self._count >= self._lobby.limits.max_connections:
            why = f"This engine has its limit of {self._count} connections. Try again later."
            _refuse(client, why)
            return
        if _is_needed_for_saving(client):
            _refuse(client, _NO_DESCRIPTORS)
            return
        try:
            own_host, own_port = client.getsockname()[:2]
            ends = Ends(_plain(host), port, _plain(own_host), own_port)
            connection = Connection(ends, self._lobby, self._forget)
        except RefusalError as refusal:
            _refuse(client, str(refusal))
            return
        except OSError:  # It has gone already.
            client.close()
            return
        with contextlib.suppress(OSError):
            client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            client.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _SEND_BUFFER)
        self._count += 1
        task = asyncio.create_task(self._loop.connect_accepted_socket(lambda: connection, client))
        self._starting.add(task)
        task.add_done_callback(self._starting.discard)

    def _forget(self) -> None:
        self._count -= 1

    def _refuse_with_spare(self) -> None:
        """Give up a descriptor that was kept for this, just long enough to refuse."""
        if self._spare is not None:
            os.close(self._spare)
            self._spare = None
        with contextlib.suppress(OSError):
            _refuse(self._listener.accept()[0], _NO_DESCRIPTORS)
        try:
            self._spare = os.open(os.devnull, os.O_RDONLY)
        except OSError:
            self._loop.remove_reader(self._listener)
            self._loop.call_later(0.1, self._open)


def _plain(host: str) -> str:
    """Give an IPv4 address in its own form, though it came to an IPv6 socket."""
    return host.removeprefix("::ffff:")


def _is_needed_for_saving(client: socket.socket) -> bool:
    """Descriptors are handed out lowest first, so the highest few can be kept for files."""
    limit = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    return limit != resource.RLIM_INFINITY and client.fileno() >= limit - _DESCRIPTORS_FOR_SAVING


def _refuse(client: socket.socket, why: str) -> None:
    log.warning("refused a connection: %s", why)
    with client, contextlib.suppress(OSError):
        client.setblocking(False)
        client.send(MARKER + b"\n" + encode([Error("full", why)]))
        client.shutdown(socket.SHUT_WR)
        client.recv(4096)
