"""Gives the terminal to one child, as a shell does, and restores it afterwards."""

import contextlib
import os
import signal
import termios
import time

from tetris_suite.base.errors import LaunchError

_STDIN, _STDOUT = 0, 1
# Plain keys, no focus or paste reports, wrapping, plain text, a cursor, and the main screen.
_RESET = b"\x1b[<u\x1b[?1004l\x1b[?2004l\x1b[?7h\x1b[0m\x1b[?25h\x1b[?1049l"


class Foreground:
    def __init__(self) -> None:
        _await_fg()
        self._modes = termios.tcgetattr(_STDIN)
        # Otherwise taking the terminal back would stop us.
        signal.signal(signal.SIGTTOU, signal.SIG_IGN)

    @staticmethod
    def give_to(group: int) -> None:
        with contextlib.suppress(OSError):  # It is not our controlling terminal, or it is gone.
            os.tcsetpgrp(_STDIN, group)

    def suspend_with(self, group: int) -> None:
        """The child has stopped for Ctrl-Z. Stop too, so that the shell sees it."""
        self.give_to(os.getpgrp())
        os.kill(0, signal.SIGTSTP)
        _await_fg()
        self.give_to(group)
        with contextlib.suppress(OSError):
            os.killpg(group, signal.SIGCONT)

    def take_back(self, group: int | None, reset_screen: bool) -> None:
        """From this child. A job that is ended in the background leaves it with the shell."""
        if _other_holder() not in (None, group):
            return
        self.give_to(os.getpgrp())
        with contextlib.suppress(OSError, termios.error):
            termios.tcsetattr(_STDIN, termios.TCSANOW, self._modes)
            if reset_screen:
                os.write(_STDOUT, _RESET)


def _await_fg() -> None:
    """In the background, stop as any program does that wants the terminal."""
    wakings = [True]
    signal.signal(signal.SIGCONT, lambda number, frame: wakings.append(True))
    while _other_holder():
        # It may be `kill` that woke us, and its handler has yet to run.
        time.sleep(0.1)
        if not _other_holder():
            return
        if not wakings:  # A job that no shell looks after cannot be stopped.
            raise LaunchError("another program has the terminal. Run this in the foreground.")
        wakings.clear()
        os.kill(0, signal.SIGTTIN)


def _other_holder() -> int | None:
    """The living process group that has the terminal, unless it is ours."""
    try:
        group = os.tcgetpgrp(_STDIN)
        with contextlib.suppress(PermissionError):
            os.killpg(group, 0)
    except OSError:
        return None
    return None if group == os.getpgrp() else group
