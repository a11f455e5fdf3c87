"""Appends to one replay file. Every method may block."""

import itertools
from collections.abc import Callable
from pathlib import Path

from tetris_suite.game.replay_format import LARGEST


class ReplayFile:
    """Opened for each write, so that hundreds of rooms hold no descriptors."""

    def __init__(self, path: Path, warn: Callable[[str], None]) -> None:
        self.path = path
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
                self._choose_free_path()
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

    def _choose_free_path(self) -> None:
        """game.replay, then game-2.replay, and so on: no game overwrites another."""
        first = self.path
        first.parent.mkdir(parents=True, exist_ok=True)
        for number in itertools.count(2):
            if not self.path.exists() or not self.path.stat().st_size:
                return
            self.path = first.with_stem(f"{first.stem}-{number}")
