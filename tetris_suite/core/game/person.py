"""Who someone is. A name alone does not say, as two pupils may both be Sam.

A person is a key with a name. The key is a random secret that a client keeps, so two Sams are two
people; and the name counts too, so two children who share a tablet are two people as well. For a
client that sends no key, the name is all that there is to go by.
"""

import hashlib
from enum import IntEnum
from typing import NamedTuple

from tetris_suite.base.names import folded, numbered

GUEST_NAME = "guest"
_QUIZ_CLIENTS_NAME = "classic"


class Origin(IntEnum):
    """How close someone is to the user who runs the engine."""

    GUEST = 0
    LOCAL = 1
    """A program on the engine's machine that lacks that user's key, such as their own script."""
    HOST = 2


class Person(NamedTuple):
    name: str
    id: str
    """A hash of the key and the name. It is stored, and is never sent or shown."""
    has_key: bool = False
    origin: Origin = Origin.GUEST
    number: int = 1
    """Which of this hosting's people of that name this is."""

    @classmethod
    def called(cls, name: str, key: str | None = None) -> "Person":
        return cls(name, _hash(f"key {key or ''}", name), has_key=bool(key))

    @classmethod
    def host(cls, name: str) -> "Person":
        """The host's key is left out of the hash, as it differs from one port to the next."""
        return cls(name, _hash("host", name), has_key=True, origin=Origin.HOST)

    @property
    def label(self) -> str:
        """The name as everyone sees it, such as `Sam (2)`."""
        return numbered(self.name, self.number)

    @property
    def is_anonymous(self) -> bool:
        """The client gave no key and no name, so this may be any number of people."""
        return not self.has_key and folded(self.name) in (GUEST_NAME, _QUIZ_CLIENTS_NAME)

    def is_proved_to_be(self, other: "Person | None") -> bool:
        return self.has_key and other is not None and self.id == other.id

    def is_proved_not_to_be(self, other: "Person") -> bool:
        """Without a key or a name, a client may be anyone."""
        if not other.has_key or self.is_anonymous:
            return False
        if self.has_key:
            return self.id != other.id
        return folded(self.name) != folded(other.name)


def _hash(proof: str, name: str) -> str:
    return hashlib.sha256(f"{proof}\n{folded(name)}".encode(errors="replace")).hexdigest()[:32]


QUIZ_CLIENT = Person.called(_QUIZ_CLIENTS_NAME)
