"""Each room of a hosting has a file, from which an engine that continues the hosting restores it.

A file is rewritten whenever a token, a match's standing or the room's game changes, which is
seldom. A thread does that, so no disk can delay a game. The file is deleted when its room closes,
or when nobody is left who could come back. It stays when the engine stops.
"""

import contextlib
import hashlib
import json
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from typing import Any, NamedTuple

from tetris_suite.base.errors import TetrisError
from tetris_suite.base.field_types import checked
from tetris_suite.base.files import replace_text
from tetris_suite.base.log import warn_user
from tetris_suite.base.names import folded
from tetris_suite.core.game.person import Person
from tetris_suite.core.protocol import messages as m
from tetris_suite.core.protocol.enums import Role
from tetris_suite.core.protocol.extended_codec import decode_engine_line, encode
from tetris_suite.core.rules.match_settings import SOLO, MatchSettings
from tetris_suite.core.rules.settings import Settings
from tetris_suite.server.room.saved import SavedMatch, SavedMember, SavedRoom, SavedSeat

# Both are in seconds.
_WAIT_FOR_SCORES = 0.25
_LONGEST_FINISH = 5


class RoomRecord(NamedTuple):
    """A record is all that a room's file holds."""

    name: str
    settings: Settings
    match: MatchSettings
    maker: Person | None
    room: SavedRoom
    replay: str | None
    """The room's game on one board has the replay of this name."""


class RoomFiles:
    """The room files are those in one folder. A room is known by its key, the folded name.

    `wait_for_scores` waits some seconds at most until the rounds that have ended are stored.
    """

    def __init__(
        self, folder: Path, wait_for_scores: Callable[[float], None], *, keeps_main: bool
    ) -> None:
        self._keeps_main = keeps_main
        self._folder = folder
        self._wait_for_scores = wait_for_scores
        self._writer = ThreadPoolExecutor(max_workers=1)
        self._unwritten: dict[Path, RoomRecord | None] = {}
        """Only the latest change of each room is written."""
        self._written: set[str] = set()
        self._left_by_earlier_run: set[str] = set()
        with contextlib.suppress(OSError):
            self._left_by_earlier_run = set(os.listdir(folder))
        if not keeps_main:
            self._left_by_earlier_run.discard(self._path(m.MAIN_ROOM).name)
        self._is_finished = False
        self._has_warned = False

    @property
    def has_any_earlier(self) -> bool:
        return bool(self._left_by_earlier_run)

    def has_earlier(self, key: str) -> bool:
        """Tell whether an earlier run has left a file for this room, which is still to be used."""
        return self.has_any_earlier and self._path(key).name in self._left_by_earlier_run

    def read_earlier(self, key: str) -> RoomRecord | None:
        """Read that file, or give None if it is damaged. Call this from another thread."""
        record = _read(self._path(key))
        return record if record and folded(record.name) == key else None

    def names_of_earlier(self) -> list[str]:
        """Read the names of the rooms that have such files. Call this from another thread."""
        records = [_read(self._folder / name) for name in self._left_by_earlier_run.copy()]
        return [record.name for record in records if record]

    def take_over(self, key: str) -> None:
        """Make the file of an earlier run this one's, to be replaced or deleted."""
        self._left_by_earlier_run.discard(self._path(key).name)
        self._written.add(key)

    def save(self, key: str, record: RoomRecord) -> None:
        """Bring a room's file up to date. A room to which nobody can return needs none."""
        if record.room.seats and (self._keeps_main or key != m.MAIN_ROOM):
            self.take_over(key)
            self._write_soon(key, record)
        else:
            self.delete(key)

    def delete(self, key: str) -> None:
        """Delete the file that this run has for a room, if it has one."""
        if key in self._written:
            self._written.discard(key)
            self._write_soon(key, record=None)

    def finish(self) -> None:
        """Leave the files as they are from now on, and wait a few seconds at most for the disk."""
        self._is_finished = True
        if self._written or self._unwritten:
            wait([self._writer.submit(lambda: None)], timeout=_LONGEST_FINISH)
        self._writer.shutdown(wait=False, cancel_futures=True)

    def _path(self, key: str) -> Path:
        # A room's name is a user's text, and must not become a path.
        return self._folder / f"{hashlib.sha256(key.encode()).hexdigest()[:32]}.json"

    def _write_soon(self, key: str, record: RoomRecord | None) -> None:
        if not self._is_finished:
            path = self._path(key)
            self._unwritten[path] = record
            self._writer.submit(self._write, path)

    def _write(self, path: Path) -> None:
        if path not in self._unwritten:
            return
        record = self._unwritten.pop(path)
        if record is None or record.match.boards > 1:
            # If we are killed in between, the round is played again and replaces what was stored.
            # The other way round, a round would be missing from the scores.
            self._wait_for_scores(_WAIT_FOR_SCORES)
        try:
            if record is None:
                path.unlink(missing_ok=True)
            else:
                self._folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                replace_text(path, json.dumps(_json_of(record)))
        except (OSError, TetrisError) as error:
            if not self._has_warned:
                self._has_warned = True
                warn_user(f"a restart will not bring rooms back: {error}")


def _read(path: Path) -> RoomRecord | None:
    try:
        return checked(_record_of(json.loads(path.read_bytes())))
    except (OSError, ValueError, TypeError, KeyError, AttributeError):
        return None


def _json_of(record: RoomRecord) -> dict[str, object]:
    match = record.room.match
    return {
        "name": record.name,
        "settings": record.settings.values(),
        "match-settings": record.match.values(),
        "maker": record.maker,
        "replay": record.replay,
        "seats": record.room.seats,
        "match": match and {**match._asdict(), "summary": encode([match.summary]).decode()},
    }


def _record_of(content: dict[str, Any]) -> RoomRecord:
    seats = [
        checked(SavedSeat(Role(role), _member_of(holder), token_hash, has_closed_chooser_seat))
        for role, holder, token_hash, has_closed_chooser_seat in content["seats"]
    ]
    return RoomRecord(
        name=content["name"],
        settings=Settings.of(content["settings"]),
        match=SOLO.updated(content["match-settings"]),
        maker=content["maker"] and Person.of_fields(content["maker"]),
        room=checked(SavedRoom(seats, content["match"] and _match_of(content["match"]))),
        replay=content["replay"],
    )


def _match_of(content: dict[str, Any]) -> SavedMatch:
    summary = decode_engine_line(content["summary"].encode())
    if not isinstance(summary, m.Match):
        raise ValueError("it has no MATCH line")
    players = [_member_of(fields) for fields in content["players"]]
    return checked(SavedMatch(**content)._replace(summary=summary, players=players))


def _member_of(fields: list[Any]) -> SavedMember:
    person, *others = fields
    return checked(SavedMember(Person.of_fields(person), *others))
