"""Appends to one replay file. Every method may block."""

from collections.abc import Callable
from pathlib import Path

from tetris_suite.core.game.replay_format import LARGEST


class FreePaths:
    """Hands out game.replay, then game-2.replay, and so on: no game overwrites another."""

    def __init__(self, first: Path) -> None:
        self.first = self._latest = first
        self._number = 1

    def next(self) -> Path:
        """It goes on from the last answer, so the thousandth game costs what the second did."""
        self.first.parent.mkdir(parents=True, exist_ok=True)
        while self._latest.exists() and self._latest.stat().st_size:
            self._number += 1
            self._latest = self.first.with_stem(f"{self.first.stem}-{self._number}")
        return self._latest


class ReplayFile:
    """Opened for each write, so that hundreds of rooms hold no descriptors."""

    def __init__(self, paths: FreePaths, warn: Callable[[str], None]) -> None:
        self.path = paths.first
        self._paths = paths
        self._warn = warn
        self._size = 0
        self._unwritten = b""

    def append(self, text: str) -> None:
        data = text.encode(errors="replace")
        if self._size + len(self._unwritten) + len(data) > LARGEST:
            self._size = LARGEST
            return
        # What a failed write leaves is kept for the next, as a gap would spoil the replay.
        self._unwritten += data
        try:
            if not self._size:
                self.path = self._paths.next()
            with self.path.open("ab", buffering=0) as file:
                while self._unwritten:
                    written = file.write(self._unwritten)
                    self._size += written
                    self._unwritten = self._unwritten[written:]
        except OSError as error:
            self._warn(
                f"cannot save the replay {self.path}: {error.strerror}. Play goes on; "
                "check the disk and its permissions, or use --no-record.",
            )
