"""Passes bytes unchanged between a client and an engine, and reads the board from them."""

import select
import socket

from tetris_suite.base import sockets
from tetris_suite.interop.check.engine.decoder import BoardDecoder
from tetris_suite.interop.check.logged_socket import LoggedSocket


class Link:
    """One connection of the client's, and the one to the engine that stands for it."""

    def __init__(self, client: socket.socket, engine: socket.socket) -> None:
        self.stream = BoardDecoder()
        self.bytes_passed = 0
        self.closed_by: str | None = None
        # Each is named for the side whose bytes it sends, so that its log reads as that side's.
        self.to_engine = LoggedSocket(engine, "client", self._from_engine)
        self.to_client = LoggedSocket(client, "engine", self._from_client)

    def pass_on_close(self) -> None:
        if not self.closed_by and (self.to_engine.closed or self.to_client.closed):
            self.closed_by = "engine" if self.to_engine.closed else "client"
            self.close()

    def close(self) -> None:
        self.to_engine.close()
        self.to_client.close()

    def _from_engine(self, data: bytes) -> None:
        self.bytes_passed += len(data)
        self.to_client.send(data)
        self.stream.feed(data)

    def _from_client(self, data: bytes) -> None:
        self.bytes_passed += len(data)
        self.to_engine.send(data)


class Relay:
    def __init__(self, engine: tuple[str, int]) -> None:
        self.links: list[Link] = []
        self._engine = engine
        self._listener = sockets.listen(sockets.LOOPBACK, 0)
        self._visitors: list[LoggedSocket] = []
        self.address = sockets.address_of(self._listener)

    @property
    def link(self) -> Link:
        """The first that is open, as a client may have made a trial connection; else the last."""
        return next((link for link in self.links if not link.closed_by), self.links[-1])

    @property
    def sources(self) -> list[LoggedSocket]:
        ends = [end for link in self.links for end in (link.to_engine, link.to_client)]
        return ends + self._visitors

    def keep_up(self) -> None:
        """Pass on each new connection, and each that has ended. Raises OSError."""
        for link in self.links:
            link.pass_on_close()
        if select.select([self._listener], [], [], 0)[0]:
            engine = self._connect()
            self.links.append(Link(self._listener.accept()[0], engine))

    def add_visitor(self, greeting: bytes) -> None:
        """Another client of the engine, which says no more than this. Raises OSError."""
        self._visitors.append(LoggedSocket(self._connect(), "visitor", len))
        self._visitors[-1].send(greeting)

    def close(self) -> None:
        self._listener.close()
        for source in self.sources:
            source.close()

    def _connect(self) -> socket.socket:
        return socket.create_connection(self._engine, timeout=5)
