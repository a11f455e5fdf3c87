"""Any terminal game, measured from outside."""

import contextlib
import fcntl
import os
import random
import select
import struct
import subprocess
import termios
from collections.abc import Sequence
from time import perf_counter
from typing import NamedTuple

import psutil
import pyte

COLUMNS, ROWS = 100, 50
_FRAME_GAP = 0.002
_APPLICATION_KEYS = 1 << 5  # pyte's name for private mode 1.


class Game(NamedTuple):
    name: str
    command: Sequence
    ready: str
    """Text that is on the screen once the game is."""
    menus: tuple = ()
    """Text to wait for, and keys to answer it with."""


class Run:
    """A context manager. Output is timed as it is read; emulating it is no part of any time."""

    def __init__(self, game, rows=ROWS):
        self._screen = pyte.Screen(COLUMNS, rows)
        self._stream = pyte.ByteStream(self._screen)
        self._pty, slave = os.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("4H", rows, COLUMNS, 0, 0))
        env = {name: value for name, value in os.environ.items() if not name.startswith("XDG_")}
        env |= {"TERM": "screen-256color", "HOME": os.environ["BENCH_HOME"]}
        started = perf_counter()
        self._process = psutil.Popen(
            game.command, env=env, preexec_fn=lambda: os.login_tty(slave), pass_fds=[slave]
        )
        os.close(slave)
        for text, keys in game.menus:
            self._wait_for(text)
            self.press(keys)
        self.launch_seconds = self._wait_for(game.ready) - started

    def __enter__(self):
        return self

    def __exit__(self, *error):
        family = self.processes()
        self._process.terminate()
        os.close(self._pty)
        for survivor in psutil.wait_procs(family, timeout=3)[1]:
            with contextlib.suppress(psutil.NoSuchProcess):
                survivor.kill()

    def processes(self):
        return [self._process, *self._process.children(recursive=True)]

    def press(self, keys):
        os.write(self._pty, keys)

    def lines(self):
        return self._screen.display

    def watch(self, seconds):
        for _, data in self._frames(seconds):
            self._stream.feed(data)

    def key_times(self, count):
        """Seconds from each of some left and right arrows to the frame in which the piece moved."""
        prefix = b"\x1bO" if _APPLICATION_KEYS in self._screen.mode else b"\x1b["
        pace = random.Random(1)
        presses = []
        for number in range(count):
            pressed = perf_counter()
            self.press(prefix + (b"D", b"C")[number % 2])
            presses.append((pressed, self._frames(pace.uniform(0.06, 0.1))))

        times = []
        for pressed, frames in presses:
            before, moved_at = self._blocks_by_column(), None
            for arrived, data in frames:
                self._stream.feed(data)
                if moved_at is None and self._blocks_by_column() != before:
                    moved_at = arrived
            times += [moved_at - pressed] if moved_at else []
        return times

    def _blocks_by_column(self):
        """Gravity and clocks leave this as it is; a sideways move does not."""
        rows = [self._screen.buffer[y] for y in range(ROWS)]
        return [
            sorted((c.data, c.bg, c.reverse) for row in rows if not (c := row[x]).data.isalnum())
            for x in range(COLUMNS)
        ]

    def _frames(self, seconds):
        """What arrives in this time, joined into frames, each with the time of its last byte."""
        frames, end = [], perf_counter() + seconds
        while select.select([self._pty], [], [], max(0, end - perf_counter()))[0]:
            data, now = os.read(self._pty, 65536), perf_counter()
            is_same_frame = frames and now - frames[-1][0] < _FRAME_GAP
            frames.append((now, frames.pop()[1] + data if is_same_frame else data))
        return frames

    def _wait_for(self, text):
        end = perf_counter() + 30
        while perf_counter() < end:
            for arrived, data in self._frames(0.01):
                self._stream.feed(data)
                if any(text in line for line in self.lines()):
                    return arrived
        self._process.kill()
        raise subprocess.TimeoutExpired(self._process.args, 30)
