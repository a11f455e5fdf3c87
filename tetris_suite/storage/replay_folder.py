"""The folder of automatic replays."""

import contextlib
import os
import re
import secrets
import time
from collections import deque
from collections.abc import Set
from pathlib import Path
from typing import NamedTuple

KEPT = 100
"""Replays kept besides those of the best scores and of running games."""
_ABANDONED_AFTER = 24 * 3600
_MILLISECOND = 1_000_000


class _Ended(NamedTuple):
    """A replay that will not change again."""

    modified: int
    score: int
    is_ours: bool


class ReplayFolder:
    """`prune` belongs to one thread. Other engines may share the folder."""

    def __init__(self, data_folder: Path) -> None:
        self.folder = data_folder / "replays"
        self._running: set[str] = set()
        self._just_ended: deque[str] = deque()
        self._ended: dict[str, _Ended] = {}

    def new_path(self) -> Path:
        name = f"{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(4)}.replay"
        self._running.add(name)
        return self.folder / name

    def note_end(self, path: Path) -> None:
        """The last line has been written to this path from `new_path`."""
        self._just_ended.append(path.name)

    def newest_first(self) -> list[Path]:
        dated = []
        for path in self.folder.glob("*.replay"):
            with contextlib.suppress(OSError):  # Another engine may be deleting it.
                facts = path.stat()
                if facts.st_size:  # A full disk leaves empty files.
                    dated.append((facts.st_mtime_ns, path))
        return [path for _, path in sorted(dated, reverse=True)]

    def take_ended(self) -> list[str]:
        return [self._just_ended.popleft() for _ in range(len(self._just_ended))]

    def prune(
        self, ours: list[str], keep: Set[str | None], only_ours: bool = False, highest: int = 0
    ) -> None:
        """Delete the oldest, except for those in `keep` and the `highest` few by score.

        `ours` is from `take_ended`. With `only_ours`, files from other runs are left alone.
        """
        try:
            names = {name for name in os.listdir(self.folder) if name.endswith(".replay")}
        except OSError:
            names = set()
        known = {name: self._ended.get(name) or self._read(name) for name in names - self._running}
        ended = self._ended = {name: facts for name, facts in known.items() if facts}
        self._running.difference_update(ours)
        self._add_as_newest(ours)

        keep = {*keep, *sorted(ended, key=lambda name: -ended[name].score)[:highest]}
        others = [name for name in ended.keys() - keep if ended[name].is_ours or not only_ours]
        for name in sorted(others, key=ended.__getitem__, reverse=True)[KEPT:]:
            with contextlib.suppress(OSError):
                (self.folder / name).unlink()

    def _add_as_newest(self, names: list[str]) -> None:
        """Even if the clock has gone back, these must sort after all the others."""
        newest = max(self._ended.values(), default=_Ended(0, 0, False)).modified
        for name in names:
            if facts := self._read(name, is_ours=True):
                newest = max(facts.modified, newest + _MILLISECOND)
                self._ended[name] = facts._replace(modified=newest)
                if newest != facts.modified:
                    with contextlib.suppress(OSError):
                        os.utime(self.folder / name, ns=(newest, newest))

    def _read(self, name: str, is_ours: bool = False) -> _Ended | None:
        """None if another engine may still be writing it."""
        try:
            facts, tail = (path := self.folder / name).stat(), b""
            if facts.st_size:
                with path.open("rb") as file:
                    file.seek(max(0, facts.st_size - 200))
                    tail = file.read(200)
        except OSError:
            return None
        end = re.search(rb"(?m)^\d+ END score=(\d+)|^RESULT ", tail)
        if end or is_ours or abs(time.time() - facts.st_mtime) > _ABANDONED_AFTER:
            return _Ended(facts.st_mtime_ns, int(end[1] or 0) if end else 0, is_ours)
        return None
