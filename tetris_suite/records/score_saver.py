"""Saves finished games from a thread, many at a time, and tries again until the store works."""

import threading
import time
from collections import deque
from collections.abc import Callable
from typing import NamedTuple

from tetris_suite.core.protocol.messages import Rank
from tetris_suite.records.replay_folder import ReplayFolder
from tetris_suite.records.replay_pools import WrittenReplay
from tetris_suite.records.scores import Entry, ScoreStore, StoreError

_RETRY_EVERY = 0.5
_SET_ASIDE_FROM = 1000
_MAX_WAITING = 20_000
_SET_ASIDE_AFTER = 0.8


class Finished(NamedTuple):
    entry: Entry
    on_rank: Callable[[Rank], None] | None = None


class ScoreSaver:
    """It also prunes the replays, as the list of them is in the store."""

    def __init__(
        self, store: ScoreStore, replays: ReplayFolder, warn: Callable[[str], None]
    ) -> None:
        self.waiting: deque[Finished] = deque()
        self.lost = 0
        self.store = store
        self._replays = replays
        self._warn = warn
        self._written: deque[WrittenReplay] = deque()
        self._is_failing = self._is_stopping = self._is_set_aside = self._is_finishing = False
        self._all_saved = threading.Event()
        self._due = threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def add(self, finished: Finished) -> None:
        if len(self.waiting) < _MAX_WAITING:
            self.waiting.append(finished)
        else:
            self.lost += 1
        self._due.set()

    def add_replay(self, replay: WrittenReplay) -> None:
        """Note a replay whose last line has been written. One that is never noted is kept."""
        if len(self._written) < _MAX_WAITING:
            self._written.append(replay)
        self._due.set()

    def secure(self) -> bool:
        """Wait a moment for the last games to be saved, or else set them aside, if possible."""
        self._is_stopping = True
        self._all_saved.clear()
        if self.waiting:
            self._all_saved.wait(_SET_ASIDE_AFTER)
        unsaved = list(self.waiting.copy())
        self._is_set_aside = bool(unsaved) and self._set_aside(unsaved)
        return self._is_set_aside or not unsaved

    def finish(self, seconds: float) -> int:
        """Try once more, and return how many games are still not in the store."""
        self._is_finishing = True
        self._due.set()
        self._thread.join(seconds)
        return len(self.waiting)

    def _run(self) -> None:
        self.store.upgrade()
        is_last = False
        while not is_last:
            self._due.wait(_RETRY_EVERY if self._is_failing else None)
            self._due.clear()
            is_last = self._is_finishing
            self._save_and_prune()
            if self._is_failing and not self._is_stopping:
                time.sleep(_RETRY_EVERY / 5)

    def _save_and_prune(self) -> None:
        try:
            self._save()
            self._prune()
            self._is_failing = False
        except StoreError as error:
            self._is_failing = True
            self._on_failure(error)

    def _prune(self) -> None:
        if written := self._written.copy():
            self._replays.delete(self.store.add_replays(written))
            for _ in written:
                self._written.popleft()

    def _save(self) -> None:
        if self.waiting and not self._is_set_aside:
            for rank in self.store.add_all([finished.entry for finished in self.waiting.copy()]):
                if (on_rank := self.waiting.popleft().on_rank) and rank:
                    on_rank(rank)
        was_set_aside = self._is_set_aside
        self.store.add_unsaved()
        if was_set_aside:
            self.waiting.clear()
        if not self.waiting:
            self._all_saved.set()

    def _on_failure(self, error: StoreError) -> None:
        self._warn(f"{error} Play goes on, and scores are saved once it works.")
        unsaved = list(self.waiting.copy())
        if len(unsaved) >= _SET_ASIDE_FROM and not self._is_stopping and self._set_aside(unsaved):
            for _ in unsaved:
                self.waiting.popleft()

    def _set_aside(self, unsaved: list[Finished]) -> bool:
        return self.store.set_aside([finished.entry for finished in unsaved])
