"""One connection from the client under test, with us as its engine."""

import re
import socket
from collections.abc import Callable, Mapping

from tetris_suite.core.rules.shapes import Cell
from tetris_suite.interop.check import logged_socket
from tetris_suite.interop.check.client.pty_process import PtyProcess
from tetris_suite.interop.check.client.screen import ScreenCell

Board = Mapping[Cell, str]
_PING = re.compile(rb"^PING( [^\n]*)?\r?\n", re.MULTILINE)


class ClientConnection:
    """`terminal` is None where a person runs the client."""

    def __init__(self, peer: socket.socket, terminal: PtyProcess | None) -> None:
        self.terminal = terminal
        self.heard = bytearray()
        self.wire = logged_socket.LoggedSocket(peer, "engine", self._hear)
        self.board: Board = {}  # As our diffs have drawn it.
        self.draws_nothing = not terminal
        self.role: str | None = None  # The one that our WELCOME gave it.

    @property
    def has_quit(self) -> bool:
        return self.wire.closed

    def screen(self) -> list[ScreenCell]:
        return self.terminal.screen.cells() if self.terminal else []

    def send(self, data: bytes, in_parts: bool) -> None:
        for part in re.findall(rb"(?s).{1,7}", data) if in_parts else [data]:
            self.wire.send(part)
            self.await_idle()

    def await_idle(self) -> None:
        """Until it has dealt with our last write, however late a busy machine runs it."""
        self.wait(0.03)
        self.wait(0.5, lambda: not (self.terminal and self.terminal.activity()[1]))

    def _hear(self, data: bytes) -> None:
        self.heard += data
        while self.role and (ping := _PING.search(self.heard)):
            self.wire.send(b"PONG" + ping[0][4:])
            del self.heard[ping.start() : ping.end()]

    def wait(self, seconds: float, until: Callable[[], object] = bool) -> bool:
        return logged_socket.wait(filter(None, (self.wire, self.terminal)), seconds, until)

    def diff_to(self, board: Board) -> bytes:
        """The records that draw this board, which is then taken to be the client's."""
        before, self.board = self.board, board
        changes = {cell: " " for cell in before if cell not in board}
        changes |= {cell: glyph for cell, glyph in board.items() if before.get(cell) != glyph}
        order = sorted(changes, key=lambda cell: (changes[cell] != " ", -cell[1], cell[0]))
        return "".join(f"{chr(65 + x)}{y + 1:02}{changes[x, y]}" for x, y in order).encode()

    def close(self) -> None:
        if self.terminal:
            self.terminal.close()
        self.wire.close()
