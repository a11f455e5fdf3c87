"""Any terminal game, measured from outside."""

import contextlib
import fcntl
import os
import random
import select
import struct
import subprocess
import termios
from collections.abc import Callable, Sequence
from time import perf_counter
from typing import NamedTuple

import psutil
import pyte

COLUMNS, ROWS = 100, 50
_FRAME_GAP = 0.002
_APPLICATION_KEYS = 1 << 5  # pyte's name for private mode 1.
_ARROWS = {"up": b"A", "down": b"B", "right": b"C", "left": b"D"}


class Game(NamedTuple):
    name: str
    command: Sequence
    ready: str
    """Text that is on the screen once the game is."""
    menus: tuple = ()
    """Text to wait for, and keys to answer it with."""
    find_well: Callable | None = None
    """If hard drops are to be timed, this finds the `drops.Well` in the screen's lines."""


class Read(NamedTuple):
    at: float
    data: bytes


class Run:
    """A context manager. Output is timed as it is read; emulating it is no part of any time."""

    def __init__(self, game, rows=ROWS):
        self._screen = pyte.Screen(COLUMNS, rows)
        self._stream = pyte.ByteStream(self._screen)
        self._pty, slave = os.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("4H", rows, COLUMNS, 0, 0))
        env = {name: value for name, value in os.environ.items() if not name.startswith("XDG_")}
        env |= {"TERM": "screen-256color", "LC_ALL": "C.UTF-8", "HOME": os.environ["BENCH_HOME"]}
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

    def arrow(self, name):
        prefix = b"\x1bO" if _APPLICATION_KEYS in self._screen.mode else b"\x1b["
        return prefix + _ARROWS[name]

    def lines(self):
        return self._screen.display

    def character(self, x, y):
        return self._screen.buffer[y][x]

    def watch(self, seconds):
        for frame in self.frames(seconds):
            self.emulate(frame)

    def frames(self, seconds):
        """The reads in this time, grouped into frames. They are not yet on the screen."""
        frames, end = [], perf_counter() + seconds
        while select.select([self._pty], [], [], max(0, end - perf_counter()))[0]:
            data, now = os.read(self._pty, 65536), perf_counter()
            if not frames or now - frames[-1][-1].at >= _FRAME_GAP:
                frames.append([])
            frames[-1].append(Read(now, data))
        return frames

    def emulate(self, reads):
        for read in reads:
            self._stream.feed(read.data)

    def key_times(self, count):
        """Seconds from each of some left and right arrows to the frame in which the piece moved."""
        arrows = self.arrow("left"), self.arrow("right")
        pace = random.Random(1)
        presses = []
        for number in range(count):
            pressed = perf_counter()
            self.press(arrows[number % 2])
            presses.append((pressed, self.frames(pace.uniform(0.06, 0.1))))

        times = []
        for pressed, frames in presses:
            before, moved_at = self._blocks_by_column(), None
            for frame in frames:
                self.emulate(frame)
                if moved_at is None and self._blocks_by_column() != before:
                    moved_at = frame[-1].at
            times += [moved_at - pressed] if moved_at else []
        return times

    def _blocks_by_column(self):
        """Gravity and clocks leave this as it is; a sideways move does not."""
        rows = [self._screen.buffer[y] for y in range(ROWS)]
        return [
            sorted((c.data, c.bg, c.reverse) for row in rows if not (c := row[x]).data.isalnum())
            for x in range(COLUMNS)
        ]

    def _wait_for(self, text):
        end = perf_counter() + 30
        while perf_counter() < end:
            shown_at = None
            # Frames that follow the text are emulated too, or the screen would lack them.
            for frame in self.frames(0.01):
                self.emulate(frame)
                if shown_at is None and any(text in line for line in self.lines()):
                    shown_at = frame[-1].at
            if shown_at:
                return shown_at
        self._process.kill()
        raise subprocess.TimeoutExpired(self._process.args, 30)
