"""Lends the terminal to one child, as a shell does, and restores it afterwards.

A terminal belongs to one process group at a time, its foreground group. Only that group may read
keys, and only it gets the signals of Ctrl-C and Ctrl-Z. The console leads a group of its own, so
the launcher has to hand the terminal over.

The user's shell knows only the launcher, though. So the launcher mirrors its child. When Ctrl-Z
stops the child, the launcher stops itself, and the shell shows its prompt. When `fg` continues the
launcher, it gives the child the terminal again and continues it. In the background, the launcher
never takes the terminal from whoever has it: it stops, and waits for `fg`.
"""

import contextlib
import os
import signal
import termios
import time
from collections.abc import Callable

from tetris_suite.base.errors import LaunchError
from tetris_suite.launcher.child import signal_group

_STDIN = 0
_STDOUT = 1
_OWN_GROUP = 0
"""To `os.kill`, this process id means the caller's whole group."""
_TIME_FOR_HANDLERS = 0.1
_RESET_SCREEN = (
    b"\x1b[<u"  # Plain keys, without the kitty protocol.
    b"\x1b[?1004l"  # No reports of focus.
    b"\x1b[?2004l"  # No brackets around pasted text.
    b"\x1b[?7h"  # Long lines wrap.
    b"\x1b[0m"  # Plain text.
    b"\x1b[?25h"  # The cursor shows.
    b"\x1b[?1049h"  # Leaving a screen that was not entered would move the cursor to an old place.
    b"\x1b[?1049l"  # The main screen.
)


class Foreground:
    """A Foreground is our hold on the terminal. Making one waits until we have the terminal."""

    def __init__(self) -> None:
        self.on_continue: Callable[[], object] = lambda: None
        """A signal handler calls this whenever we are continued after a stop."""
        self._was_continued = True
        signal.signal(signal.SIGCONT, self._note_continue)
        self._await_terminal(child_group=None)
        self._first_modes = termios.tcgetattr(_STDIN)
        # Otherwise taking the terminal back would stop us.
        signal.signal(signal.SIGTTOU, signal.SIG_IGN)

    @staticmethod
    def give_to(group: int) -> None:
        """Make this process group the terminal's foreground group."""
        with contextlib.suppress(OSError):  # It is not our controlling terminal, or it is gone.
            os.tcsetpgrp(_STDIN, group)

    def keep_up_with(self, child_group: int, stopped_by: int | None) -> None:
        """Get the child running on the terminal again, as soon as the shell allows.

        Call this when the child has been stopped by a signal, or with None when we were continued.
        """
        if stopped_by is None and _other_holder() == child_group:
            return
        if stopped_by in (signal.SIGTSTP, signal.SIGSTOP):
            # Stop too, so that the shell sees it.
            self.give_to(os.getpgrp())
            os.kill(_OWN_GROUP, signal.SIGTSTP)
        self._await_terminal(child_group)
        self.give_to(child_group)
        signal_group(child_group, signal.SIGCONT)

    def take_back(self, child_group: int | None, reset_screen: bool) -> None:
        """Take the terminal back from the child, with the modes that it had at first."""
        if _is_held_by_stranger(child_group):  # We were ended in the background.
            return
        self.give_to(os.getpgrp())
        with contextlib.suppress(OSError, termios.error):
            termios.tcsetattr(_STDIN, termios.TCSANOW, self._first_modes)
            if reset_screen:
                os.write(_STDOUT, _RESET_SCREEN)

    def _note_continue(self, number: int, frame: object) -> None:
        self._was_continued = True
        self.on_continue()

    def _await_terminal(self, child_group: int | None) -> None:
        """While we are in the background, stop, as any program does that wants the terminal."""
        self._was_continued = True
        while _is_held_by_stranger(child_group):
            # It may be `kill` that woke us. Let its handler run before we stop again.
            time.sleep(_TIME_FOR_HANDLERS)
            if not _is_held_by_stranger(child_group):
                return
            # The system does not stop a job that no shell looks after, so no `fg` will come.
            if not self._was_continued:
                raise LaunchError("another program has the terminal. Run this in the foreground.")
            self._was_continued = False
            os.kill(_OWN_GROUP, signal.SIGTTIN)


def _is_held_by_stranger(child_group: int | None) -> bool:
    """Say whether someone other than us and our child has the terminal, as the shell may."""
    holder = _other_holder()
    return holder is not None and holder != child_group


def _other_holder() -> int | None:
    """Return the living process group that has the terminal, unless it is ours."""
    try:
        group = os.tcgetpgrp(_STDIN)
        with contextlib.suppress(PermissionError):  # Then it is alive, and another user's.
            os.killpg(group, 0)
    except OSError:
        return None
    if group == os.getpgrp():
        return None
    return group
