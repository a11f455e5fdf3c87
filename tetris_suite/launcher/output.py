"""What a program writes, kept in memory so that it can be shown if the program crashes.

A thread reads it, so that a full pipe never stops the program. That is a daemon thread: a program's
own children can hold its pipe open for ever, and that must not keep us from exiting.
"""

import contextlib
import os
import re
import signal
import threading
from collections.abc import Callable, Iterator

from tetris_suite.launcher.reports import Reports

TAIL_LINES = 12
"""An error shows this many of a program's last lines, if they hold no traceback."""

_FIRST_BYTES = 1 << 20
_LAST_BYTES = 3 << 20
_TAIL_BYTES = 16384
_READ_SIZE = 65536
_LONGEST_REPORT = 1 << 20
_TIME_FOR_LAST_OUTPUT = 1.0
_ESCAPE_SEQUENCE = re.compile(
    r"\x1b\[[0-?]*[ -/]*[@-~]"  # A control sequence, such as a colour.
    r"|\x1b\][^\x07\x1b\n]*\x07?"  # An operating system command, such as a window's title.
    r"|\x1b[ -/]*[0-~]"  # Any other.
)


class KeptOutput:
    """Kept output is all that a program has written, or the first 1 MiB and last 3 MiB of it."""

    def __init__(self, sends_reports: bool = False) -> None:
        self.reports = Reports()
        self._sends_reports = sends_reports
        self._first = bytearray()
        self._last = bytearray()
        self._bytes_left_out = 0
        self._lock = threading.Lock()
        self._reader: threading.Thread | None = None

    def add(self, data: bytes) -> None:
        """Keep these bytes. From a program that sends reports, they must be whole lines."""
        if self._sends_reports:
            data = self.reports.take_from(data)
        with self._lock:
            room = _FIRST_BYTES - len(self._first)
            self._first += data[:room]
            self._last += data[room:]
            excess = max(0, len(self._last) - _LAST_BYTES)
            del self._last[:excess]
            self._bytes_left_out += excess

    def follow(self, descriptor: int, on_output: Callable[[bytes], None] | None = None) -> None:
        """Keep all that comes from a descriptor, and close it. A thread calls `on_output` too."""
        self._reader = threading.Thread(
            target=self._read, args=[descriptor, on_output], daemon=True
        )
        with deaf_to_signals():
            self._reader.start()

    def await_end(self) -> None:
        """Wait for the last bytes of a program that has ended."""
        if reader := self._reader:
            reader.join(_TIME_FOR_LAST_OUTPUT)
            self._reader = None

    def whole(self) -> bytes:
        """Return all that is kept, with a line in place of what is not."""
        with self._lock:
            gap = b""
            if self._bytes_left_out:
                gap = f"\n[{self._bytes_left_out:,} bytes are left out here]\n".encode()
            return b"".join([self._first, gap, self._last])

    def tail(self) -> list[str]:
        """Return the last few hundred lines, as plain text."""
        return plain_lines(self.whole()[-_TAIL_BYTES:])

    def _read(self, descriptor: int, on_output: Callable[[bytes], None] | None) -> None:
        # A pseudo-terminal ends with an error, where a pipe ends with no bytes.
        with open(descriptor, "rb") as source, contextlib.suppress(OSError):
            while True:
                if self._sends_reports:
                    data = source.readline(_LONGEST_REPORT)
                else:  # Another team's program may never end a line, so take whatever has come.
                    data = source.read1(_READ_SIZE)
                if not data:
                    return
                self.add(data)
                if on_output:
                    on_output(data)


@contextlib.contextmanager
def deaf_to_signals() -> Iterator[None]:
    """Block all signals on this thread, and for good on any thread or process that it starts.

    After a stop, the system may give a signal to any thread. Python runs handlers only on the main
    one, which would sleep on.
    """
    usual_mask = signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, usual_mask)


def write_all(descriptor: int, data: bytes) -> None:
    """Pass a program's output on, unless the terminal or the pipe for it has gone."""
    with contextlib.suppress(OSError):
        while data:
            data = data[os.write(descriptor, data) :]


def plain_text(output: bytes) -> str:
    """Return a program's output without its escape sequences."""
    return _ESCAPE_SEQUENCE.sub("", output.decode(errors="replace"))


def plain_lines(output: bytes) -> list[str]:
    """Return the lines of a program's output, without blank ones and escape sequences."""
    return [line.rstrip() for line in plain_text(output).splitlines() if line.strip()]
