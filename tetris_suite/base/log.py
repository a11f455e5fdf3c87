"""A server's output: rate-limited, and written without blocking."""

import contextlib
import logging
import os
import time
from collections.abc import Iterator

from tetris_suite.base.text import printable
from tetris_suite.base.worker import Worker

_BURST = 30
_MAX_WAITING = 2000


class LineWriter:
    """Writes from a thread, as nobody may be reading. It says how many lines it had to drop."""

    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor
        self._worker = Worker()
        self._dropped = 0

    def write(self, line: str) -> None:
        if self._worker.waiting >= _MAX_WAITING:
            self._dropped += 1
        else:
            self._submit(f"{line}\n")

    def close(self) -> None:
        self._submit("")
        self._worker.finish(0.2)

    def _submit(self, text: str) -> None:
        if self._dropped:
            text = f"({self._dropped} lines were dropped, as they were not read in time)\n{text}"
            self._dropped = 0
        self._worker.submit(lambda: self._write(text.encode(errors="replace")))

    def _write(self, data: bytes) -> None:
        with contextlib.suppress(OSError):
            while data:
                data = data[os.write(self._descriptor, data) :]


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


class _Handler(logging.Handler):
    def __init__(self, writer: LineWriter, time_format: str) -> None:
        super().__init__()
        self._writer = writer
        self._time_format = time_format
        self.addFilter(Throttle())

    def emit(self, record: logging.LogRecord) -> None:
        lines = self.format(record).split("\n") if record.exc_info else [record.getMessage()]
        self._writer.write(time.strftime(self._time_format) + "\n".join(map(printable, lines)))


@contextlib.contextmanager
def logging_to_stderr(timestamps: bool) -> Iterator[None]:
    with contextlib.closing(LineWriter(2)) as writer:
        handler = _Handler(writer, "%H:%M:%S " * timestamps)
        logging.basicConfig(level=logging.INFO, handlers=[handler], format="%(message)s")
        yield
