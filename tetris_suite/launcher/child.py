"""One child process: how it ended, and the last that it wrote."""

import contextlib
import os
import re
import signal
import subprocess
import threading
from collections.abc import Callable

from tetris_suite.base.errors import LaunchError

_TAIL_BYTES = 16384
_TAIL_LINES = 12
_ENDING_SIGNALS = (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM)
_ESCAPES = re.compile(r"\x1b(\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*\x07?|[ -/]*[0-~])")


class Child:
    """It leads a process group of its own, which is ended with it."""

    def __init__(
        self,
        name: str,
        process: subprocess.Popen[bytes],
        output: int,
        on_change: Callable[["Child"], None],
    ) -> None:
        self.name = name
        self.pid = process.pid
        self.status: int | None = None
        """The exit status, or minus the signal that killed it. None while it runs."""
        self.stopped_by: int | None = None
        """The signal of its last stop."""
        self._process = process
        self._tail = b""
        self._reader = threading.Thread(target=self._read, args=(output,), daemon=True)
        self._waiter = threading.Thread(target=self._wait, args=(on_change,), daemon=True)
        # The threads inherit this mask. A signal that one of them took, as any may after a stop,
        # would not wake the main thread to run its handler.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
        try:
            self._reader.start()
            self._waiter.start()
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)

    def output(self, lines: int | None = _TAIL_LINES) -> list[str]:
        if self.status is not None:
            self._reader.join(0.2)
        return plain_lines(self._tail)[-lines if lines else None :]

    def failure(self, when: str = "") -> LaunchError:
        """For a child that has ended when it should not have."""
        return failure(self.name, self.status or 0, self.output(), when)

    def wait(self, seconds: float) -> bool:
        """Returns whether it has ended."""
        self._waiter.join(seconds)
        return self.status is not None

    def signal(self, number: int) -> None:
        with contextlib.suppress(OSError):
            os.killpg(self.pid, number)

    def _read(self, pipe: int) -> None:
        while data := os.read(pipe, 65536):
            self._tail = (self._tail + data)[-_TAIL_BYTES:]
        os.close(pipe)

    def _wait(self, on_change: Callable[["Child"], None]) -> None:
        while os.WIFSTOPPED(status := os.waitpid(self.pid, os.WUNTRACED)[1]):
            self.stopped_by = os.WSTOPSIG(status)
            on_change(self)
        self.status = self._process.returncode = os.waitstatus_to_exitcode(status)
        on_change(self)


def plain_lines(output: bytes) -> list[str]:
    text = _ESCAPES.sub("", output.decode(errors="replace"))
    return [line.rstrip() for line in text.splitlines() if line.strip()]


def failure(name: str, status: int, output: list[str] | None, when: str = "") -> LaunchError:
    """`output` is None for a child that wrote straight to the terminal."""
    if status - 128 in _ENDING_SIGNALS:  # It caught the signal, and exited.
        status = 128 - status
    if status < 0:
        how = f"was killed by signal {-status} ({signal.strsignal(-status)})"
    else:
        how = f"exited with status {status}"
    if output:
        what = "Its last output:"
    elif status < 0:
        what = "Start again to go on."
    elif output is None:
        what = "Anything that it wrote is above."
    else:
        what = "It wrote nothing; try it by itself."
    return LaunchError(" ".join(filter(None, ["the", name, how, when])) + f". {what}", output or ())
