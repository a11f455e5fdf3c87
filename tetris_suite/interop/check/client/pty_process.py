"""A client that we start, on a pseudo-terminal of its own."""

import contextlib
import os
import pty
import termios
from collections.abc import Sequence
from typing import NamedTuple

import psutil

from tetris_suite.interop.check.client.screen import COLUMNS, ROWS, XtermScreen
from tetris_suite.launcher.supervisor import Supervisor

_LAST_OUTPUT = 8192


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
        with contextlib.suppress(psutil.Error):
            root = psutil.Process(self.child.pid)
            for process in (root, *root.children(recursive=True)):
                times = process.cpu_times()
                seconds += times.user + times.system
                if process.status() == psutil.STATUS_RUNNING:
                    is_running = True
        return Activity(seconds, is_running)

    def close(self) -> None:
        """End the client."""
        # On macOS a process cannot end while its terminal has unread output, so that goes first.
        os.close(self._master)
        self._supervisor.close()
