"""The terminal, set up for a console and always restored afterwards."""

import contextlib
import os
import select
import signal
import socket
import sys
import time
from collections.abc import Sequence

from prompt_toolkit.data_structures import Size
from prompt_toolkit.input import create_input
from prompt_toolkit.output import ColorDepth, create_output

from tetris_suite.base import gc_tuning
from tetris_suite.ui.canvas import Canvas
from tetris_suite.ui.keyboard import PRESS, Key, Keyboard
from tetris_suite.ui.painter import Painter

SUSPEND = "c-z"

_FATAL = (signal.SIGTERM, signal.SIGHUP, signal.SIGINT, signal.SIGQUIT)
_HANDLED = (*_FATAL, signal.SIGWINCH, signal.SIGTSTP, signal.SIGCONT)
_ASK_KITTY = "\x1b[?u"
# All five of the protocol's flags. Focus reports too, as a release in another window is lost.
_KITTY_ON, _KITTY_OFF = "\x1b[>31u\x1b[?1004h", "\x1b[?1004l\x1b[<u"
_LARGEST = Size(rows=300, columns=1000)


class Terminal:
    """A context manager. A fatal signal, or the terminal closing, raises SystemExit in `wait`."""

    def __init__(self) -> None:
        self._input = create_input()
        self._output = create_output()
        self._painter = Painter(self._output, self._colour_depth())
        self._keyboard = Keyboard(sys.stdin.encoding)
        self._undo = contextlib.ExitStack()
        self._kitty_is_on = False
        self._typed_at = 0.0
        self.epoch = 0
        """Goes up whenever the screen has to be drawn afresh."""
        self._measure()

    def __enter__(self) -> "Terminal":
        self._signals, wakeup = os.pipe()
        os.set_blocking(wakeup, False)
        signal.set_wakeup_fd(wakeup)
        for number in _HANDLED:
            signal.signal(number, _noted)
        self._set_up()
        gc_tuning.resume_collection()
        return self

    def __exit__(self, *error: object) -> None:
        # If the launcher was killed, the shell has the terminal; restoring it must not stop us.
        signal.signal(signal.SIGTTOU, signal.SIG_IGN)
        self._restore()

    def show(self, canvas: Canvas) -> None:
        try:
            self._painter.paint(canvas)
        except OSError:
            raise SystemExit(128 + signal.SIGHUP) from None

    def wait(
        self,
        seconds: float | None,
        readers: Sequence[socket.socket] = (),
        writers: Sequence[socket.socket] = (),
    ) -> list[Key]:
        """Wait for keys, a resize, one of the sockets, or the time to pass."""
        timeout = self._keyboard.timeout
        if timeout is not None:
            seconds = timeout if seconds is None else min(seconds, timeout)
        stdin = self._input.fileno()
        watched = [stdin, self._signals, *(reader.fileno() for reader in readers)]
        ready, _, _ = select.select(watched, writers, [], seconds)
        keys = self._handle_signals() if self._signals in ready else []
        if stdin in ready:
            keys += self._read(stdin)
        elif timeout is not None and time.monotonic() >= self._typed_at + timeout:
            keys += self._keyboard.flush_partial()
        if any(key[:2] == ("c-l", PRESS) for key in keys):
            self._measure()
        return keys

    def suspend(self) -> None:
        """Stop, as Ctrl-Z does, and return when continued."""
        self._restore()
        signal.signal(signal.SIGTSTP, signal.SIG_DFL)
        os.kill(0, signal.SIGTSTP)
        signal.signal(signal.SIGTSTP, _noted)
        self._handle_pending_signals()
        self._set_up()

    def _handle_pending_signals(self) -> None:
        """`kill` on a stopped job must end it, before taking the terminal stops it again."""
        if select.select([self._signals], [], [], 0)[0]:
            self._handle_signals()

    def _handle_signals(self) -> list[Key]:
        numbers = os.read(self._signals, 256)
        for number in numbers:
            if number in _FATAL:
                raise SystemExit(128 + number)
        self._measure()
        return [Key(SUSPEND)] if signal.SIGTSTP in numbers else []

    def _read(self, stdin: int) -> list[Key]:
        try:
            data = os.read(stdin, 4096)
        except OSError:
            data = b""
        if not data:
            raise SystemExit(128 + signal.SIGHUP)
        self._typed_at = time.monotonic()
        keys = self._keyboard.feed(data)
        if self._keyboard.kitty_flags is not None and not self._kitty_is_on:
            self._kitty_is_on = True
            self._undo.callback(self._output.write_raw, _KITTY_OFF)
            self._output.write_raw(_KITTY_ON + _ASK_KITTY)
            self._output.flush()
        return keys

    def _set_up(self) -> None:
        output, undo = self._output, self._undo
        undo.enter_context(self._input.raw_mode())
        undo.callback(output.flush)
        for do, its_opposite in (
            (output.enter_alternate_screen, output.quit_alternate_screen),
            (output.hide_cursor, output.show_cursor),
            (output.disable_autowrap, output.enable_autowrap),
            (output.enable_bracketed_paste, output.disable_bracketed_paste),
            (output.reset_attributes, output.reset_attributes),
        ):
            do()
            undo.callback(its_opposite)
        self._kitty_is_on, self._keyboard.kitty_flags = False, None
        output.write_raw(_ASK_KITTY)
        self._measure()

    def _restore(self) -> None:
        with contextlib.suppress(OSError):  # It may have been closed.
            self._undo.close()

    def _measure(self) -> None:
        self.size = Size(*map(min, self._output.get_size(), _LARGEST))
        self._painter.forget()
        self.epoch += 1

    def _colour_depth(self) -> ColorDepth:
        is_true_colour = os.environ.get("COLORTERM") in ("truecolor", "24bit")
        usual = ColorDepth.TRUE_COLOR if is_true_colour else self._output.get_default_color_depth()
        return ColorDepth.from_env() or usual


def _noted(number: int, frame: object) -> None:
    """The wakeup pipe has the signal, and `wait` acts on it, never in the middle of a frame."""
