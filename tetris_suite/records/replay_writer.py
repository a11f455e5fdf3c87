"""Writing replay files from a thread, so that no disk can delay a game."""

import contextlib
import os
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from pathlib import Path

from tetris_suite.base.files import flush_to_disk
from tetris_suite.core.game.replay_format import LARGEST

# The user may name a pipe, and Python would wait for a blocked thread as it exits.
_APPEND_WITHOUT_BLOCKING = os.O_WRONLY | os.O_CREAT | os.O_APPEND | os.O_NONBLOCK


class FreePaths:
    """Free paths are game.replay, then game-2.replay, and so on. No game overwrites another."""

    def __init__(self, first: Path) -> None:
        self.first = first
        self._latest = first
        self._number = 1

    def next(self) -> Path:
        """Find a path with nothing in it. The search goes on from the last, and so stays quick."""
        self.first.parent.mkdir(parents=True, exist_ok=True)
        while self._latest.exists() and self._latest.stat().st_size:
            self._number += 1
            self._latest = self.first.with_stem(f"{self.first.stem}-{self._number}")
        return self._latest


class ReplayFile:
    """A replay file is opened for each write, so that hundreds of rooms hold no descriptors.

    With a `size`, the first of the paths has the start of the replay already, in that many bytes.
    """

    def __init__(self, paths: FreePaths, warn: Callable[[str], None], size: int = 0) -> None:
        self._paths = paths
        self._path = paths.first
        self._warn = warn
        self._size = size
        self._is_full = False
        self._unwritten = b""
        """What a failed write leaves is kept for the next, as a gap would spoil the replay."""

    def append(self, text: str) -> None:
        """Write more of the replay, unless it would then be too large to read back."""
        data = text.encode(errors="replace")
        if self._size + len(self._unwritten) + len(data) > LARGEST:
            self._is_full = True
        if self._is_full:
            return
        self._unwritten += data
        try:
            self._write()
        except OSError as error:
            self._warn(
                f"cannot save the replay {self._path}: {error.strerror}. Play goes on; "
                "check the disk and its permissions, or use --no-record.",
            )

    def _write(self) -> None:
        if self._size == 0:
            self._path = self._paths.next()
        descriptor = os.open(self._path, _APPEND_WITHOUT_BLOCKING, 0o666)
        try:
            while self._unwritten:
                written = os.write(descriptor, self._unwritten)
                self._size += written
                self._unwritten = self._unwritten[written:]
        finally:
            os.close(descriptor)


class ReplayWriter:
    """The replay writer runs its jobs in order, on one thread, and knows how far behind it is."""

    def __init__(self) -> None:
        self._executor = ThreadPoolExecutor(max_workers=1)
        self._unfinished: set[Future[None]] = set()

    @property
    def waiting(self) -> int:
        """The number of jobs that are not done yet."""
        return len(self._unfinished)

    def submit(self, job: Callable[[], None]) -> None:
        """Run a job after all those before it."""
        future = self._executor.submit(job)
        self._unfinished.add(future)
        future.add_done_callback(self._unfinished.discard)

    def finish(self, seconds: float) -> bool:
        """Wait this long for the jobs, and drop any that are left. Return whether all were done."""
        _, not_done = wait(self._unfinished.copy(), timeout=seconds)
        self._executor.shutdown(wait=False, cancel_futures=True)
        return not not_done


class Flusher:
    """A flusher has files written through to the disk, so that they survive a power cut.

    That can take a slow disk a while, so it has a thread of its own, and no write waits for it.
    """

    def __init__(self) -> None:
        self._executor = ThreadPoolExecutor(max_workers=1)
        self._waiting: set[Path] = set()

    def flush_soon(self, path: Path) -> None:
        """Flush a file or a folder, once for however many writes come before its turn."""
        if path not in self._waiting:
            self._waiting.add(path)
            with contextlib.suppress(RuntimeError):  # The engine is ending.
                self._executor.submit(self._flush, path)

    def finish(self, seconds: float) -> None:
        """Wait this long at most, and leave the rest to the system."""
        if self._waiting:
            wait([self._executor.submit(lambda: None)], timeout=seconds)
        self._executor.shutdown(wait=False, cancel_futures=True)

    def _flush(self, path: Path) -> None:
        self._waiting.discard(path)
        with contextlib.suppress(OSError):
            flush_to_disk(path)
