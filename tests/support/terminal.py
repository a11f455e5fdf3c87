"""A real process on a pty, seen through a terminal emulator."""

import fcntl
import os
import re
import select
import signal
import struct
import subprocess
import termios
import time
import tty
from itertools import takewhile

import psutil
import pyte

from tests.support.processes import PATIENCE, TETRIS

ENTER_ALTERNATE, LEAVE_ALTERNATE = b"\x1b[?1049h", b"\x1b[?1049l"
LEFT, RIGHT, UP, DOWN = "\x1b[D", "\x1b[C", "\x1b[A", "\x1b[B"
GLYPHS = "#@%*&+$"
# A pty may hand over half a frame. Reading this little at a time makes that the rule, so a test
# that looks at more than it waited for fails on every run, not on one in a thousand.
SIP = 64


class Screen(pyte.Screen):
    def __init__(self, columns, rows):
        super().__init__(columns, rows)
        self._rows = {}

    @property
    def display(self):
        """Only changed rows are joined again: pyte's own is too slow to call after every read."""
        for y in self.dirty:
            self._rows[y] = "".join(self.buffer[y][x].data for x in range(self.columns))
        self.dirty.clear()
        return [self._rows[y] for y in range(self.lines)]

    def report_device_status(self, mode=0, **private):
        """tmux asks with a private marker, which pyte's own method does not take."""


class ScreenReader:
    """A subclass has the `lines` of a screen, and can `wait_until` they change."""

    @property
    def text(self):
        return "\n".join(line.rstrip() for line in self.lines)

    @property
    def words(self):
        """The text with each run of blanks and borders as one blank."""
        return re.sub(r"[\s|│]+", " ", self.text)

    def well(self, which=0):
        """An --ascii well as the quiz draws it, top row first, with `.` for all else."""
        lines = self.lines
        tops = [
            (y, match.start(), match.end())
            for y, line in enumerate(lines[:-1])
            for match in re.finditer(rf"\.(-* TETRIS -*|[ {GLYPHS}]{{8,}})\.", line)
            if lines[y + 1][match.start()] == "|"
        ]
        if len(tops) <= which:
            return []
        top, left, right = tops[which]
        # A notice's corners may lie on the frame. The last corner is the well's own.
        *inside, _ = takewhile(lambda line: line[left] in "|.'", lines[top + 1 :])
        return [re.sub(f"[^{GLYPHS}]", ".", line[left + 1 : right - 1 : 2]) for line in inside]

    def wait_for(self, pattern):
        return self.wait_until(lambda: re.search(pattern, self.words), repr(pattern))

    def wait_for_text(self, *texts):
        self.wait_until(lambda: all(text in self.text for text in texts), texts)

    def wait_for_top(self, *rows, which=0):
        self.wait_until(lambda: self.well(which)[: len(rows)] == list(rows), rows)

    def wait_for_floor(self, *rows, which=0):
        self.wait_until(lambda: self.well(which)[-len(rows) :] == list(rows), rows)


class Terminal(ScreenReader):
    def __init__(self, command, columns=80, rows=24, env=None, cwd=None):
        self.screen = Screen(columns, rows)
        self.raw = b""
        self._stream = pyte.ByteStream(self.screen)
        self._master, self._slave = os.openpty()
        self._set_size(columns, rows)
        self._first_modes = termios.tcgetattr(self._slave)
        self.process = subprocess.Popen(
            list(map(str, command)),
            stdin=self._slave,
            stdout=self._slave,
            stderr=self._slave,
            env={**os.environ, **(env or {})},
            cwd=cwd,
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )

    @classmethod
    def tetris(cls, *arguments, **keywords):
        return cls([*TETRIS, *arguments], **keywords)

    @property
    def lines(self):
        return self.screen.display

    @property
    def scrollback(self):
        """What was written after the alternate screen was last left."""
        return self.raw.rpartition(LEAVE_ALTERNATE)[2].decode(errors="replace")

    @property
    def is_restored(self):
        return (
            termios.tcgetattr(self._slave) == self._first_modes
            and self.raw.rfind(LEAVE_ALTERNATE) > self.raw.rfind(ENTER_ALTERNATE)
            and not self.screen.cursor.hidden
        )

    @property
    def foreground(self):
        return os.tcgetpgrp(self._master)

    def press(self, keys):
        os.write(self._master, keys.encode())

    def unread_input(self):
        """What the next program on this terminal would be given."""
        tty.setraw(self._slave, termios.TCSANOW)
        return os.read(self._slave, 4096) if select.select([self._slave], [], [], 0)[0] else b""

    def resize(self, columns, rows):
        self.screen.resize(rows, columns)
        self._set_size(columns, rows)

    def wait_until(self, probe, what="the condition"):
        end = time.monotonic() + PATIENCE
        while not (value := probe()):
            assert time.monotonic() < end, f"waited in vain for {what} on:\n{self.text}"
            self._read(0.02)
        return value

    def wait_for_exit(self):
        self.wait_until(lambda: self.process.poll() is not None, "the exit")
        while self._read(0):
            pass
        return self.process.returncode

    def descendants(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def hang_up(self):
        os.close(self._master)
        self._master = None

    def close(self):
        if self.process.poll() is None:
            self.process.send_signal(signal.SIGTERM)
            self.process.send_signal(signal.SIGCONT)
            end = time.monotonic() + 5
            while self.process.poll() is None and time.monotonic() < end:
                self._read(0.02)  # It cannot end while it waits for room to write.
            self.process.kill()
            self.process.wait()
        for descriptor in filter(None, (self._master, self._slave)):
            os.close(descriptor)

    def _read(self, seconds):
        is_ready = select.select([self._master] if self._master else [], [], [], seconds)[0]
        data = os.read(self._master, SIP) if is_ready else b""
        self.raw += data
        self._stream.feed(data)
        return data

    def _set_size(self, columns, rows):
        fcntl.ioctl(self._master, termios.TIOCSWINSZ, struct.pack("4H", rows, columns, 0, 0))


def is_running(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
