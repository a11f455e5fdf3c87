"""The people who have joined a shared game, and the file in which they outlast the gateway.

A host that is restarted gets a new name from its tunnel, so its visitors come back with neither
their keys nor their tokens. This list is then all that can lead them to their games.
"""

import contextlib
import json
import os
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from tetris_suite.base.files import write_secret

_PEOPLE_KEPT = 2000


@dataclass
class KnownPerson:
    """A known person is someone who has joined, as they were last seen."""

    address: str
    name: str | None
    first_key: str
    """The engine knows the person by this key."""
    present_key: str
    url: str
    """The tunnel had this address when the person last joined."""
    connections: int = 0


class KnownPeople:
    """This class has the latest people, oldest first. It stores them in `folder`, if given one."""

    def __init__(self, folder: Path | None) -> None:
        self._file = folder / "known-people.json" if folder else None
        self.all = _read(self._file) if self._file else []
        # A single thread does the writing, so that no disk can delay a key.
        self._writer = ThreadPoolExecutor(max_workers=1)
        self._last_write: Future[None] | None = None

    def add(self, person: KnownPerson) -> None:
        """Remember a newcomer."""
        self.all = [*self.all[-_PEOPLE_KEPT:], person]
        self._save()

    def move(self, person: KnownPerson, *, address: str, key: str, url: str) -> None:
        """Note how a known person has joined this time."""
        if (person.address, person.present_key, person.url) != (address, key, url):
            person.address = address
            person.present_key = key
            person.url = url
            self._save()

    def close(self) -> None:
        """Wait until the file is up to date."""
        self._writer.shutdown()

    def _save(self) -> None:
        last = self._last_write
        is_write_queued = last is not None and not (last.running() or last.done())
        if self._file and not is_write_queued:
            self._last_write = self._writer.submit(self._write, self._file)

    def _write(self, file: Path) -> None:
        rows = [(p.address, p.name, p.first_key, p.present_key, p.url) for p in self.all]
        draft = file.with_suffix(f".{os.getpid()}")
        # The host was warned at the start if this folder cannot be written.
        with contextlib.suppress(OSError):
            write_secret(draft, json.dumps(rows))
            draft.replace(file)


def _read(file: Path) -> list[KnownPerson]:
    """Return the people in a file, or none if it is missing or damaged."""
    try:
        return [
            KnownPerson(str(address), name and str(name), str(first), str(present), str(url))
            for address, name, first, present, url in json.loads(file.read_bytes())
        ]
    except (OSError, ValueError, TypeError):
        return []
