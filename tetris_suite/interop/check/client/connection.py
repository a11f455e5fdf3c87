"""One connection from the client under test, with us as its engine."""

import re
import socket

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
        self.draws_nothing = terminal is None
        self.role: str | None = None
        """Once we have sent WELCOME, this is the role that it gave."""
        self._clock = clock

    @property
    def has_quit(self) -> bool:
        return self.wire.closed

    def screen(self) -> list[ScreenCell]:
        """Return the cells of the client's screen. There are none without a terminal."""
        if self.terminal is None:
            return []
        return self.terminal.screen.cells()

    def send(self, data: bytes, in_parts: bool) -> None:
        """Send bytes at once or a few at a time, and let the client deal with each write."""
        size = _PART_SIZE if in_parts else len(data)
        for start in range(0, len(data), size):
            self.wire.send(data[start : start + size])
            self.await_idle()

    def await_idle(self) -> None:
        """Wait until the client has dealt with our last write, however busy the machine is."""
        self.wait(0.03)
        self.wait(0.5, until=self._is_idle)

    def wait(self, seconds: float, until: Condition = never) -> bool:
        """Read from the client and its terminal until the condition holds, and say if it does."""
        sources: list[Readable] = [self.wire]
        if self.terminal:
            sources.append(self.terminal)
        return logged_socket.wait(sources, seconds, until, clock=self._clock)

    def await_quit(self, seconds: float) -> bool:
        """Wait this long for the client to close its connection, and say whether it has."""
        return self.wait(seconds, until=lambda: self.has_quit)

    def diff_to(self, board: Picture) -> bytes:
        """Return the records that draw this board, which is then taken to be the client's."""
        before = self.board
        self.board = board
        erased = [cell for cell in before if cell not in board]
        filled = [cell for cell in board if before.get(cell) != board[cell]]
        records = [cell_name(cell) + " " for cell in sorted(erased, key=_top_down)]
        records += [cell_name(cell) + board[cell] for cell in sorted(filled, key=_top_down)]
        return "".join(records).encode()

    def close(self) -> None:
        """End the client, if we started it, and close its connection."""
        if self.terminal:
            self.terminal.close()
        self.wire.close()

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
