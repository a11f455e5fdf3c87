"""A connection that joins no room: it lists an engine's rooms and scores, or moderates."""

from dataclasses import replace

from tetris_suite.client.blocking import Client
from tetris_suite.client.errors import ConnectionLostError, RefusedError
from tetris_suite.client.transport import Transport
from tetris_suite.client.view import Link
from tetris_suite.core.protocol import messages as m
from tetris_suite.core.protocol.dialect import Dialect
from tetris_suite.core.protocol.enums import Feature, Role

_LONGEST_ANSWER = 1_000_000


class RoomList(Client):
    """Raises ClientError. It owns the transport, and does not reconnect.

    An engine without the feature `listing` takes this connection for a spectator's.
    """

    def __init__(self, transport: Transport, password: str | None, admin: str | None = None):
        self._answer: list[m.Answer | m.Error] = []
        hello = m.Hello(Role.SPECTATOR, password=password, listing=True, admin=admin)
        super().__init__(transport, hello, Dialect(), False, self._note)

    @property
    def has_answered(self) -> bool:
        return self.view.link != Link.CONNECTING

    def has(self, feature: Feature) -> bool:
        return bool(self._core.welcome and feature in (self._core.welcome.features or ()))

    def fetch(self) -> list[m.RoomInfo]:
        """Empty if the engine lists none, as one with only the quiz protocol does."""
        rooms, view = self.rooms(), self.view
        if view.extended and view.link == Link.CLOSED:
            where = self._transport.address
            raise ConnectionLostError(f"the engine at {where} has closed the connection.")
        counted_in = None if self.has(Feature.LISTING) else view.room
        return [
            replace(room, spectators=max(0, room.spectators - (room.name == counted_in)))
            for room in rooms
        ]

    def ask(self, request: m.Request) -> tuple[list[m.Answer], int]:
        """The lines of the answer, and the count with which it ends."""
        self.sync()  # An engine that has answered once is given the time for a long search.
        self._answer.clear()
        self._core.request(request)
        self.sync()
        match self._answer:
            case [*_, m.Error(code, text)]:
                raise RefusedError(code, text)
            case [*lines, m.Done(count)]:
                return [line for line in lines if not isinstance(line, m.Error)], count
        where = self._transport.address
        raise ConnectionLostError(f"the engine at {where} did not finish its answer. Try again.")

    def __enter__(self) -> "RoomList":
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def _note(self, message: m.EngineMessage) -> None:
        if isinstance(message, m.Answer | m.Error) and len(self._answer) < _LONGEST_ANSWER:
            self._answer.append(message)
