"""Saving finished games, and then ranking them, without ever holding up a game.

A finished game joins a queue. One thread saves all that are waiting in one transaction. If the
store is locked or the disk is full, the games stay in the queue and the thread tries again. When
too many wait, or the engine stops, they are set aside in a file, which any engine adds to the store
once that works again. A game can be both set aside and saved, if the store frees up at just that
moment. It is still stored once, as the store skips a game from such a file that it already has.

An engine stops in two steps. `begin_stopping` makes the games safe at once, in case the engine is
killed. `finish` then makes a last attempt to get them into the store.

Ranking counts the better games in the table, which in a very large store takes a while. So it has a
second thread, which only reads, and no game waits to be saved behind it.
"""

import contextlib
import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from pathlib import Path

from tetris_suite.core.protocol.messages import Rank
from tetris_suite.records.replay_folder import ReplayFolder, WrittenReplay
from tetris_suite.records.scores import Entry, ScoreStore, StoreError

OnRank = Callable[[Rank], None]
"""This function is told a game's rank, from another thread."""

_SECONDS_FOR_A_LOCK = 0.25
_SECONDS_BETWEEN_TRIES = 0.5
_MANY_WAITING = 1000
"""While the store fails, this many waiting games are set aside together."""
_SECONDS_TO_SAVE = 0.8
"""A stopping engine sets aside what is not saved in this time, as it may soon be killed."""
_MAX_WAITING = 20_000
_MAX_WAITING_FOR_RANK = 1000


@dataclass(eq=False)
class _Queued:
    entry: Entry
    on_rank: OnRank | None
    is_set_aside: bool = False
    """A stopping engine has also written this entry to a file."""


class ScoreSaver:
    """The saver adds entries to the store. It also prunes the replays, as the store lists them."""

    def __init__(self, folder: Path, replays: ReplayFolder, warn: Callable[[str], None]) -> None:
        self.store = ScoreStore(folder, lock_wait=_SECONDS_FOR_A_LOCK)
        self.lost = 0
        """This many entries were dropped, as the queue was full."""
        self._replays = replays
        self._warn = warn
        self._ranker = _Ranker(ScoreStore(folder))
        self._queue: deque[_Queued] = deque()
        self._unlisted: deque[WrittenReplay] = deque()
        self._follow_ups: deque[Callable[[], None]] = deque()
        self._is_stopping = False
        self._is_finishing = threading.Event()
        self._executor = ThreadPoolExecutor(max_workers=1)
        self._executor.submit(self.store.upgrade)
        self._latest_job: Future[None] | None = None

    @property
    def waiting(self) -> int:
        """The number of entries that are not in the store yet."""
        return len(self._queue)

    def add(self, entry: Entry, on_rank: OnRank | None = None) -> None:
        """Have an entry saved soon."""
        if len(self._queue) < _MAX_WAITING:
            self._queue.append(_Queued(entry, on_rank))
        else:
            self.lost += 1
        self._save_soon()

    def add_replay(self, replay: WrittenReplay) -> None:
        """List a replay whose last line has been written. Only a listed one can be pruned."""
        if len(self._unlisted) < _MAX_WAITING:
            self._unlisted.append(replay)
        self._save_soon()

    def after_saving(self, follow_up: Callable[[], None]) -> None:
        """Call this, from the saver's thread, once all that was added before it is in the store."""
        if len(self._follow_ups) < _MAX_WAITING:
            self._follow_ups.append(follow_up)
        self._save_soon()

    def wait_for_queue(self, seconds: float) -> None:
        """Wait this long at most for the entries that have been added so far to be saved."""
        if self._queue and self._latest_job:
            wait([self._latest_job], timeout=seconds)

    def begin_stopping(self) -> bool:
        """Wait a moment for the last games to be saved, or else set them aside.

        Return whether all of them are now on the disk, in one way or the other.
        """
        self._is_stopping = True
        self._ranker.stop()
        if self._queue:
            wait([self._save_soon()], timeout=_SECONDS_TO_SAVE)
        waiting = self._queue.copy()
        if waiting and not self.store.set_aside([queued.entry for queued in waiting]):
            return False
        for queued in waiting:
            queued.is_set_aside = True
        return True

    def finish(self, seconds: float) -> None:
        """Try once more, for this long at most, and end the thread."""
        self._is_finishing.set()
        last_job = self._save_soon()
        wait([last_job], timeout=seconds)
        is_done = last_job.done()
        self._executor.shutdown(wait=False, cancel_futures=True)
        if is_done:
            last_job.result()  # A job keeps any unexpected error to itself until it is asked.

    def _save_soon(self) -> Future[None]:
        """Return a job that has not started yet, and so will see all that is waiting now."""
        job = self._latest_job
        if job is None or job.running() or job.done():
            job = self._executor.submit(self._save_until_it_works)
            self._latest_job = job
        return job

    def _save_until_it_works(self) -> None:
        while True:
            follow_ups = len(self._follow_ups)
            try:
                self._save()
                self._prune()
            except StoreError as error:
                self._warn(f"{error} Play goes on, and scores are saved once it works.")
                self._set_aside_if_many()
            else:
                for _ in range(follow_ups):
                    self._follow_ups.popleft()()
                return
            # At the program's end Python waits for this thread, whether `finish` was called or not.
            if (
                self._is_finishing.wait(_SECONDS_BETWEEN_TRIES)
                or not threading.main_thread().is_alive()
            ):
                return

    def _save(self) -> None:
        # Another thread may add to the queue at any time, so each method works on a copy.
        in_files = []
        fresh = []
        for queued in self._queue.copy():
            if queued.is_set_aside:
                in_files.append(queued)
            else:
                fresh.append(queued)
        if fresh:
            game_ids = self.store.add_all([queued.entry for queued in fresh])
            for queued, game_id in zip(fresh, game_ids, strict=True):
                self._queue.remove(queued)
                if queued.on_rank and game_id is not None:  # Only a game on one board has an id.
                    self._ranker.add(game_id, queued.on_rank)
        self.store.add_set_aside()
        for queued in in_files:
            self._queue.remove(queued)

    def _prune(self) -> None:
        replays = self._unlisted.copy()
        if replays:
            surplus = self.store.add_replays(replays)
            self._replays.delete(surplus)
            for _ in replays:
                self._unlisted.popleft()

    def _set_aside_if_many(self) -> None:
        if len(self._queue) < _MANY_WAITING or self._is_stopping:
            return
        waiting = self._queue.copy()
        if self.store.set_aside([queued.entry for queued in waiting]):
            for queued in waiting:
                self._queue.remove(queued)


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
