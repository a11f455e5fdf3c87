"""A hosting is one run of an engine, such as a lesson, and the people whom it has met.

Within a hosting, each person has a label that is theirs alone: the second Sam is `Sam (2)`. The
hosting also remembers whom the admin has removed.
"""

import secrets
from collections import Counter
from collections.abc import Callable, Collection, Iterable

from tetris_suite.base.names import folded, numbered
from tetris_suite.core.game.person import QUIZ_CLIENT, Person

_MOST_PEOPLE = 6000
"""Anyone can make up keys, so past this number some people are forgotten."""
_FORGOTTEN_AT_ONCE = 1000


class Hosting:
    """A new hosting takes no arguments. One that continues an earlier run is given that run's."""

    def __init__(
        self,
        *,
        id: str | None = None,
        people: Iterable[Person] = (),
        removed: Iterable[str] = (),
        hidden_rooms: Iterable[str] = (),
    ) -> None:
        self.id = id or secrets.token_hex(8)
        self.people: dict[str, Person] = {}
        """The people by their ids, starting with the one who joined longest ago."""
        self.removed = set(removed)
        """The ids of the people whom the admin has removed."""
        self.hidden_rooms = set(hidden_rooms)
        """The folded names of the rooms that were named after those people."""
        self.on_change: Callable[[], None] = lambda: None
        self._by_label: dict[str, Person] = {}
        self._last_number: Counter[str] = Counter()
        """For each folded name, the highest number that has been given to it."""
        for person in (QUIZ_CLIENT, *people):
            self._remember(person)

    @property
    def is_crowded(self) -> bool:
        """So many people are remembered that it is time for `forget_oldest`."""
        return len(self.people) > _MOST_PEOPLE

    def with_number(self, person: Person) -> Person:
        """Return the person with the number that makes their label theirs alone, once admitted."""
        if known := self.people.get(person.id):
            return person._replace(number=known.number)
        return person._replace(number=self._free_number(person.name))

    def admit(self, person: Person) -> None:
        """Remember a person who has joined a room, and so give them their number for good."""
        is_news = self.people.get(person.id) != person
        self._remember(person)
        if is_news:
            self.on_change()

    def forget_oldest(self, present_ids: Collection[str]) -> None:
        """Forget the people who joined longest ago, other than those who are still here."""
        have_left = [person for person in self.people.values() if person.id not in present_ids]
        for person in have_left[:_FORGOTTEN_AT_ONCE]:
            del self.people[person.id]
            del self._by_label[folded(person.label)]
            name = folded(person.name)
            if self._last_number[name] == person.number:
                del self._last_number[name]

    def remove(self, person: Person, room_names: Iterable[str]) -> None:
        """Keep this person out, and the names of these rooms out of sight."""
        self.removed.add(person.id)
        self.hidden_rooms.update(folded(name) for name in room_names)
        self.on_change()

    def keeps_out(self, person: Person) -> bool:
        """Say whether to refuse this person. Nameless clients are all alike, so none is refused."""
        return person.id in self.removed and not person.is_anonymous

    def labelled(self, label: str) -> Person | None:
        """Return the person who has this label."""
        return self._by_label.get(folded(label))

    def _free_number(self, name: str) -> int:
        number = self._last_number[folded(name)] + 1
        while self.labelled(numbered(name, number)):  # Someone's real name may be `Sam (2)`.
            number += 1
        return number

    def _remember(self, person: Person) -> None:
        self.people.pop(person.id, None)  # Someone who joins again goes to the end of the order.
        self.people[person.id] = person
        self._by_label[folded(person.label)] = person
        name = folded(person.name)
        self._last_number[name] = max(self._last_number[name], person.number)
