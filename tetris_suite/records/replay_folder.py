"""The folder of automatic replays."""

import contextlib
import os
import re
import secrets
import time
from collections.abc import Iterable
from pathlib import Path

_OWN_NAME = re.compile(r"[0-9]{8}-[0-9]{6}-[0-9a-f]{8}\.replay")
_MILLISECOND = 1_000_000


class ReplayFolder:
    """Other engines may share the folder, and the user may keep files of their own in it."""

    def __init__(self, data_folder: Path) -> None:
        self.folder = data_folder / "replays"
        self._newest: int | None = None

    def new_path(self) -> Path:
        return self.folder / f"{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(4)}.replay"

    def newest_first(self) -> list[Path]:
        return [path for _, path in sorted(self._dated(), reverse=True)]

    def make_newest(self, path: Path) -> None:
        """Have a replay that has just ended sort first, even if the clock has gone back."""
        if self._newest is None:
            self._newest = max((modified for modified, _ in self._dated()), default=0)
        with contextlib.suppress(OSError):
            modified = path.stat().st_mtime_ns
            self._newest = max(modified, self._newest + _MILLISECOND)
            if self._newest != modified:
                os.utime(path, ns=(self._newest, self._newest))

    def delete(self, names: Iterable[str]) -> None:
        """Delete replays by their names. A name that `new_path` cannot have made is passed over."""
        for name in filter(_OWN_NAME.fullmatch, names):
            with contextlib.suppress(OSError):
                (self.folder / name).unlink()

    def _dated(self) -> list[tuple[int, Path]]:
        dated = []
        for path in self.folder.glob("*.replay"):
            with contextlib.suppress(OSError):  # Another engine may be deleting it.
                facts = path.stat()
                if facts.st_size:  # A full disk leaves empty files.
                    dated.append((facts.st_mtime_ns, path))
        return dated
