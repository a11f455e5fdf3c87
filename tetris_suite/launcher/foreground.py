"""Lending the terminal to one child, as a shell does, and taking it back in good order."""

import contextlib
import os
import signal
import termios

_STDIN, _STDOUT = 0, 1
# Plain keys, no focus or paste reports, wrapping, plain text, a cursor, and the main screen.
_RESET = b"\x1b[<u\x1b[?1004l\x1b[?2004l\x1b[?7h\x1b[0m\x1b[?25h\x1b[?1049l"


class Foreground:
    def __init__(self) -> None:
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
        with contextlib.suppress(OSError):
            while os.tcgetpgrp(_STDIN) != os.getpgrp():  # `bg`: wait for `fg`.
                os.kill(0, signal.SIGSTOP)
        self.give_to(group)
        with contextlib.suppress(OSError):
            os.killpg(group, signal.SIGCONT)

    def take_back(self, reset_screen: bool) -> None:
        self.give_to(os.getpgrp())
        with contextlib.suppress(OSError, termios.error):
            termios.tcsetattr(_STDIN, termios.TCSANOW, self._modes)
            if reset_screen:
                os.write(_STDOUT, _RESET)
