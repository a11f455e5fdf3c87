"""One connection from the client under test, with us as its engine."""

import re
import socket

from tetris_suite.core.protocol.dialect import LINE_ENDINGS
from tetris_suite.core.protocol.diffs import cell_name
from tetris_suite.core.rules.shapes import Cell
from tetris_suite.interop.check import logged_socket
from tetris_suite.interop.check.client.pty_process import PtyProcess
from tetris_suite.interop.check.client.screen import ScreenCell
from tetris_suite.interop.check.evidence import Picture
from tetris_suite.interop.check.logged_socket import (
    REAL_TIME,
    Condition,
    LoggedSocket,
    Readable,
    WireClock,
    never,
)

_PING = re.compile(rb"^PING( [^\n]*)?\r?\n", re.MULTILINE)
_PART_SIZE = 7
"""A write in parts is cut this often, which is within a record of four bytes nearly every time."""
_MOMENT = 0.03
_PAUSE_BETWEEN_PARTS = 0.1
"""A client that sleeps between its reads would take parts that came any sooner as one."""
_SHORTEST_TIMEOUT = 1.0
_LONGEST_STARVATION = 30.0


class ClientConnection:
    """A connection has the client's socket, and its terminal unless a person runs the client."""

    def __init__(
        self, peer: socket.socket, terminal: PtyProcess | None, clock: WireClock = REAL_TIME
    ) -> None:
        self.terminal = terminal
        self.wire = LoggedSocket(peer, who="engine", on_data=self._hear, clock=clock)
        self.heard = bytearray()
        """The client has sent these bytes since they were last taken."""
        self.board: Picture = {}
        """This is the board as our diffs have drawn it."""
        self.eol = "lf"
        """Our lines have this ending."""
        self.is_spoilt = False
        """A case has left the client unfit for the next, which has to start it again."""
        self.draws_nothing = terminal is None
        self.role: str | None = None
        """Once we have sent WELCOME, this is the role that it gave."""
        self._clock = clock

    @property
    def has_quit(self) -> bool:
        return self.wire.closed

    @property
    def has_crashed(self) -> bool:
        return self.terminal is not None and self.terminal.has_crashed

    @property
    def is_at_rest(self) -> bool:
        """The client is idle, and all that it has drawn is on its screen."""
        return self._is_idle() and not (self.terminal and self.terminal.has_unread_output)

    def screen(self) -> list[ScreenCell]:
        """Return the cells of the client's last whole frame. There are none without a terminal."""
        if self.terminal is None:
            return []
        screen = self.terminal.screen
        if screen.seems_half_drawn and not self.is_at_rest:
            return screen.last_frame
        return screen.cells()

    def line(self, data: bytes) -> bytes:
        """End a line as the client takes it. After WELCOME, that is always with LF."""
        return data + LINE_ENDINGS["lf" if self.role else self.eol]

    def send(self, data: bytes, in_parts: bool) -> None:
        """Send bytes at once or a few at a time, and let the client deal with each write."""
        size = _PART_SIZE if in_parts else len(data)
        for start in range(0, len(data), size):
            self.wire.send(data[start : start + size])
            self.wait(_PAUSE_BETWEEN_PARTS if in_parts else _MOMENT)

    def await_idle(self) -> None:
        """Wait until the client has dealt with our last write."""
        self.wait(_MOMENT)

    def wait(self, seconds: float, until: Condition = never) -> bool:
        """Read from the client and its terminal until the condition holds, and say if it does.

        On a busy machine, a client may still be waiting for a processor when the time is up. So
        the wait goes on until the client is idle, or has had its share of processor time.
        """
        if self._read(seconds, until):
            return True
        terminal = self.terminal
        if terminal is None or not seconds or self._is_idle():
            return self._read(0, until)
        # Some clients are never idle, and a short wait is only a pause, which need not be whole.
        share = seconds if seconds >= _SHORTEST_TIMEOUT else seconds / 4
        enough = terminal.activity().seconds + share

        def has_had_its_chance() -> bool:
            activity = terminal.activity()
            return not activity.is_running or activity.seconds >= enough

        self._read(_LONGEST_STARVATION, until=lambda: until() or has_had_its_chance())
        return self._read(0, until)

    def await_quit(self, seconds: float) -> bool:
        """Wait this long for the client to close its connection, and say whether it has."""
        return self.wait(seconds, until=lambda: self.has_quit)

    def diff_to(self, board: Picture, may_end_in_blank: bool = False) -> bytes:
        """Return the records that draw this board, which is then taken to be the client's.

        A client that strips its lines loses a last blank, which only one case is to find. For any
        other, a diff that only erases ends with a cell that is filled already.
        """
        before = self.board
        self.board = board
        erased = [cell for cell in before if cell not in board]
        filled = [cell for cell in board if before.get(cell) != board[cell]]
        if erased and not filled and not may_end_in_blank:
            filled = list(board)[:1]
        records = [cell_name(cell) + " " for cell in sorted(erased, key=_top_down)]
        records += [cell_name(cell) + board[cell] for cell in sorted(filled, key=_top_down)]
        return "".join(records).encode()

    def close(self) -> None:
        """End the client, if we started it, and close its connection."""
        if self.terminal:
            self.terminal.close()
        self.wire.close()

    def _read(self, seconds: float, until: Condition) -> bool:
        sources: list[Readable] = [self.wire]
        if self.terminal:
            sources.append(self.terminal)
        return logged_socket.wait(sources, seconds, until, clock=self._clock)

    def _is_idle(self) -> bool:
        return self.terminal is None or not self.terminal.activity().is_running

    def _hear(self, data: bytes) -> None:
        self.heard += data
        # A client of the extended protocol may check that we are alive. That is no key's word.
        while self.role and (ping := _PING.search(self.heard)):
            self.wire.send(b"PONG" + ping.group().removeprefix(b"PING"))
            del self.heard[ping.start() : ping.end()]


def _top_down(cell: Cell) -> tuple[int, int]:
    x, y = cell
    return -y, x
