"""Passing bytes unchanged between a client and an engine, and reading the board from them."""

import select
import socket

from tetris_suite.base import sockets
from tetris_suite.interop.check.engine.decoder import BoardDecoder
from tetris_suite.interop.check.logged_socket import LoggedSocket
from tetris_suite.interop.matrix.results import Side


class RelayedLink:
    """A link is one connection of the client's, and the one to the engine that stands for it."""

    def __init__(self, client: socket.socket, engine: socket.socket) -> None:
        self.stream = BoardDecoder()
        self.bytes_passed = 0
        self.closed_by: Side | None = None
        # Each is named for the side whose bytes it sends, so that its log reads as that side's.
        self.to_engine = LoggedSocket(engine, who=Side.CLIENT, on_data=self._from_engine)
        self.to_client = LoggedSocket(client, who=Side.ENGINE, on_data=self._from_client)

    def pass_on_close(self) -> None:
        """If one side has closed its connection, note which, and close the other's."""
        if not self.closed_by and (self.to_engine.closed or self.to_client.closed):
            self.closed_by = Side.ENGINE if self.to_engine.closed else Side.CLIENT
            self.close()

    def close(self) -> None:
        """Close both connections."""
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
    """A relay listens at `address`, and links each client that comes to the engine."""

    def __init__(self, engine: tuple[str, int]) -> None:
        self.links: list[RelayedLink] = []
        self._engine = engine
        self._listener = sockets.listen(sockets.LOOPBACK, 0)
        self._visitors: list[LoggedSocket] = []
        self.address = sockets.address_of(self._listener)

    @property
    def link(self) -> RelayedLink:
        """The first open link, or else the last. A client may have made a trial connection."""
        for link in self.links:
            if not link.closed_by:
                return link
        return self.links[-1]

    @property
    def sources(self) -> list[LoggedSocket]:
        """Every socket that has to be read."""
        sources = []
        for link in self.links:
            sources += [link.to_engine, link.to_client]
        return sources + self._visitors

    def keep_up(self) -> None:
        """Pass on each new connection, and each that has ended. Raise OSError if that fails."""
        for link in self.links:
            link.pass_on_close()
        has_caller, _, _ = select.select([self._listener], [], [], 0)
        if has_caller:
            engine = self._connect()
            client, _ = self._listener.accept()
            self.links.append(RelayedLink(client, engine))

    def add_visitor(self, greeting: bytes) -> None:
        """Join the engine as one more client, which says only this. This may raise OSError."""
        visitor = LoggedSocket(self._connect(), who="visitor", on_data=lambda data: None)
        visitor.send(greeting)
        self._visitors.append(visitor)

    def close(self) -> None:
        """Stop listening, and close every connection."""
        self._listener.close()
        for source in self.sources:
            source.close()

    def _connect(self) -> socket.socket:
        return socket.create_connection(self._engine, timeout=5)
