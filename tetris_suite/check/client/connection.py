"""One connection from the client under test, with us as its engine."""

import select
import socket
from collections.abc import Callable, Mapping

from tetris_suite.check import logged_socket
from tetris_suite.check.client.pty_process import PtyProcess
from tetris_suite.rules.shapes import Cell

Board = Mapping[Cell, str]


class ClientConnection:
    """`terminal` is None where a person runs the client."""

    def __init__(self, peer: socket.socket, terminal: PtyProcess | None) -> None:
        self.terminal = terminal
        self.heard = bytearray()
        self.wire = logged_socket.LoggedSocket(peer, "engine", self.heard.extend)
        self.board: Board = {}
        """As our diffs have drawn it."""

    @property
    def has_quit(self) -> bool:
        return self.wire.closed

    def wait(self, seconds: float, until: Callable[[], object] = bool) -> bool:
        sources: list[logged_socket.Readable] = [self.wire, *filter(None, [self.terminal])]
        return logged_socket.wait(sources, seconds, until)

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


def accept(
    listener: socket.socket, terminal: PtyProcess | None, seconds: float
) -> ClientConnection | None:
    def is_connecting() -> bool:
        return bool(select.select([listener], [], [], 0)[0])

    def has_exited() -> bool:
        return bool(terminal and terminal.child.status is not None)

    logged_socket.wait(filter(None, [terminal]), seconds, lambda: is_connecting() or has_exited())
    return ClientConnection(listener.accept()[0], terminal) if is_connecting() else None
