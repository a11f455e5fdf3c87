"""A stderr for a program that is on the screen, which lets us keep what the program writes there.

A traceback that goes straight to the screen is lost when the screen is cleared or the pane closes.
A pipe would keep it, but some programs draw on their stderr, or ask it for the window's size. So
the program gets a pseudo-terminal of ours, and all that it writes there is passed on to its screen.
"""

import contextlib
import os
import termios
import tty
from collections.abc import Callable

from tetris_suite.launcher.output import write_all


class StderrTerminal:
    """The program writes to `slave`, and we read from `master`."""

    def __init__(self, size_of: int) -> None:
        """Open a terminal that is as large as the one with the descriptor `size_of`."""
        self.master, self.slave = os.openpty()
        tty.setraw(self.slave)  # The bytes are then changed only by the real screen's modes.
        self._take_size_of(size_of)

    def relay_to(self, screen: int) -> Callable[[bytes], None]:
        """Return a function that shows the program's bytes on this terminal."""

        def relay(data: bytes) -> None:
            self._take_size_of(screen)
            write_all(screen, data)

        return relay

    def _take_size_of(self, terminal: int) -> None:
        with contextlib.suppress(termios.error):
            termios.tcsetwinsize(self.master, termios.tcgetwinsize(terminal))
