"""A quiz-protocol engine that plays otherwise than ours. It has no clock: DOWN lands and locks."""

import contextlib
import socket
import threading
from dataclasses import dataclass
from random import Random

from tests.support.processes import PATIENCE
from tetris_suite.core.protocol.diffs import diff_between, encode_diff
from tetris_suite.core.rules.shapes import ROTATIONS, SHAPES, outline


@dataclass
class OtherEngine:
    width: int = 10
    height: int = 20
    spawn_column: int = 3
    spawn_turn: int = 0
    pivot: int = 1
    """Which of its cells a piece turns about."""
    way: int = 1
    has_ceiling: bool = True
    """Without one, a piece may turn out of sight."""
    pieces: int = 30

    def __enter__(self):
        self.rows, self.heard = 0, set()
        self._board, self._shown = {}, {}
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._listener.settimeout(PATIENCE)
        self.port = self._listener.getsockname()[1]
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *error):
        self._thread.join(PATIENCE)
        self._listener.close()

    def _serve(self):
        random = Random(1)
        link = self._listener.accept()[0]
        link.settimeout(PATIENCE)
        with link, link.makefile("rb") as words, contextlib.suppress(OSError):
            for _ in range(self.pieces):
                shape = random.choice(SHAPES)
                cells = self._spawn(shape)
                if not self._fits(cells):
                    return
                while self._fits([(x, y - 1) for x, y in cells]):
                    link.sendall(self._diff(dict.fromkeys(cells, shape)))
                    if not (word := words.readline()):
                        return
                    cells = self._moved(cells, word.decode().strip())
                link.sendall(self._diff(dict.fromkeys(cells, shape)))
                self._lock(dict.fromkeys(cells, shape))
                link.sendall(self._diff({}))
            link.shutdown(socket.SHUT_WR)
            words.read()

    def _spawn(self, shape):
        cells = sorted(outline(ROTATIONS[shape][self.spawn_turn]))
        top = max(y for _, y in cells)
        return [(x + self.spawn_column, y + self.height - 1 - top) for x, y in cells]

    def _moved(self, cells, word):
        self.heard.add(word)
        if word == "ROTATE":
            px, py = cells[self.pivot]
            moved = [(px + self.way * (y - py), py - self.way * (x - px)) for x, y in cells]
        else:
            dx, dy = {"LEFT": (-1, 0), "RIGHT": (1, 0), "DOWN": (0, -1)}.get(word, (0, 0))
            moved = [(x + dx, y + dy) for x, y in cells]
        return moved if self._fits(moved) else cells

    def _fits(self, cells):
        top = self.height if self.has_ceiling else 99
        return all(
            0 <= x < self.width and 0 <= y < top and (x, y) not in self._board for x, y in cells
        )

    def _lock(self, piece):
        board = self._board | piece
        gone = [y for y in range(self.height) if all((x, y) in board for x in range(self.width))]
        self.rows += len(gone)
        self._board = {
            (x, y - sum(g < y for g in gone)): s for (x, y), s in board.items() if y not in gone
        }

    def _diff(self, piece):
        before = self._shown
        self._shown = {c: s for c, s in (self._board | piece).items() if c[1] < self.height}
        if before == self._shown:
            return b""
        return encode_diff(diff_between(before, self._shown)) + b"\n"
