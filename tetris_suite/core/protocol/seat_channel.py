"""What the arena and its engine say to each other about the entrants' seats. This is private.

The two share a pair of Unix sockets. The arena accepts each entrant's connections, and passes them
over it, so the engine knows whose a connection is before it has read a byte.
"""

import json
from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

from tetris_suite.core.protocol.enums import Role

NOTICE_SIZE = 2


class SeatPlan(NamedTuple):
    """A plan says who is to have one seat."""

    role: Role
    board: int
    name: str
    """Everyone sees this name, whichever the program sends."""
    dialect: str | None = None
    """This built-in name or path replaces the engine's own dialect."""
    says_hello: bool = False
    """The program is ours, so the engine waits for its HELLO for however long that takes."""


class SeatEvent(IntEnum):
    """An event happens at one seat. The arena sends the first two, and the engine the others."""

    CONNECTED = 1
    """The program has made a connection, whose descriptor comes with this."""
    FORFEITED = 2
    """The program is out, and its rival is to play on without it."""
    SEATED = 3
    MOVED = 4
    """The program has made its first move or pick."""
    QUIT = 5


class SeatNotice(NamedTuple):
    """A notice tells of an event. Seats are numbered from 0, in the order of their plans."""

    event: SeatEvent
    seat: int

    @classmethod
    def read(cls, data: bytes) -> "SeatNotice":
        """Read what `bytes(notice)` has written."""
        event, seat = data
        return cls(SeatEvent(event), seat)


def write_plans(plans: Sequence[SeatPlan]) -> str:
    """Return the plans as one word of a command line."""
    return json.dumps(plans)


def read_plans(text: str) -> list[SeatPlan]:
    """Read what `write_plans` has written."""
    return [SeatPlan(Role(role), *rest) for role, *rest in json.loads(text)]
