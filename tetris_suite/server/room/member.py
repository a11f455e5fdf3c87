"""A member is a connection as a room sees it: who it is, where it sits, and how to write to it."""

from dataclasses import dataclass
from typing import Protocol

from tetris_suite.core.game.person import QUIZ_CLIENT, Person
from tetris_suite.core.protocol import messages as m
from tetris_suite.core.protocol.dialect import Dialect
from tetris_suite.core.protocol.enums import ErrorCode, Role


class Peer(Protocol):
    """A peer is the socket of a member."""

    def send(self, data: bytes) -> None:
        """Send these bytes without ever waiting."""

    def close(self) -> None:
        """Close the socket, after all that has been sent."""


@dataclass(eq=False)
class Member:
    """A member starts as a quiz-protocol client without a seat. A HELLO fills in the rest."""

    peer: Peer
    address: str = ""
    id: int = 0
    """The admin picks a member out by this number."""
    person: Person = QUIZ_CLIENT
    is_gateway: bool = False
    """The member watches for our own gateway's wall, and is nobody whom the admin could remove."""

    role: Role | None = None
    """The role is None until the member is seated, and again once it has left."""
    board: int = 1
    """The member is sent the lines of this board."""
    has_claimed: bool = False
    """The member has sent a command of its seat, or has asked for the seat by name."""
    is_choosing: bool = False
    """The member is an active chooser: it has picked, or has sent HELLO for that seat."""

    dialect: Dialect | None = None
    """The member has this dialect, in place of the room's."""
    extended: bool = False
    """The member has sent HELLO, and so speaks the extended protocol."""
    token: str | None = None
    bot: str | None = None
    """A bot gives its skill here."""
    console: str | None = None
    """Players who share a keyboard give the same value here."""
    keeps_alive: bool = False
    """The member asked for keepalive, so it will try to come back if its connection is lost."""
    reserves: bool = False
    """The member asked for its seat to be reserved if its connection is lost."""
    is_ready: bool = True
    """No game or match starts for a player who has come back to find none, until it asks."""

    @property
    def label(self) -> str:
        return self.person.label

    def accept_hello(self, hello: m.Hello, token: str) -> None:
        """Note what a client says of itself in its HELLO, and the token that it is given."""
        self.extended = True
        self.token = token
        self.bot = hello.bot
        self.console = hello.console
        self.keeps_alive = bool(hello.keepalive)
        self.reserves = bool(hello.reserve)
        self.is_ready = hello.ready is not False
        self.is_choosing = hello.role is Role.CHOOSER


class RefusalError(Exception):
    """A client is refused: it is sent this as an ERROR line, and its connection is closed."""

    def __init__(self, code: str, text: str) -> None:
        super().__init__(text)
        self.code = code


def wrong_seat(role: Role, word: str) -> m.Error:
    """Return the answer to a command that this role may not send. The connection stays open."""
    return m.Error(ErrorCode.WRONG_SEAT, f"A {role} may not send {word}.")
