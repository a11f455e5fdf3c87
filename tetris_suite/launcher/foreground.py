"""Gives the terminal to one child, as a shell does, and restores it afterwards."""

import contextlib
import os
import signal
import termios
import time
from collections.abc import Callable

from tetris_suite.base.errors import LaunchError

_STDIN, _STDOUT = 0, 1
# Plain keys, no focus or paste reports, wrapping, plain text, a cursor, and the main screen.
_RESET = b"\x1b[<u\x1b[?1004l\x1b[?2004l\x1b[?7h\x1b[0m\x1b[?25h\x1b[?1049l"


class Foreground:
    def __init__(self) -> None:
        self.on_continue: Callable[[], object] = lambda: None
        self._was_continued = True
        signal.signal(signal.SIGCONT, self._note_continue)
        self._await_fg(None)
        self._modes = termios.tcgetattr(_STDIN)
        # Otherwise taking the terminal back would stop us.
        signal.signal(signal.SIGTTOU, signal.SIG_IGN)

    @staticmethod
    def give_to(group: int) -> None:
        with contextlib.suppress(OSError):  # It is not our controlling terminal, or it is gone.
            os.tcsetpgrp(_STDIN, group)

    def keep_up_with(self, group: int, stopped_by: int | None) -> None:
        """The child has stopped, or we were continued. It goes on once we have the terminal."""
        if stopped_by in (signal.SIGTSTP, signal.SIGSTOP):
            # Stop too, so that the shell sees it.
            self.give_to(os.getpgrp())
            os.kill(0, signal.SIGTSTP)
        elif stopped_by is None and _other_holder() == group:
            return
        self._await_fg(group)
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

    def _note_continue(self, number: int, frame: object) -> None:
        self._was_continued = True
        self.on_continue()

    def _await_fg(self, child: int | None) -> None:
        """In the background, stop as any program does that wants the terminal."""
        self._was_continued = True
        while _other_holder() not in (None, child):
            # It may be `kill` that woke us, and its handler has yet to run.
            time.sleep(0.1)
            if _other_holder() in (None, child):
                return
            if not self._was_continued:  # A job that no shell looks after cannot be stopped.
                raise LaunchError("another program has the terminal. Run this in the foreground.")
            self._was_continued = False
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
