"""A connection, as a room sees it."""

from dataclasses import dataclass
from typing import Protocol

from tetris_suite.core.game.person import QUIZ_CLIENT, Person
from tetris_suite.core.protocol.enums import Role
from tetris_suite.core.protocol.messages import Error


class Peer(Protocol):
    """The socket of a member."""

    def send(self, data: bytes) -> None:
        """Never waits."""

    def close(self) -> None:
        """After what has been sent."""


@dataclass(eq=False)
class Member:
    peer: Peer
    address: str = ""
    id: int = 0
    """The number by which the admin picks it out."""
    role: Role | None = None
    """None until it is known what kind of client this is."""
    board: int = 1
    """The one whose lines it is sent."""
    extended: bool = False
    person: Person = QUIZ_CLIENT
    bot: str | None = None
    token: str | None = None
    console: str | None = None
    """The same for players who share a keyboard."""
    keeps_alive: bool = False
    """It asked for keepalive, so it will try to come back if its connection is lost."""
    reserves: bool = False
    """It asked for its seat to be kept if its connection is lost."""
    has_claimed: bool = False
    """It has sent a word of its seat, or asked for the seat by name."""
    is_choosing: bool = False
    """It is an active chooser: it has picked, or said HELLO for that seat."""
    is_gateway: bool = False
    """It watches for our own gateway's wall, and is nobody whom the admin could remove."""

    @property
    def label(self) -> str:
        return self.person.label


class RefusalError(Exception):
    """To be sent as an ERROR line, before the connection is closed."""

    def __init__(self, code: str, text: str) -> None:
        super().__init__(text)
        self.code = code


def wrong_seat(role: Role, word: str) -> Error:
    return Error("wrong-seat", f"A {role} may not send {word}.")
