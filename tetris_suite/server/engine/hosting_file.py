"""Keeps a hosting in a file, so that an engine started on its port within an hour continues it.

The time at which the file was last modified is the time at which its engine last ran.
"""

import asyncio
import contextlib
import json
import logging
import time
from pathlib import Path

from tetris_suite.base.errors import TetrisError
from tetris_suite.base.files import replace_text
from tetris_suite.base.paths import state_folder
from tetris_suite.base.worker import Worker
from tetris_suite.core.game.person import Person
from tetris_suite.server.engine.hosting import Hosting

log = logging.getLogger(__name__)

LONGEST_BREAK = 3600
_TOUCH_EVERY = 60
_SAVE_DELAY = 1
"""Seconds for which newcomers are gathered before the file is written. A removal does not wait."""
_LONGEST_FINISH = 5


class HostingFile:
    """An engine that `records` no games leaves no file, unless it has someone to keep out."""

    def __init__(self, port: int, records: bool) -> None:
        self._path = _path_for(port)
        self.hosting = _continued(self._path) or Hosting()
        self._records = records
        self._removals_saved = len(self.hosting.removed)
        self._saving: asyncio.TimerHandle | None = None
        self._worker = Worker()

    def start(self) -> None:
        """Keep the file up to date from now on. Call this on the event loop."""
        self.hosting.on_change = self._on_change
        self._worker.submit(self._delete_ended)
        self._save()
        self._keep_touching()

    def finish(self) -> None:
        if self._saving:
            self._save()
        self._worker.submit(self._touch)
        self._worker.finish(_LONGEST_FINISH)

    def _on_change(self) -> None:
        if len(self.hosting.removed) > self._removals_saved:
            self._save()
        elif not self._saving:
            self._saving = asyncio.get_running_loop().call_later(_SAVE_DELAY, self._save)

    def _save(self) -> None:
        hosting = self.hosting
        self._saving, self._removals_saved = None, len(hosting.removed)
        if self._records or hosting.removed:
            content = {
                "id": hosting.id,
                "people": list(hosting.people.values()),
                "removed": list(hosting.removed),
                "hidden_rooms": list(hosting.hidden_rooms),
            }
            self._worker.submit(lambda: self._write(json.dumps(content)))

    def _write(self, text: str) -> None:
        try:
            replace_text(self._path, text)
        except TetrisError as error:
            if self.hosting.removed:
                log.warning("warning: a restart will let removed people back in: %s", error)

    def _keep_touching(self) -> None:
        self._worker.submit(self._touch)
        asyncio.get_running_loop().call_later(_TOUCH_EVERY, self._keep_touching)

    def _touch(self) -> None:
        if self._records or self.hosting.removed:
            with contextlib.suppress(OSError):
                self._path.touch()

    def _delete_ended(self) -> None:
        """A file of the last day stays, as its engine may only be suspended."""
        for path in self._path.parent.glob("*.json"):
            with contextlib.suppress(OSError):
                if path.stem.isdigit() and _age(path) > 24 * LONGEST_BREAK:
                    path.unlink()


def is_own_engines_port(port: int) -> bool:
    """Tell whether an engine of this user's is running on that port, or was a moment ago."""
    try:
        return _age(_path_for(port)) < 2 * _TOUCH_EVERY
    except OSError:
        return False


def _path_for(port: int) -> Path:
    return state_folder() / "hostings" / f"{port}.json"


def _continued(path: Path) -> Hosting | None:
    try:
        if _age(path) > LONGEST_BREAK:
            return None
        content = json.loads(path.read_bytes())
        people = map(Person._make, content["people"])
        return Hosting(content["id"], people, content["removed"], content["hidden_rooms"])
    except (OSError, ValueError, TypeError, KeyError):
        return None


def _age(path: Path) -> float:
    return abs(time.time() - path.stat().st_mtime)
