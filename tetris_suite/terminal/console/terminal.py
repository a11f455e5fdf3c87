"""The terminal, set up for a console and always restored afterwards."""

import contextlib
import errno
import os
import select
import signal
import socket
import sys
import termios
import time
from collections.abc import Callable, Sequence

from prompt_toolkit.data_structures import Size
from prompt_toolkit.input import create_input
from prompt_toolkit.output import ColorDepth, create_output

from tetris_suite.base import gc_tuning
from tetris_suite.terminal.console import canvas
from tetris_suite.terminal.console.capabilities import colour_bits, has_utf8
from tetris_suite.terminal.console.keyboard import PRESS, Key, Keyboard
from tetris_suite.terminal.console.painter import Painter
from tetris_suite.terminal.console.preferences import Preferences
from tetris_suite.terminal.console.style import Style

SUSPEND, CONTINUED = "c-z", "continued"
"""Besides keys, `wait` reports a request to stop, and that this process has been stopped."""

_STDIN = 0
_FATAL = (signal.SIGTERM, signal.SIGHUP, signal.SIGINT, signal.SIGQUIT)
_OTHER_SIGNALS = (signal.SIGWINCH, signal.SIGTSTP, signal.SIGCONT)
# The alternate screen, no cursor, no wrapping, and marked pastes. prompt_toolkit's own way to show
# the cursor would stop it blinking.
_MODES_ON = "\x1b[?1049h\x1b[?25l\x1b[?7l\x1b[?2004h"
_MODES_OFF = "\x1b[0m\x1b[?2004l\x1b[?7h\x1b[?25h\x1b[?1049l"
# Defaults that a crashed program may have changed: plain text, replace mode, absolute positions,
# no margins, the ASCII character set, digits from the keypad, and no mouse reports.
_DEFAULTS = "\x1b[0m\x1b[4l\x1b[?6l\x1b[?69l\x1b[r\x1b(B\x0f\x1b>\x1b[?1000;1002;1003l"
_ASK_KITTY = "\x1b[?u"
# All five of the protocol's flags. Focus reports too, as a release in another window is lost.
_KITTY_ON, _KITTY_OFF = "\x1b[>31u\x1b[?1004h", "\x1b[?1004l\x1b[<u"
# Unicode leaves the width of each of these to the terminal.
_AMBIGUOUS = "█─·←"
_RELEASE_WAIT, _ANSWER_WAIT = 0.3, 0.8
_LONGEST_EXIT = 4
_LARGEST = Size(rows=300, columns=1000)


class Terminal:
    """A context manager. A fatal signal, or the terminal closing, raises SystemExit in `wait`."""

    def __init__(self, preferences: Preferences) -> None:
        bits = colour_bits()
        self.style = Style(preferences, has_utf8(), bits)
        self._raw_mode = create_input().raw_mode()
        """It restores the modes that the terminal had when it was made."""
        self._output = create_output()
        self._painter = Painter(self._output, ColorDepth(f"DEPTH_{bits}_BIT"))
        self._keyboard = Keyboard(sys.stdin.encoding)
        self._undo_signals = contextlib.ExitStack()
        self._undo_modes = contextlib.ExitStack()
        self._is_exiting = False
        self._kitty_is_on = False
        self._probed_at: float | None = None
        self.epoch = 0
        """Goes up whenever the screen has to be drawn afresh."""
        self._measure()

    def __enter__(self) -> "Terminal":
        undo = self._undo_signals
        self._signals, wakeup = os.pipe()
        undo.callback(os.close, self._signals)
        undo.callback(os.close, wakeup)
        os.set_blocking(wakeup, False)
        undo.callback(signal.set_wakeup_fd, signal.set_wakeup_fd(wakeup))
        for number in (*_FATAL, *_OTHER_SIGNALS):
            handler = self._on_fatal_signal if number in _FATAL else _noted
            undo.callback(signal.signal, number, signal.signal(number, handler))
        self._set_up()
        # The answer also shows that any answer about the kitty protocol has come.
        self._output.write_raw(f"\x1b[H{'' if self.style.ascii else _AMBIGUOUS}\x1b[6n")
        self._probed_at = time.monotonic()
        gc_tuning.resume_collection()
        return self

    def __exit__(self, *error: object) -> None:
        with self._undo_signals as undo:
            # If the launcher was killed, the shell has the terminal; restoring must not stop us.
            usual = signal.signal(signal.SIGTTOU, signal.SIG_IGN)
            undo.callback(signal.signal, signal.SIGTTOU, usual)
            self._restore()

    def show(self, picture: canvas.Canvas) -> None:
        try:
            self._painter.paint(picture)
        except OSError:
            raise SystemExit(128 + signal.SIGHUP) from None

    def patch(self, patches: Sequence[canvas.Patch]) -> None:
        try:
            self._painter.patch(patches)
        except OSError:
            raise SystemExit(128 + signal.SIGHUP) from None

    def wait(
        self,
        seconds: float | None,
        readers: Sequence[socket.socket] = (),
        writers: Sequence[socket.socket] = (),
    ) -> list[Key]:
        """Wait for keys, a resize, one of the sockets, or the time to pass."""
        if (due := self._keyboard.deadline) is not None:
            left = max(0, due - time.monotonic())
            seconds = left if seconds is None else min(seconds, left)
        watched = [_STDIN, self._signals, *(reader.fileno() for reader in readers)]
        ready, _, _ = select.select(watched, writers, [], seconds)
        numbers = self._take_signals() if self._signals in ready else b""
        if signal.SIGCONT in numbers or (_STDIN in ready and not _is_foreground()):
            # While we were stopped, the shell has put the terminal into its own modes.
            self._await_foreground()
            keys = [*self._keyboard.release_all(), Key(CONTINUED)]
            self._undo_modes.pop_all()
            self._write(_KITTY_OFF * self._kitty_is_on)
            self._set_up()
            return keys
        keys = self._read_keys() if _STDIN in ready else self._keyboard.wake(time.monotonic())
        if numbers or ("c-l", PRESS) in [key[:2] for key in keys]:
            self._measure()
        return [*keys, Key(SUSPEND)] if signal.SIGTSTP in numbers else keys

    def suspend(self) -> None:
        """Stop, as Ctrl-Z does, and return when continued."""
        self._restore()
        signal.signal(signal.SIGTSTP, signal.SIG_DFL)
        os.kill(0, signal.SIGTSTP)
        signal.signal(signal.SIGTSTP, _noted)
        self._await_foreground()
        self._set_up()

    def _on_fatal_signal(self, number: int, frame: object) -> None:
        """`wait` acts on it, unless a write is stuck because nobody reads the terminal."""

        def give_up(*alarm: object) -> None:
            if _is_foreground():
                self._raw_mode.__exit__(None, None, None)
            os._exit(128 + number)

        if not self._is_exiting:
            self._is_exiting, undo = True, self._undo_signals
            undo.callback(signal.signal, signal.SIGALRM, signal.signal(signal.SIGALRM, give_up))
            undo.callback(signal.alarm, 0)
            signal.alarm(_LONGEST_EXIT)

    def _await_foreground(self) -> None:
        self._take_signals()  # `kill` on a stopped job must end it, before it can stop again.
        while not _is_foreground():
            try:
                termios.tcdrain(_STDIN)  # In the background, this stops us.
                time.sleep(0.05)
            except termios.error as error:
                if error.args[0] != errno.EINTR:
                    raise SystemExit(128 + signal.SIGHUP) from None
            self._take_signals()

    def _take_signals(self) -> bytes:
        numbers = os.read(self._signals, 256) if _is_readable(self._signals, 0) else b""
        for number in numbers:
            if number in _FATAL:
                raise SystemExit(128 + number)
        return numbers

    def _read_keys(self) -> list[Key]:
        try:
            keyboard, data = self._keyboard, os.read(_STDIN, 4096)
        except OSError:
            data = b""
        if not data:
            raise SystemExit(128 + signal.SIGHUP)
        now = time.monotonic()
        keys = keyboard.feed(data, now)
        if keyboard.kitty_flags is not None and not self._kitty_is_on:
            self._kitty_is_on = True
            self._write(_KITTY_ON + _ASK_KITTY)
        if self._probed_at and keyboard.cursor_column:
            self._probed_at = None
            if keyboard.cursor_column > 1 + len(_AMBIGUOUS):
                canvas.widen_ambiguous_characters()
                self.style.use_ascii()
                self._measure()
        return keys

    def _set_up(self) -> None:
        self._undo_modes.enter_context(self._raw_mode)
        self._undo_modes.callback(self._write, _MODES_OFF)
        self._undo_modes.callback(self._drain)
        os.set_blocking(_STDIN, True)
        self._kitty_is_on, self._keyboard.kitty_flags = False, None
        self._output.write_raw(_MODES_ON + _DEFAULTS + _ASK_KITTY)
        self._measure()

    def _restore(self) -> None:
        with contextlib.suppress(OSError, termios.error):  # It may have been closed.
            self._undo_modes.close()

    def _drain(self) -> None:
        """Switch the kitty protocol off, and leave none of our input for the shell to get."""
        keyboard = self._keyboard
        if not _is_foreground():
            self._write(_KITTY_OFF * self._kitty_is_on)
            return
        if self._kitty_is_on:
            self._discard_input(lambda: not keyboard.down, time.monotonic() + _RELEASE_WAIT)
            # The answer comes after all that the terminal has sent so far, however slow the link.
            keyboard.kitty_flags = None
            self._write(_KITTY_OFF + _ASK_KITTY)
            end = time.monotonic() + _ANSWER_WAIT
            self._discard_input(lambda: keyboard.kitty_flags is not None, end)
        elif self._probed_at:
            self._discard_input(lambda: keyboard.cursor_column, self._probed_at + _ANSWER_WAIT)
        keyboard.release_all()
        termios.tcflush(_STDIN, termios.TCIFLUSH)

    def _discard_input(self, until: Callable[[], object], end: float) -> None:
        while not until() and (left := end - time.monotonic()) > 0 and _is_readable(_STDIN, left):
            if not (data := os.read(_STDIN, 4096)):
                return
            self._keyboard.feed(data, time.monotonic())

    def _write(self, text: str) -> None:
        self._output.write_raw(text)
        self._output.flush()

    def _measure(self) -> None:
        self.size = Size(*map(min, self._output.get_size(), _LARGEST))
        self._painter.forget()
        self.epoch += 1


def _is_foreground() -> bool:
    try:
        return os.tcgetpgrp(_STDIN) == os.getpgrp()
    except OSError:  # It is not our controlling terminal, so there is no job control.
        return True


def _is_readable(descriptor: int, seconds: float) -> bool:
    return bool(select.select([descriptor], [], [], seconds)[0])


def _noted(number: int, frame: object) -> None:
    """The wakeup pipe has the signal, and `wait` acts on it, never in the middle of a frame."""
