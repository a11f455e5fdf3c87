"""A hosting is kept in a file, so that an engine started on its port within an hour continues it.

A host who restarts the engine in the middle of a lesson expects the same leaderboard and the same
labels, and expects anyone who was removed to stay out. So the engine keeps its `Hosting` in a file
named after its port. `hosting_store` reads and writes that file.

The engine touches the file every minute. The file's age therefore says how long ago its engine last
ran, even if that engine was killed. All writing is done by a thread, so no disk can delay a game.
"""

import asyncio
from concurrent.futures import ThreadPoolExecutor, wait

from tetris_suite.base.errors import TetrisError
from tetris_suite.base.log import warn_user
from tetris_suite.server.engine import hosting_store
from tetris_suite.server.engine.hosting import Hosting

# All times here are in seconds.
_TOUCH_EVERY = 60
_SAVE_DELAY = 1
"""Newcomers are gathered for this long before the file is written. A removal does not wait."""
_LONGEST_FINISH = 5


class HostingFile:
    """A hosting file belongs to one port. Making it continues its hosting, or begins a new one.

    An engine that records no games leaves no file, unless it has someone to keep out.
    """

    def __init__(self, port: int, *, records_games: bool) -> None:
        self._port = port
        self.hosting = hosting_store.recent_hosting(port) or Hosting()
        self._records_games = records_games
        self._removals_saved = len(self.hosting.removed)
        self._save_timer: asyncio.TimerHandle | None = None
        # A single thread does its jobs in order, so an older text cannot replace a newer one.
        self._writer = ThreadPoolExecutor(max_workers=1)

    def start(self) -> None:
        """Keep the file up to date from now on. Call this on the event loop."""
        self.hosting.on_change = self._on_change
        self._writer.submit(hosting_store.delete_ended_hostings)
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
        self._writer.submit(self._write, hosting_store.stored_form(self.hosting))

    def _write(self, content: hosting_store.StoredHosting) -> None:
        try:
            hosting_store.write_hosting(self._port, content)
        except TetrisError as error:
            if self.hosting.removed:
                warn_user(f"a restart will let removed people back in: {error}")

    def _keep_touching(self) -> None:
        self._writer.submit(self._touch)
        asyncio.get_running_loop().call_later(_TOUCH_EVERY, self._keep_touching)

    def _touch(self) -> None:
        if self._is_worth_keeping:
            hosting_store.touch_hosting(self._port)


def is_own_engines_port(port: int) -> bool:
    """Tell whether an engine of this user's is running on that port, or was a moment ago."""
    try:
        return hosting_store.seconds_since_run(port) < 2 * _TOUCH_EVERY
    except OSError:
        return False
