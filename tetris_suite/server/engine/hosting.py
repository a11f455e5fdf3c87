"""A hosting: one run of an engine, and the people whom it has met."""

import secrets
from collections import Counter
from collections.abc import Callable, Collection, Iterable

from tetris_suite.base.names import folded, numbered
from tetris_suite.core.game.person import QUIZ_CLIENT, Person

_MOST_PEOPLE = 6000
"""Anyone can make up keys, so past this number some are forgotten."""
_FORGOTTEN_AT_ONCE = 1000


class Hosting:
    """The arguments are those of an earlier run, if this one continues it."""

    def __init__(
        self,
        id: str | None = None,
        people: Iterable[Person] = (),
        removed: Iterable[str] = (),
        hidden_rooms: Iterable[str] = (),
    ) -> None:
        self.id = id or secrets.token_hex(8)
        self.people: dict[str, Person] = {}
        """By their ids, from the one who joined longest ago."""
        self.removed = set(removed)
        """The ids of those whom the admin has removed."""
        self.hidden_rooms = set(hidden_rooms)
        """The folded names of the rooms that were named after them."""
        self.on_change: Callable[[], None] = lambda: None
        self._by_label: dict[str, Person] = {}
        self._last_number: Counter[str] = Counter()
        for person in (QUIZ_CLIENT, *people):
            self._note(person)

    @property
    def is_crowded(self) -> bool:
        return len(self.people) > _MOST_PEOPLE

    def with_number(self, person: Person) -> Person:
        """Return the person with the number that makes their label theirs alone, once admitted."""
        known = self.people.get(person.id)
        return person._replace(number=known.number if known else self._free_number(person.name))

    def admit(self, person: Person) -> None:
        is_news = self.people.get(person.id) != person
        self._note(person)
        if is_news:
            self.on_change()

    def forget_oldest(self, present_ids: Collection[str]) -> None:
        """Forget the people who joined longest ago, other than those who are still here."""
        have_left = [person for person in self.people.values() if person.id not in present_ids]
        for person in have_left[:_FORGOTTEN_AT_ONCE]:
            del self.people[person.id]
            del self._by_label[folded(person.label)]
            if self._last_number[folded(person.name)] == person.number:
                del self._last_number[folded(person.name)]

    def remove(self, person: Person, room_names: Iterable[str]) -> None:
        """Keep this person out, and the names of these rooms out of sight."""
        self.removed.add(person.id)
        self.hidden_rooms.update(map(folded, room_names))
        self.on_change()

    def keeps_out(self, person: Person) -> bool:
        """One nameless client cannot be told from the next, so none of them is kept out."""
        return person.id in self.removed and not person.is_anonymous

    def labelled(self, label: str) -> Person | None:
        return self._by_label.get(folded(label))

    def _free_number(self, name: str) -> int:
        number = self._last_number[folded(name)] + 1
        while self.labelled(numbered(name, number)):  # Someone may be called `Sam (2)`.
            number += 1
        return number

    def _note(self, person: Person) -> None:
        name = folded(person.name)
        self.people.pop(person.id, None)
        self.people[person.id] = self._by_label[folded(person.label)] = person
        self._last_number[name] = max(self._last_number[name], person.number)
