"""A server's output, which is limited in rate and never blocks the server."""

import contextlib
import logging
import os
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass
from queue import SimpleQueue

from tetris_suite.base.text import printable, printable_lines

user_log = logging.getLogger("tetris_suite.user")
"""This logger has the warnings that a user must see, even if the rest of the log is not shown."""

_BURST = 30
_MAX_WAITING = 2000
_LONGEST_CLOSE = 0.2


def warn_user(problem: str) -> None:
    """Log a warning for the user. A handler on `user_log` finds its text in `record.problem`."""
    user_log.warning("warning: %s", problem, extra={"problem": problem})


class LineWriter:
    """A line writer writes from a thread, as nobody may be reading the other end of a pipe.

    When too many lines are waiting it drops new ones, and later says how many. The thread is a
    daemon, and not an executor's: Python waits for those as it exits, which on a full pipe is for
    ever.
    """

    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor
        self._dropped = 0
        self._texts: SimpleQueue[str | None] = SimpleQueue()
        """None ends the thread."""
        self._thread = threading.Thread(target=self._write_all, daemon=True)
        self._thread.start()

    def write(self, line: str) -> None:
        """Queue a line, and return at once."""
        if self._texts.qsize() >= _MAX_WAITING:
            self._dropped += 1
            return
        self._report_dropped()
        self._texts.put(f"{line}\n")

    def close(self) -> None:
        """Wait a moment for the last lines to be written."""
        self._report_dropped()
        self._texts.put(None)
        self._thread.join(_LONGEST_CLOSE)

    def _report_dropped(self) -> None:
        if self._dropped:
            self._texts.put(
                f"({self._dropped} lines were dropped, as they were not read in time)\n"
            )
            self._dropped = 0

    def _write_all(self) -> None:
        for text in iter(self._texts.get, None):
            data = text.encode(errors="replace")
            with contextlib.suppress(OSError):
                while data:
                    written = os.write(self._descriptor, data)
                    data = data[written:]


@dataclass
class _LogAllowance:
    """An allowance is how many more messages of one kind may be logged. It gains one a second."""

    counted_at: float
    messages: float = _BURST
    missed: int = 0


class Throttle(logging.Filter):
    """A throttle lets each kind of message through in a burst, and then once a second."""

    def __init__(self) -> None:
        super().__init__()
        self._allowances: dict[object, _LogAllowance] = {}

    def filter(self, record: logging.LogRecord) -> bool:
        # The format string, before its values are filled in, is the kind of message.
        allowance = self._allowances.setdefault(record.msg, _LogAllowance(record.created))
        seconds = max(0, record.created - allowance.counted_at)
        allowance.messages = min(_BURST, allowance.messages + seconds)
        allowance.counted_at = record.created
        if allowance.messages < 1:
            allowance.missed += 1
            return False
        allowance.messages -= 1
        if allowance.missed:
            record.msg = f"{record.msg} (and {allowance.missed} more like it)"
            allowance.missed = 0
        return True


class _LineHandler(logging.Handler):
    def __init__(self, writer: LineWriter, timestamps: bool) -> None:
        super().__init__()
        self._writer = writer
        self._has_timestamps = timestamps
        self.addFilter(Throttle())

    def emit(self, record: logging.LogRecord) -> None:
        # Only a traceback may have several lines. A line break in a name must not forge one.
        if record.exc_info:
            text = printable_lines(self.format(record))
        else:
            text = printable(record.getMessage())
        if self._has_timestamps:
            text = time.strftime("%H:%M:%S ") + text
        self._writer.write(text)


@contextlib.contextmanager
def logging_to_stderr(timestamps: bool) -> Iterator[None]:
    """Send the log to stderr, through a throttle and a line writer."""
    with contextlib.closing(LineWriter(descriptor=2)) as writer:
        handler = _LineHandler(writer, timestamps)
        logging.basicConfig(level=logging.INFO, handlers=[handler], format="%(message)s")
        yield
