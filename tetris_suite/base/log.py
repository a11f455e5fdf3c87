"""A server's log on stderr: rate-limited, and written without blocking."""

import contextlib
import logging
import os
import time

from tetris_suite.base.text import printable
from tetris_suite.base.worker import Worker

_BURST = 30
_MAX_WAITING = 1000


class Throttle(logging.Filter):
    """Lets each kind of message through in a burst, and then once a second."""

    def __init__(self) -> None:
        super().__init__()
        self._kinds: dict[object, tuple[float, float, int]] = {}

    def filter(self, record: logging.LogRecord) -> bool:
        kind, now = record.msg, record.created
        allowance, since, missed = self._kinds.get(kind, (_BURST, now, 0))
        allowance = min(_BURST, allowance + max(0, now - since))
        if allowance < 1:
            self._kinds[kind] = allowance, now, missed + 1
            return False
        self._kinds[kind] = allowance - 1, now, 0
        if missed:
            record.msg = f"{kind} (and {missed} more like it)"
        return True


class StderrLog(logging.Handler):
    """Writes from a thread, as stderr may be a pipe that nobody reads."""

    def __init__(self) -> None:
        super().__init__()
        self.worker = Worker()
        self.addFilter(Throttle())

    def emit(self, record: logging.LogRecord) -> None:
        if self.worker.waiting < _MAX_WAITING:
            lines = self.format(record).split("\n") if record.exc_info else [record.getMessage()]
            text = time.strftime("%H:%M:%S ") + "\n".join(map(printable, lines)) + "\n"
            self.worker.submit(lambda: _write(text))


def _write(text: str) -> None:
    with contextlib.suppress(OSError):
        os.write(2, text.encode(errors="replace"))
