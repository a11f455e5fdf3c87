"""A client that we start, on a pseudo-terminal of its own."""

import contextlib
import os
import pty
import termios
from collections.abc import Sequence

import psutil

from tetris_suite.interop.check.client.screen import COLUMNS, ROWS, Screen
from tetris_suite.launcher.supervisor import Supervisor

_LAST_OUTPUT = 8192


class PtyProcess:
    def __init__(self, command: Sequence[str]) -> None:
        self.closed = False
        self.output = b""
        self.bytes_drawn = 0
        self.screen = Screen(self.type)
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
        try:
            return bool(termios.tcgetattr(self._master)[3] & termios.ICANON)
        except termios.error:
            return False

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

    def type(self, keys: bytes) -> None:
        with contextlib.suppress(OSError):
            os.write(self._master, keys)

    def activity(self) -> tuple[float, bool]:
        """The processor time that the client has used, and whether it wants more just now."""
        seconds, is_running = 0.0, False
        with contextlib.suppress(psutil.Error):
            root = psutil.Process(self.child.pid)
            for process in (root, *root.children(recursive=True)):
                seconds += sum(process.cpu_times()[:2])
                is_running |= process.status() == psutil.STATUS_RUNNING
        return seconds, is_running

    def close(self) -> None:
        # First, as on macOS a process cannot end while its terminal has output that is unread.
        os.close(self._master)
        self._supervisor.close()
