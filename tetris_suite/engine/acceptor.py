"""Accepts connections, and refuses those past a limit."""

import asyncio
import contextlib
import errno
import logging
import os
import resource
import socket
from collections import Counter

from tetris_suite.engine.connection import Connection
from tetris_suite.engine.lobby import Lobby
from tetris_suite.protocol.diffs import MARKER
from tetris_suite.protocol.extended_codec import encode
from tetris_suite.protocol.messages import Error

log = logging.getLogger(__name__)

_ACCEPTS_AT_ONCE = 16
# The kernel would otherwise hold megabytes for a client that never reads.
_SEND_BUFFER = 32 * 1024
_DESCRIPTORS_FOR_SAVING = 8
_NO_DESCRIPTORS = "This engine is out of file descriptors."


class Acceptor:
    """Out of descriptors, asyncio's own server stops accepting for a second. This sends ERROR."""

    def __init__(self, listener: socket.socket, lobby: Lobby) -> None:
        self._listener = listener
        self._lobby = lobby
        self._loop = lobby.loop
        self._from_host: Counter[str] = Counter()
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
                self._admit(client, address[0].removeprefix("::ffff:"), address[1])
            else:  # On macOS, if the client has gone already.
                client.close()

    def _admit(self, client: socket.socket, host: str, port: int) -> None:
        limits = self._lobby.limits
        if self._count >= limits.max_connections:
            _refuse(client, f"This engine has its limit of {self._count} connections.")
            return
        if self._from_host[host] >= limits.max_per_address:
            count = limits.max_per_address
            _refuse(client, f"This engine has its limit of {count} connections from {host}.")
            return
        if _is_needed_for_saving(client):
            _refuse(client, _NO_DESCRIPTORS)
            return
        with contextlib.suppress(OSError):  # It may have gone already.
            client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            client.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _SEND_BUFFER)
        self._count += 1
        self._from_host[host] += 1
        connection = Connection(host, port, self._lobby, lambda: self._forget(host))
        task = asyncio.create_task(self._loop.connect_accepted_socket(lambda: connection, client))
        self._starting.add(task)
        task.add_done_callback(self._starting.discard)

    def _forget(self, host: str) -> None:
        self._count -= 1
        self._from_host[host] -= 1
        if not self._from_host[host]:
            del self._from_host[host]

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


def _is_needed_for_saving(client: socket.socket) -> bool:
    """Descriptors are handed out lowest first, so the highest few can be kept for files."""
    limit = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    return limit != resource.RLIM_INFINITY and client.fileno() >= limit - _DESCRIPTORS_FOR_SAVING


def _refuse(client: socket.socket, why: str) -> None:
    log.warning("refused a connection: %s", why)
    with client, contextlib.suppress(OSError):
        client.setblocking(False)
        client.send(MARKER + b"\n" + encode([Error("full", f"{why} Try again later.")]))
        client.shutdown(socket.SHUT_WR)
        client.recv(4096)
