"""The folder of automatic replays."""

import contextlib
import os
import secrets
import time
from collections.abc import Collection
from pathlib import Path

KEPT = 100
"""Replays kept besides those of the best scores."""
_ABANDONED_AFTER = 24 * 3600


class ReplayFolder:
    def __init__(self, data_folder: Path) -> None:
        self.folder = data_folder / "replays"

    def new_path(self) -> Path:
        return self.folder / f"{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(3)}.replay"

    def newest_first(self, with_empty: bool = False) -> list[Path]:
        """A full disk leaves empty files."""
        dated = []
        for path in self.folder.glob("*.replay"):
            with contextlib.suppress(OSError):  # Another engine may be deleting it.
                facts = path.stat()
                if facts.st_size or with_empty:
                    dated.append((facts.st_mtime_ns, path))
        return [path for _, path in sorted(dated, reverse=True)]

    def prune(self, keep: Collection[str | None]) -> None:
        """Delete the oldest replays, except for those named in `keep` and games still going on."""
        others = [path for path in self.newest_first(with_empty=True) if path.name not in keep]
        for path in others[KEPT:]:
            with contextlib.suppress(OSError):
                if _has_ended(path) or path.stat().st_mtime < time.time() - _ABANDONED_AFTER:
                    path.unlink()


def _has_ended(path: Path) -> bool:
    with path.open("rb") as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - 200))
        return b" END " in file.read()
