"""A connection that only lists an engine's rooms."""

from dataclasses import replace

from tetris_suite.client.blocking import Client
from tetris_suite.client.errors import ConnectionLostError
from tetris_suite.client.transport import Transport
from tetris_suite.client.view import Link
from tetris_suite.protocol import messages as m
from tetris_suite.protocol.dialect import Dialect
from tetris_suite.protocol.enums import Feature, Role


class RoomList:
    """Raises ClientError. It owns the transport, and does not reconnect.

    An engine without the feature `listing` takes this connection for a spectator's.
    """

    def __init__(self, transport: Transport, password: str | None) -> None:
        self._address = transport.address
        self._counted_in: str | None = None
        hello = m.Hello(Role.SPECTATOR, password=password, listing=True)
        self._client = Client(transport, hello, Dialect(), False, self._on_message)

    @property
    def has_answered(self) -> bool:
        return self._client.view.link != Link.CONNECTING

    def fetch(self) -> list[m.RoomInfo]:
        """Empty if the engine lists none, as one with only the quiz protocol does."""
        rooms, view = self._client.rooms(), self._client.view
        if view.extended and view.link == Link.CLOSED:
            raise ConnectionLostError(f"the engine at {self._address} has closed the connection.")
        return [
            replace(room, spectators=max(0, room.spectators - (room.name == self._counted_in)))
            for room in rooms
        ]

    def __enter__(self) -> "RoomList":
        return self

    def __exit__(self, *error: object) -> None:
        self._client.close()

    def _on_message(self, message: m.EngineMessage) -> None:
        if isinstance(message, m.Welcome) and Feature.LISTING not in (message.features or ()):
            self._counted_in = message.room
