"""The folder of automatic replays, and which of them are kept.

Other engines may share the folder, and the user may keep files of their own in it. So the score
store has a list of the replays that engines have written, and only a file on that list is ever
deleted. That also protects the replays of a store that was moved aside, as the new store has never
heard of them.

The list has a pool for each origin: the host's games, this machine's, and guests'. A pool keeps its
newest replays and its best, and no game can push a replay out of another pool. The replay of
a game that can be continued is not on the list at all: see `unfinished`.
"""

import contextlib
import os
import re
import time
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from tetris_suite.core.game.person import Origin

if TYPE_CHECKING:
    import sqlite3

KEPT = 100
"""Each pool keeps this many of its newest replays, besides its best."""
BEST_KEPT = 10
"""Each pool keeps this many of the best games of each table and group."""

_OWN_NAME = re.compile(r"[0-9]{8}-[0-9]{6}-[0-9a-f]{8}\.replay")
_MILLISECOND = 1_000_000
"""A file's times are in nanoseconds."""

_INSERT = """INSERT INTO replays (name, pool, contest, grp, merit, score)
    VALUES (?, ?, ?, ?, ?, ?)"""
# Age goes by `id`, which a clock that goes back cannot upset.
_SURPLUS = f"""WITH placed AS (
    SELECT *, row_number() OVER (
        PARTITION BY pool, contest, grp ORDER BY merit DESC, score DESC, id) AS place
    FROM replays
), aged AS (
    SELECT id, name, row_number() OVER (PARTITION BY pool ORDER BY id DESC) AS age
    FROM placed WHERE contest IS NULL OR place > {BEST_KEPT}
) SELECT id, name FROM aged WHERE age > {KEPT}"""


class WrittenReplay(NamedTuple):
    """A written replay is one line of the store's list."""

    name: str
    pool: Origin
    contest: str | None = None
    """This is the key of the game's score table. It is None for a round, or an unranked game."""
    group: int = 0
    merit: int = 0
    score: int = 0


def add_to_pools(db: "sqlite3.Connection", replays: Iterable[WrittenReplay]) -> list[str]:
    """Put these on the store's list, and return the names of those that they push off it."""
    for replay in replays:
        # After a crash, the next engine may list a replay that had only just been listed.
        db.execute("DELETE FROM replays WHERE name = ?", (replay.name,))
        db.execute(_INSERT, replay)
    surplus = db.execute(_SURPLUS).fetchall()
    db.executemany("DELETE FROM replays WHERE id = ?", [(row_id,) for row_id, _ in surplus])
    return [name for _, name in surplus]


class ReplayFolder:
    """The replay folder names, orders and deletes the files themselves."""

    def __init__(self, data_folder: Path) -> None:
        self.folder = data_folder / "replays"
        self._newest_time: int | None = None

    def new_path(self) -> Path:
        """Name a replay that starts now."""
        return self.folder / f"{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(4).hex()}.replay"

    def newest_first(self) -> list[Path]:
        """List every replay in the folder, the last to be written first."""
        times = self._times()
        return sorted(times, key=lambda path: (times[path], path), reverse=True)

    def make_newest(self, path: Path) -> None:
        """Have a replay that has just ended sort first, even if the clock has gone back."""
        if self._newest_time is None:
            self._newest_time = max(self._times().values(), default=0)
        with contextlib.suppress(OSError):
            modified = path.stat().st_mtime_ns
            self._newest_time = max(modified, self._newest_time + _MILLISECOND)
            if self._newest_time != modified:
                os.utime(path, ns=(self._newest_time, self._newest_time))

    def path_of(self, name: str) -> Path | None:
        """Return the path of the replay of this name, if `new_path` can have made that."""
        return self.folder / name if _OWN_NAME.fullmatch(name) else None

    def delete(self, names: Iterable[str]) -> None:
        """Delete replays by their names. A name that `new_path` cannot have made is passed over."""
        for name in names:
            if path := self.path_of(name):
                with contextlib.suppress(OSError):
                    path.unlink()

    def _times(self) -> dict[Path, int]:
        """Find when each replay was last written."""
        times = {}
        for path in self.folder.glob("*.replay"):
            with contextlib.suppress(OSError):  # Another engine may be deleting it.
                facts = path.stat()
                if facts.st_size:  # A full disk leaves empty files.
                    times[path] = facts.st_mtime_ns
        return times
