"""One child process: how it ended, what it reported, and the last that it wrote.

Each child has two daemon threads. One keeps its `output`. The other waits for it to stop or to end,
and tells the Supervisor.
"""

import contextlib
import os
import signal
import subprocess
import threading
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from tetris_suite.base.errors import LaunchError
from tetris_suite.launcher.output import TAIL_LINES, KeptOutput, deaf_to_signals, plain_text
from tetris_suite.launcher.reports import Reports

if TYPE_CHECKING:
    from tetris_suite.launcher.crashes import Crash

SIGNAL_STATUS_BASE = 128
"""A program that catches a signal exits with this plus the signal's number."""
_ENDING_SIGNALS = (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM)


class Child:
    """A child is a process that leads a group of its own. Signals go to the whole group."""

    def __init__(
        self,
        name: str,
        process: subprocess.Popen[bytes],
        output_pipe: int,
        on_change: Callable[["Child"], None],
        sends_reports: bool = False,
        on_output: Callable[[bytes], None] | None = None,
    ) -> None:
        """Start to follow a process.

        Other threads call `on_change` when it stops or ends, and `on_output` with what it writes.
        """
        self.name = name
        self.pid = process.pid
        self.status: int | None = None
        """This is the exit status, or minus the signal that killed it, or None while it runs."""
        self.stopped_by: int | None = None
        """This signal last stopped it."""
        self._process = process
        self._on_change = on_change
        self._output = KeptOutput(sends_reports)
        self._output.follow(output_pipe, on_output)
        self._crash: Crash | None = None
        self._waiter = threading.Thread(target=self._follow, daemon=True)
        with deaf_to_signals():
            self._waiter.start()

    @property
    def has_ended(self) -> bool:
        return self.status is not None

    @property
    def reports(self) -> Reports:
        """Return what it has reported, if its command is from `commands.own(reports=True)`."""
        return self._output_so_far().reports

    @property
    def written(self) -> bytes:
        """Return all of its output that is kept."""
        return self._output_so_far().whole()

    @property
    def has_traceback(self) -> bool:
        """Say whether it has written a traceback. It may run on, if only a thread has died."""
        from tetris_suite.launcher import tracebacks

        return tracebacks.has_traceback(plain_text(self.written))

    def output(self, lines: int | None = TAIL_LINES) -> list[str]:
        """Return the last lines that it wrote, as plain text. None gives a few hundred."""
        tail = self._output_so_far().tail()
        if lines is None:
            return tail
        return tail[-lines:]

    def crash(self, folder: Path | None = None) -> "Crash":
        """Return what to show of a child that has failed, whether or not it has ended.

        The first call keeps all of its output in a file: in `folder`, or else in the usual one.
        """
        from tetris_suite.launcher import crashes

        if not (self._crash and self._crash.excerpt):
            self._crash = crashes.record(self.name, self.written, folder)
        return self._crash

    def failure(self, when: str = "") -> LaunchError:
        """Return the error for a child that has ended when it should not have, with its crash."""
        return failure(self.name, self.status or 0, self.crash().lines, when)

    def wait(self, seconds: float) -> bool:
        """Wait this long at most for it to end, and say whether it has."""
        self._waiter.join(seconds)
        return self.has_ended

    def signal(self, number: int) -> None:
        """Send a signal to whatever is left of its process group."""
        signal_group(self.pid, number)

    def await_last_output(self) -> None:
        """If it has ended, wait until all that it wrote has been kept and passed on."""
        if self.has_ended:
            self._output.await_end()

    def _output_so_far(self) -> KeptOutput:
        self.await_last_output()
        return self._output

    def _follow(self) -> None:
        while True:
            _, wait_status = os.waitpid(self.pid, os.WUNTRACED)
            if not os.WIFSTOPPED(wait_status):
                break
            self.stopped_by = os.WSTOPSIG(wait_status)
            self._on_change(self)
        # Without its returncode, Popen would wait for this process id again.
        self._process.returncode = os.waitstatus_to_exitcode(wait_status)
        self.status = self._process.returncode
        self._on_change(self)


def signal_group(group: int, number: int) -> None:
    """Send a signal to a process group, unless the group has gone."""
    with contextlib.suppress(OSError):
        os.killpg(group, number)


def failure(name: str, status: int, output: list[str] | None, when: str = "") -> LaunchError:
    """Return the error for a program that has ended when it should not have.

    `output` is None for one that wrote straight to the terminal. `when` is a phrase such as
    "before it listened".
    """
    caught_signal = status - SIGNAL_STATUS_BASE
    if caught_signal in _ENDING_SIGNALS:
        status = -caught_signal

    if status < 0:
        event = f"the {name} was killed by signal {-status} ({signal.strsignal(-status)})"
    else:
        event = f"the {name} exited with status {status}"
    if when:
        event += f" {when}"

    if output:
        return LaunchError(f"{event}. Its last output:", output)
    if status < 0:
        return LaunchError(f"{event}. Start again to go on.")
    if output is None:
        return LaunchError(f"{event}. Anything that it wrote is above.")
    return LaunchError(f"{event}. It wrote nothing; try it by itself.")
