"""A hosting is kept in a file, so that an engine started on its port within an hour continues it.

A host who restarts the engine in the middle of a lesson expects the same leaderboard and the same
labels, and expects anyone who was removed to stay out. So the engine keeps its `Hosting` in a file
named after its port.

The engine touches the file every minute. The file's age therefore says how long ago its engine last
ran, even if that engine was killed. All writing is done by a thread, so no disk can delay a game.
"""

import asyncio
import contextlib
import json
import time
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

from tetris_suite.base.errors import TetrisError
from tetris_suite.base.files import replace_text
from tetris_suite.base.log import warn_user
from tetris_suite.base.paths import state_folder
from tetris_suite.core.game.person import Person
from tetris_suite.server.engine.hosting import Hosting

# All times here are in seconds.
_LONGEST_BREAK = 3600
_KEEP_FILES_FOR = 24 * 3600
"""An older file is deleted. A younger one stays, as its engine may only be suspended."""
_TOUCH_EVERY = 60
_SAVE_DELAY = 1
"""Newcomers are gathered for this long before the file is written. A removal does not wait."""
_LONGEST_FINISH = 5


class HostingFile:
    """A hosting file belongs to one port. Making it continues its hosting, or begins a new one.

    An engine that records no games leaves no file, unless it has someone to keep out.
    """

    def __init__(self, port: int, *, records_games: bool) -> None:
        self._path = _path_for(port)
        self.hosting = _read_recent_hosting(self._path) or Hosting()
        self._records_games = records_games
        self._removals_saved = len(self.hosting.removed)
        self._save_timer: asyncio.TimerHandle | None = None
        # A single thread does its jobs in order, so an older text cannot replace a newer one.
        self._writer = ThreadPoolExecutor(max_workers=1)

    def start(self) -> None:
        """Keep the file up to date from now on. Call this on the event loop."""
        self.hosting.on_change = self._on_change
        self._writer.submit(_delete_old_files, self._path.parent)
        self._save()
        self._keep_touching()

    def finish(self) -> None:
        """Write what is still unsaved, and wait a few seconds at most for the disk."""
        if self._save_timer:
            self._save()
        last_job = self._writer.submit(self._touch)
        wait([last_job], timeout=_LONGEST_FINISH)
        self._writer.shutdown(wait=False, cancel_futures=True)

    @property
    def _is_worth_keeping(self) -> bool:
        return self._records_games or bool(self.hosting.removed)

    def _on_change(self) -> None:
        if len(self.hosting.removed) > self._removals_saved:
            self._save()
        elif not self._save_timer:
            self._save_timer = asyncio.get_running_loop().call_later(_SAVE_DELAY, self._save)

    def _save(self) -> None:
        self._save_timer = None
        self._removals_saved = len(self.hosting.removed)
        if not self._is_worth_keeping:
            return
        # The thread gets copies, as the hosting goes on changing while it writes.
        content = {
            "id": self.hosting.id,
            "people": list(self.hosting.people.values()),
            "removed": list(self.hosting.removed),
            "hidden_rooms": list(self.hosting.hidden_rooms),
        }
        self._writer.submit(self._write, content)

    def _write(self, content: object) -> None:
        try:
            replace_text(self._path, json.dumps(content))
        except TetrisError as error:
            if self.hosting.removed:
                warn_user(f"a restart will let removed people back in: {error}")

    def _keep_touching(self) -> None:
        self._writer.submit(self._touch)
        asyncio.get_running_loop().call_later(_TOUCH_EVERY, self._keep_touching)

    def _touch(self) -> None:
        if self._is_worth_keeping:
            with contextlib.suppress(OSError):
                self._path.touch()


def is_own_engines_port(port: int) -> bool:
    """Tell whether an engine of this user's is running on that port, or was a moment ago."""
    try:
        return _age(_path_for(port)) < 2 * _TOUCH_EVERY
    except OSError:
        return False


def _path_for(port: int) -> Path:
    return state_folder() / "hostings" / f"{port}.json"


def _read_recent_hosting(path: Path) -> Hosting | None:
    """Return the hosting in this file, or None if the file is missing, damaged or too old."""
    try:
        if _age(path) > _LONGEST_BREAK:
            return None
        content = json.loads(path.read_bytes())
        return Hosting(
            id=content["id"],
            people=[Person._make(fields) for fields in content["people"]],
            removed=content["removed"],
            hidden_rooms=content["hidden_rooms"],
        )
    except (OSError, ValueError, TypeError, KeyError):
        return None


def _delete_old_files(folder: Path) -> None:
    for path in folder.glob("*.json"):
        is_named_after_port = path.stem.isdigit()
        with contextlib.suppress(OSError):
            if is_named_after_port and _age(path) > _KEEP_FILES_FOR:
                path.unlink()


def _age(path: Path) -> float:
    # If the clock has been set back, the file's time is in the future.
    return abs(time.time() - path.stat().st_mtime)
