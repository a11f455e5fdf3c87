"""A client that we start, on a pseudo-terminal of its own."""

import contextlib
import os
import pty
import select
import termios
from collections.abc import Sequence
from typing import NamedTuple

import psutil

from tetris_suite.interop.check.client.screen import COLUMNS, ROWS, XtermScreen
from tetris_suite.launcher import crashes, tracebacks
from tetris_suite.launcher.output import plain_lines, plain_text
from tetris_suite.launcher.supervisor import Supervisor

_LAST_OUTPUT = 8192
_RUNNING = (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)
_RUST_CRASH = "panicked at"
"""Rust writes this as it crashes, and by default no traceback."""


class Activity(NamedTuple):
    """An activity is what a client and all of its child processes are doing."""

    seconds: float
    """The processes have used this much processor time."""
    is_running: bool
    """One of them wants more of it just now."""


class PtyProcess:
    """A pty process is a running client, with the screen that it has drawn."""

    def __init__(self, command: Sequence[str]) -> None:
        self.closed = False
        self.output = b""
        """These are the last bytes that it wrote to its terminal."""
        self.bytes_drawn = 0
        self.screen = XtermScreen(reply=self.type)
        self._master, slave = pty.openpty()
        termios.tcsetwinsize(slave, (ROWS, COLUMNS))
        os.set_blocking(self._master, False)
        self._supervisor = Supervisor()
        env = {"TERM": "xterm", "LINES": str(ROWS), "COLUMNS": str(COLUMNS)}
        try:
            self.child = self._supervisor.start("client", command, env, pty=slave)
        except BaseException:
            self.close()
            raise
        finally:
            os.close(slave)

    @property
    def waits_for_enter(self) -> bool:
        """The terminal is still in the mode in which it passes on only whole lines."""
        try:
            _, _, _, local_modes, *_ = termios.tcgetattr(self._master)
        except termios.error:
            return False
        return bool(local_modes & termios.ICANON)

    @property
    def has_crashed(self) -> bool:
        """A signal has killed it, or it has written a traceback, if only that of one thread."""
        if (self.child.status or 0) < 0 or self.child.has_traceback:
            return True
        return self._has_traceback_on_screen or _RUST_CRASH in "".join(self.child.output())

    @property
    def has_unread_output(self) -> bool:
        readable, _, _ = select.select([self], [], [], 0)
        return bool(readable) and not self.closed

    @property
    def _has_traceback_on_screen(self) -> bool:
        return tracebacks.has_traceback(plain_text(self.output))

    def last_words(self) -> list[str]:
        """Return the last lines of its stderr, or of its terminal if a traceback went there."""
        if self._has_traceback_on_screen:
            return plain_lines(self.output)
        return self.child.output(lines=None)

    def crash(self) -> crashes.Crash:
        """Keep its last words in a file, and return what to show of them."""
        if self._has_traceback_on_screen:
            return crashes.record(self.child.name, self.output)
        return self.child.crash()

    def fileno(self) -> int:
        return self._master

    def read(self) -> None:
        try:
            data = os.read(self._master, 65536)
        except BlockingIOError:
            return
        except OSError:
            data = b""
        self.closed = not data
        self.output = (self.output + data)[-_LAST_OUTPUT:]
        self.bytes_drawn += len(data)
        self.screen.feed(data)

    def press(self, key: str) -> None:
        """Press a key, and then Enter if the client would not see it otherwise."""
        if self.waits_for_enter:
            key += "\n"
        self.type(key.encode())

    def type(self, keys: bytes) -> None:
        """Send bytes to the client as its terminal's input."""
        with contextlib.suppress(OSError):
            os.write(self._master, keys)

    def activity(self) -> Activity:
        """Look at what the client's processes are doing."""
        seconds = 0.0
        is_running = False
        try:
            root = psutil.Process(self.child.pid)
            # The root is looked at first and last, or a hand-over to a child or a thread is missed.
            is_running = _is_running(root)
            for process in (*root.children(recursive=True), root):
                times = process.cpu_times()
                seconds += times.user + times.system + times.children_user + times.children_system
                is_running = is_running or _is_running(process)
        except psutil.NoSuchProcess as gone:
            is_running = gone.pid != self.child.pid  # One of its children or threads just ended.
        except psutil.Error:
            pass
        return Activity(seconds, is_running)

    def close(self) -> None:
        """End the client."""
        # On macOS a process cannot end while its terminal has unread output, so that goes first.
        os.close(self._master)
        self._supervisor.close()


def _is_running(process: psutil.Process) -> bool:
    threads = [process]
    # On Linux, a process's status is only its first thread's, and each thread has a process id.
    if psutil.LINUX and process.num_threads() > 1:
        threads = [psutil.Process(thread.id) for thread in process.threads()]
    return any(thread.status() in _RUNNING for thread in threads)
