"""Ask an engine for its rooms, its scores or an admin's action. This module does no I/O.

A question is followed by a PING. The reply is every line of an answer's kind that arrives before
the PONG, which also finds the end of a list that has no last line, as that of rooms has not.
"""

from dataclasses import replace
from typing import NamedTuple

from tetris_suite.client.errors import ConnectionLostError, RefusedError
from tetris_suite.core.protocol import messages as m
from tetris_suite.core.protocol.enums import ErrorCode, Feature, Role, Word

ROOMS = m.Command(Word.ROOMS)
MAX_ROOMS = 100_000
"""No engine of ours can be given more rooms than this."""

ReplyLine = m.Answer | m.RoomInfo | m.Error
_LIST_ENTRIES = (m.RoomInfo, m.Score, m.Standing)


def listing_hello(password: str | None, admin: str | None = None) -> m.Hello:
    """Return the HELLO of a connection that only asks questions, and joins no room.

    An engine without the feature `listing` takes it for a spectator's.
    """
    return m.Hello(Role.SPECTATOR, password=password, listing=True, admin=admin)


class RequestResult(NamedTuple):
    """A result has the lines that answer a request, and the count in the DONE that ends them."""

    lines: list[m.Answer]
    total: int


class Reply:
    """A reply collects the engine's answer to one question. `ClientCore.ask` makes it."""

    def __init__(
        self, address: str, *, ping: int, now: float, patience: float, max_lines: int
    ) -> None:
        self.ping = ping
        """The PONG with this number ends the reply."""
        self.lines: list[ReplyLine] = []
        self.is_pending = True
        """Neither the PONG has come, nor the end of the socket."""
        self.deadline = now + patience
        """An engine that has not finished by this time may be given up."""
        self._address = address
        self._patience = patience
        self._max_lines = max_lines
        self._is_whole = True

    def add(self, line: ReplyLine, now: float) -> None:
        """Take in a line that came before the PONG."""
        if len(self.lines) >= self._max_lines:
            self._is_whole = False
            return
        self.lines.append(line)
        # A long list takes time on a slow link, but an endless one must not be waited for.
        if isinstance(line, _LIST_ENTRIES) and len(self.lines) <= MAX_ROOMS:
            self.deadline = now + self._patience

    def finish(self) -> None:
        """End the reply, as its PONG has come."""
        self.is_pending = False

    def cut_off(self) -> None:
        """End the reply, as its PONG can no longer come."""
        self.is_pending = False
        self._is_whole = False

    @property
    def rooms(self) -> list[m.RoomInfo]:
        """Return the rooms that were listed. `check_rooms` tells whether they are all there."""
        return [line for line in self.lines if isinstance(line, m.RoomInfo)]

    def check_rooms(self) -> None:
        """Raise ConnectionLostError if the list of rooms was cut off, or had an error in it."""
        for line in self.lines:
            # `wrong-seat` is the answer to some earlier command.
            if isinstance(line, m.Error) and line.code != ErrorCode.WRONG_SEAT:
                raise self._rooms_error(line.text)
        if not self._is_whole:
            cause = "The engine disconnected, listed too many, or did not answer PING."
            raise self._rooms_error(cause)

    def result(self) -> RequestResult:
        """Return the answer to a request. Raise ClientError if it was refused or cut off."""
        match self.lines:
            case [*_, m.Error(code, text)]:
                raise RefusedError(code, text)
            case [*lines, m.Done(count)]:
                return RequestResult([line for line in lines if isinstance(line, m.Answer)], count)
        raise ConnectionLostError(
            f"the engine at {self._address} did not finish its answer. Try again."
        )

    def _rooms_error(self, cause: str) -> ConnectionLostError:
        return ConnectionLostError(f"the list of rooms from {self._address} is not whole. {cause}")


def without_listener(rooms: list[m.RoomInfo], welcome: m.Welcome | None) -> list[m.RoomInfo]:
    """Leave a listing connection out of the spectators, if its engine has counted it as one."""
    if welcome is None or Feature.LISTING in (welcome.features or ()):
        return rooms
    corrected = []
    for room in rooms:
        if room.name == welcome.room and room.spectators > 0:
            room = replace(room, spectators=room.spectators - 1)
        corrected.append(room)
    return corrected
