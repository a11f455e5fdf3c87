"""What is saved of a room, so that it can be restored after the engine has restarted.

A restored room is one whose members have all just lost their connections. So what is saved is what
a room remembers of a member who is away, and where a match stood between two rounds. The game of a
solo room is not here: its replay has that.
"""

import hashlib
from typing import NamedTuple

from tetris_suite.core.game.person import Person
from tetris_suite.core.protocol import messages as m
from tetris_suite.core.protocol.enums import Role
from tetris_suite.server.room.member import Member


def hash_of(token: str) -> str:
    """Return what is kept of a token. It tells the right token, and is no use in its place."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


class _NoPeer:
    """A member who has yet to come back has no socket."""

    def send(self, data: bytes) -> None:
        pass

    def close(self) -> None:
        pass


class SavedMember(NamedTuple):
    """A saved member has those fields of a `Member` that outlast its connection."""

    person: Person
    board: int = 1
    extended: bool = True
    bot: str | None = None
    console: str | None = None
    reserves: bool = False

    @classmethod
    def of(cls, member: Member) -> "SavedMember":
        """Take what is to be saved of a member."""
        return cls(*(getattr(member, name) for name in cls._fields))

    def as_member(self, id: int) -> Member:
        """Make the member for whom a seat is kept."""
        return Member(peer=_NoPeer(), id=id, **self._asdict())


class SavedSeat(NamedTuple):
    """A saved seat is one whose token is still good."""

    role: Role
    holder: SavedMember
    token_hash: str
    has_closed_chooser_seat: bool


class SavedMatch(NamedTuple):
    """A saved match is under way. Its present round is to be played again from the start."""

    id: str
    summary: m.Match
    players: list[SavedMember]
    entrants: list[int]
    """These boards began the present round."""
    contenders: list[int]
    """These boards have not forfeited."""


class SavedRoom(NamedTuple):
    """A saved room is all that a room itself has to save."""

    seats: list[SavedSeat]
    match: SavedMatch | None = None

    def knows(self, token: str | None, person: Person) -> bool:
        """Tell whether this client proves, by its token or its key, that it had a seat here."""
        for seat in self.seats:
            has_token = token and hash_of(token) == seat.token_hash
            if has_token or person.is_proved_to_be(seat.holder.person):
                return True
        return False
