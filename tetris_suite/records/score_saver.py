"""Saving finished games, and then ranking them, without ever holding up a game.

A finished game joins a queue. One thread saves all that are waiting in one transaction. If the
store is locked or the disk is full, the games stay in the queue and the thread tries again. When
too many wait, or the engine stops, they are set aside in a file, which any engine adds to the store
once that works again.

Ranking counts the better games in the table, which in a very large store takes a while. So it has a
second thread, which only reads, and no game waits to be saved behind it.
"""

import contextlib
import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from pathlib import Path
from typing import NamedTuple

from tetris_suite.core.protocol.messages import Rank
from tetris_suite.records.replay_folder import ReplayFolder, WrittenReplay
from tetris_suite.records.scores import Entry, ScoreStore, StoreError

OnRank = Callable[[Rank], None]
"""This function is told a game's rank, from another thread."""

_LOCK_WAIT = 0.25
_RETRY_EVERY = 0.5
_SET_ASIDE_FROM = 1000
"""While the store fails, this many waiting games are set aside together."""
_SET_ASIDE_AFTER = 0.8
"""An engine that is stopping sets aside the games that are not saved within these seconds."""
_MAX_WAITING = 20_000
_MAX_WAITING_FOR_RANK = 1000


class _Unsaved(NamedTuple):
    entry: Entry
    on_rank: OnRank | None


class ScoreSaver:
    """The saver adds entries to the store. It also prunes the replays, whose list is there too."""

    def __init__(self, folder: Path, replays: ReplayFolder, warn: Callable[[str], None]) -> None:
        self.store = ScoreStore(folder, lock_wait=_LOCK_WAIT)
        self.lost = 0
        """This many entries were dropped, as the queue was full."""
        self._replays = replays
        self._warn = warn
        self._ranker = _Ranker(ScoreStore(folder))
        self._unsaved: deque[_Unsaved] = deque()
        self._unlisted: deque[WrittenReplay] = deque()
        self._is_stopping = False
        self._is_set_aside = False
        self._is_finishing = threading.Event()
        self._executor = ThreadPoolExecutor(max_workers=1)
        self._executor.submit(self.store.upgrade)
        self._latest_job: Future[None] | None = None

    @property
    def waiting(self) -> int:
        """The number of entries that are not in the store yet."""
        return len(self._unsaved)

    def add(self, entry: Entry, on_rank: OnRank | None = None) -> None:
        """Have an entry saved soon."""
        if len(self._unsaved) < _MAX_WAITING:
            self._unsaved.append(_Unsaved(entry, on_rank))
        else:
            self.lost += 1
        self._save_soon()

    def add_replay(self, replay: WrittenReplay) -> None:
        """List a replay whose last line has been written. One that is never listed is kept."""
        if len(self._unlisted) < _MAX_WAITING:
            self._unlisted.append(replay)
        self._save_soon()

    def secure(self) -> bool:
        """Wait a moment for the last games to be saved, or else set them aside.

        Return whether all of them are now on the disk, in one way or the other.
        """
        self._is_stopping = True
        self._ranker.stop()
        if self._unsaved:
            wait([self._save_soon()], timeout=_SET_ASIDE_AFTER)
        entries = self._entries()
        if not entries:
            return True
        self._is_set_aside = self.store.set_aside(entries)
        return self._is_set_aside

    def finish(self, seconds: float) -> None:
        """Try once more, for this long at most, and end the thread."""
        self._is_finishing.set()
        wait([self._save_soon()], timeout=seconds)
        self._executor.shutdown(wait=False, cancel_futures=True)

    def _save_soon(self) -> Future[None]:
        """Return a job that has not started yet, and so will see all that is waiting now."""
        job = self._latest_job
        if job is None or job.running() or job.done():
            job = self._executor.submit(self._save_until_it_works)
            self._latest_job = job
        return job

    def _save_until_it_works(self) -> None:
        while True:
            try:
                self._save()
                self._prune()
            except StoreError as error:
                self._warn(f"{error} Play goes on, and scores are saved once it works.")
                self._set_aside_if_many()
            else:
                return
            # At the program's end Python waits for this thread, whether `finish` was called or not.
            if self._is_finishing.wait(_RETRY_EVERY) or not threading.main_thread().is_alive():
                return

    def _save(self) -> None:
        if self._is_set_aside:
            self.store.add_unsaved()
            self._unsaved.clear()
            return
        entries = self._entries()
        if entries:
            for game_id in self.store.add_all(entries):
                on_rank = self._unsaved.popleft().on_rank
                if on_rank and game_id is not None:
                    self._ranker.add(game_id, on_rank)
        self.store.add_unsaved()

    def _prune(self) -> None:
        replays = self._unlisted.copy()
        if replays:
            self._replays.delete(self.store.add_replays(replays))
            for _ in replays:
                self._unlisted.popleft()

    def _set_aside_if_many(self) -> None:
        entries = self._entries()
        if len(entries) < _SET_ASIDE_FROM or self._is_stopping:
            return
        if self.store.set_aside(entries):
            for _ in entries:
                self._unsaved.popleft()

    def _entries(self) -> list[Entry]:
        # Another thread may add to the queue, which is not allowed while it is being iterated.
        return [unsaved.entry for unsaved in self._unsaved.copy()]


class _Ranker:
    """The ranker finds the ranks of saved games. A rank is only shown, so one may be left out."""

    def __init__(self, store: ScoreStore) -> None:
        self._store = store
        self._executor = ThreadPoolExecutor(max_workers=1)
        self._places_in_queue = threading.Semaphore(_MAX_WAITING_FOR_RANK)
        self._is_stopped = threading.Event()

    def add(self, game_id: int, on_rank: OnRank) -> None:
        if not self._is_stopped.is_set() and self._places_in_queue.acquire(blocking=False):
            self._executor.submit(self._rank, game_id, on_rank)

    def stop(self) -> None:
        """Give up the count that is under way, and those that are waiting."""
        self._is_stopped.set()

    def _rank(self, game_id: int, on_rank: OnRank) -> None:
        self._places_in_queue.release()
        if self._is_stopped.is_set():
            return
        with contextlib.suppress(StoreError):
            with self._store.reading(is_unwanted=self._is_stopped.is_set) as reader:
                rank = reader.rank(game_id)
            if rank:
                on_rank(rank)
