"""Keeps a seat's token in a file, so that a new console can take the seat back."""

import contextlib
import fcntl
import hashlib
import os
import time

from tetris_suite.base.names import folded
from tetris_suite.base.paths import state_folder
from tetris_suite.base.sockets import is_loopback
from tetris_suite.core.protocol import messages as m

_FORGET_AFTER = 7 * 24 * 3600


class SavedSeat:
    """The file is locked while its console runs, so that a second one cannot take the seat."""

    def __init__(self, host: str, port: int, room: str | None, role: str) -> None:
        self.token: str | None = None
        self.is_in_use = False
        """Another console of this user has the file."""
        self._file: int | None = None
        key = (
            "localhost" if is_loopback(host) else host.lower(),
            port,
            folded(room or m.MAIN_ROOM),
            str(role),
        )
        path = state_folder() / "seats" / hashlib.sha256(ascii(key).encode()).hexdigest()[:32]
        with contextlib.suppress(OSError):
            path.parent.mkdir(0o700, parents=True, exist_ok=True)
            file = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                self.is_in_use = True
                return
            self._file, self.token = file, os.read(file, 256).decode(errors="replace") or None
            for other in path.parent.iterdir():
                if other != path and other.stat().st_mtime < time.time() - _FORGET_AFTER:
                    other.unlink()

    @property
    def is_usable(self) -> bool:
        return self._file is not None

    def note(self, message: m.EngineMessage) -> None:
        if isinstance(message, m.Welcome) and self._file is not None:
            with contextlib.suppress(OSError):
                os.ftruncate(self._file, os.pwrite(self._file, (message.token or "").encode(), 0))
