"""Recognises the visitors who come back after a tunnel has changed its name.

An engine gives a lost seat back to its person's key. But a browser keeps its key for one site, and
a console derives one for each host's name. So under a new name everyone has a new key, and would be
refused their own seat.

The gateway therefore remembers the keys that it has seen. Someone who comes with a new key, from
the same address and with the same name as a person who has not been seen since the change, is
taken for that person, and joins with their key. They have given the game's password by then. A
browser has lost its owner's name too, so one that gives none is taken for the only person who is
missing from its address.
"""

import contextlib
from collections.abc import Iterator
from dataclasses import replace

from tetris_suite.base.names import folded
from tetris_suite.core.protocol import messages as m
from tetris_suite.launcher.share_file import ShareFile
from tetris_suite.web.known_people import KnownPeople, KnownPerson
from tetris_suite.web.limits import Visitor

_NO_NAME = "guest"
"""The engine shows this for someone who gave no name, and so they may type it to return."""


class ReturningVisitors:
    """This class finds a visitor among the known people. Without a tunnel, it changes nothing."""

    def __init__(self, share_file: ShareFile | None, people: KnownPeople) -> None:
        self._share_file = share_file
        self._people = people

    @contextlib.contextmanager
    def recognised(self, hello: m.Hello, visitor: Visitor) -> Iterator[m.Hello]:
        """Give the HELLO to send for this visitor, who counts as here until the block ends."""
        person = self._person_for(hello, visitor)
        if person is None:
            yield hello
            return
        person.connections += 1
        try:
            yield replace(hello, person=person.first_key, name=hello.name or person.name)
        finally:
            person.connections -= 1

    def _person_for(self, hello: m.Hello, visitor: Visitor) -> KnownPerson | None:
        if not self._share_file or not hello.person:
            return None
        url = self._share_file.read().url
        candidates = self._who_might_be(hello)
        for person in candidates:
            if person.present_key == hello.person:
                self._people.move(person, address=visitor.address, key=hello.person, url=url)
                return person

        missing = [
            person
            for person in candidates
            if person.address == visitor.address and person.url != url
        ]
        if len(missing) > 1:
            missing = [person for person in missing if _has_name_in(hello, person)]
        if not missing or hello.token:  # Someone who has a token has a seat of their own.
            newcomer = KnownPerson(visitor.address, hello.name, hello.person, hello.person, url)
            self._people.add(newcomer)
            return newcomer
        for person in missing:
            if not person.connections:
                self._people.move(person, address=visitor.address, key=hello.person, url=url)
                return person
        return None  # The old connection may be dead, and the next try will find it gone.

    def _who_might_be(self, hello: m.Hello) -> list[KnownPerson]:
        if not hello.name:
            return self._people.all
        return [person for person in self._people.all if _has_name_in(hello, person)]


def _has_name_in(hello: m.Hello, person: KnownPerson) -> bool:
    return folded(hello.name or _NO_NAME) == folded(person.name or _NO_NAME)
