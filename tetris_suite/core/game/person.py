"""Who someone is, and who played a game. A name alone does not say: two pupils may both be Sam.

A person is a key with a name. The key is a random secret that a client keeps, so two Sams are two
people; and the name counts too, so two children who share a tablet are two people as well. For a
client that sends no key, the name is all that there is to go by.
"""

import hashlib
from collections.abc import Sequence, Set
from enum import IntEnum
from typing import Any, NamedTuple

from tetris_suite.base.field_types import checked
from tetris_suite.base.names import folded, numbered

GUEST_NAME = "guest"
NO_CHOOSER = "none"
_QUIZ_CLIENTS_NAME = "classic"
_EASY_BOT = "bot easy"
# The easy bot picks the best piece, so it makes the game easier than no chooser does.
_KINDS_EASIEST_FIRST = (_EASY_BOT, NO_CHOOSER, "bot normal", "bot hard")


class Origin(IntEnum):
    """An origin is how close someone is to the user who runs the engine."""

    GUEST = 0
    LOCAL = 1
    """This is a program on the engine's machine without that user's key, such as their script."""
    HOST = 2


class Person(NamedTuple):
    """A person is whoever is behind a client, as far as an engine can tell."""

    name: str
    id: str
    """This is a hash of the key and the name. It is stored, and is never sent or shown."""
    has_key: bool = False
    origin: Origin = Origin.GUEST
    number: int = 1
    """This says which of the hosting's people of that name this is."""

    @classmethod
    def called(cls, name: str, key: str | None = None) -> "Person":
        """Identify the person who gives this name, and perhaps a key."""
        return cls(name, _hash(f"key {key or ''}", name), has_key=bool(key))

    @classmethod
    def host(cls, name: str) -> "Person":
        """Identify the engine's own user. Their key differs by port, so it is not in the hash."""
        return cls(name, _hash("host", name), has_key=True, origin=Origin.HOST)

    @classmethod
    def of_fields(cls, fields: Sequence[Any]) -> "Person":
        """Read a person who was stored as JSON. Raise TypeError or ValueError for other data."""
        person = cls(*fields)
        return checked(person._replace(origin=Origin(person.origin)))

    @property
    def label(self) -> str:
        """The name as everyone sees it, such as `Sam (2)`."""
        return numbered(self.name, self.number)

    @property
    def is_anonymous(self) -> bool:
        """The client gave no key and no name, so this may be any number of people."""
        return not self.has_key and folded(self.name) in (GUEST_NAME, _QUIZ_CLIENTS_NAME)

    def is_proved_to_be(self, other: "Person | None") -> bool:
        """Tell whether this person's key shows that they are the other one."""
        return self.has_key and other is not None and self.id == other.id

    def is_proved_not_to_be(self, other: "Person") -> bool:
        """Tell whether this must be someone else. A client with no key or name may be anyone."""
        if not other.has_key or self.is_anonymous:
            return False
        if self.has_key:
            return self.id != other.id
        return folded(self.name) != folded(other.name)


def _hash(proof: str, name: str) -> str:
    return hashlib.sha256(f"{proof}\n{folded(name)}".encode(errors="replace")).hexdigest()[:32]


QUIZ_CLIENT = Person.called(_QUIZ_CLIENTS_NAME)


class Participants(NamedTuple):
    """The participants are those who played a game. They decide which score table it is in."""

    player: Person = QUIZ_CLIENT
    player_bot: str | None = None
    """If the player is a bot, this is its skill."""
    chooser: Person | None = None
    """This is the last chooser who picked a piece."""
    chooser_kind: str = NO_CHOOSER

    @property
    def chooser_label(self) -> str:
        return self.chooser.label if self.chooser else ""

    @property
    def are_the_hosts(self) -> bool:
        """The engine's own user played the game, and no bot did."""
        return self.player.origin is Origin.HOST and not self.player_bot


def chooser_kind(bot: str | None) -> str:
    """Name a chooser's kind. There are only a few, so clients cannot make tables without limit."""
    if not bot:
        return "human"
    kind = f"bot {bot}"
    return kind if kind in _KINDS_EASIEST_FIRST else "bot other"


def easiest_kind(kinds: Set[str]) -> str:
    """Choose the kind under which to list a game whose pieces came from these kinds of chooser.

    It is the easiest of them, so that help cannot raise a score in a harder table. A person or
    another team's bot may be of any difficulty, and so makes the game `mixed`, unless the easy bot
    took part too.
    """
    if len(kinds) == 1:
        return min(kinds)
    if _EASY_BOT in kinds:
        return _EASY_BOT
    if kinds <= set(_KINDS_EASIEST_FIRST):
        return min(kinds, key=_KINDS_EASIEST_FIRST.index)
    return "mixed"
