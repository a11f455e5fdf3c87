#!/usr/bin/env python3
"""A minimal quiz-protocol engine: one game, for a player, a chooser and spectators."""

import argparse
import contextlib
import random
import select
import socket
import sys
import time

Cell = tuple[int, int]  # column and row, each from 1
Board = dict[Cell, str]

WIDTH, HEIGHT = 10, 20
# Each shape's cells as it spawns. It rotates about its first one.
SHAPES = {
    "#": [(5, 20), (6, 20), (5, 19), (6, 19)],
    "@": [(5, 19), (4, 19), (5, 20), (6, 20)],
    "%": [(5, 19), (6, 19), (4, 20), (5, 20)],
    "*": [(5, 20), (4, 20), (6, 20), (4, 19)],
    "&": [(5, 20), (4, 20), (6, 20), (6, 19)],
    "+": [(5, 20), (4, 20), (6, 20), (7, 20)],
    "$": [(5, 20), (4, 20), (6, 20), (5, 19)],
}
STEPS = {"LEFT": (-1, 0), "RIGHT": (1, 0), "DOWN": (0, -1)}
MOVES = [*STEPS, "ROTATE"]
PICKS = ["ONE", "TWO", "THREE"]


class Game:
    def __init__(self, first_period: float) -> None:
        self.first_period = first_period
        self.stack: Board = {}
        self.score = self.rows = 0
        self.over = False
        self.spawn(random.choice(list(SHAPES)))

    @property
    def board(self) -> Board:
        return self.stack | dict.fromkeys(self.piece, self.glyph)

    @property
    def level(self) -> int:
        return 1 + self.rows // 10

    @property
    def period(self) -> float:
        return self.first_period / 1.3 ** (self.level - 1)

    @property
    def landed(self) -> bool:
        return not self.fits(self.shifted(0, -1))

    def fits(self, cells: list[Cell]) -> bool:
        return all(
            0 < x <= WIDTH and 0 < y <= HEIGHT and (x, y) not in self.stack for x, y in cells
        )

    def shifted(self, right: int, up: int) -> list[Cell]:
        return [(x + right, y + up) for x, y in self.piece]

    def spawn(self, glyph: str) -> None:
        self.over = self.over or not self.fits(SHAPES[glyph])
        self.glyph, self.piece = glyph, [] if self.over else SHAPES[glyph]
        self.offer = random.sample(list(SHAPES), 3)
        self.picked: str | None = None
        self.until_tick = self.period

    def move(self, word: str) -> None:
        if self.over or (word == "ROTATE" and self.glyph == "#"):
            return
        x0, y0 = self.piece[0]
        turned = [(x0 + y - y0, y0 - x + x0) for x, y in self.piece]
        cells = turned if word == "ROTATE" else self.shifted(*STEPS[word])
        if self.fits(cells):
            self.piece = cells
            if word == "DOWN":  # A piece that has just landed gets a whole period to slide.
                self.until_tick = self.period

    def pick(self, word: str) -> None:
        self.picked = self.picked or self.offer[PICKS.index(word)]

    def tick(self) -> None:
        if self.landed:
            self.lock()
        else:
            self.move("DOWN")

    def lock(self) -> None:
        sides = [(-1, 0), (1, 0), (0, -1), (0, 1)]
        self.score += sum(not self.fits([cell]) for side in sides for cell in self.shifted(*side))
        board = self.board
        full = {y for _, y in self.piece if all((x + 1, y) in board for x in range(WIDTH))}
        self.stack = {
            (x, y - sum(row < y for row in full)): glyph
            for (x, y), glyph in board.items()
            if y not in full
        }
        self.score += len(full) * (len(full) * WIDTH) * self.level
        self.rows += len(full)
        self.over = any(y == HEIGHT for _, y in self.stack)
        self.spawn(self.picked or random.choice(self.offer))


def diff(old: Board, new: Board) -> bytes:
    changed = [cell for cell in old | new if old.get(cell) != new.get(cell)]
    changed.sort(key=lambda cell: (cell in new, -cell[1], cell[0]))
    records = "".join(f"{chr(64 + x)}{y:02}{new.get((x, y), ' ')}" for x, y in changed)
    return f"{records}\n".encode() if records else b""


class Engine:
    def __init__(self, listener: socket.socket, game: Game) -> None:
        self.listener, self.game = listener, game
        self.letters: dict[socket.socket, str] = {}  # each connection's unfinished word
        self.seats: dict[str, socket.socket] = {}
        self.shown: Board = {}

    def run(self) -> None:
        while not self.game.over:
            playing, before = "player" in self.seats, time.monotonic()
            wait = max(self.game.until_tick, 0) if playing else None
            ready, _, _ = select.select([*self.letters, self.listener], [], [], wait)
            if playing:
                self.game.until_tick -= time.monotonic() - before
            for connection in ready:
                if connection is self.listener:
                    self.admit()
                else:
                    self.read(connection)
            if self.game.until_tick <= 0 and not self.game.over:
                self.game.tick()
                self.broadcast()

    def admit(self) -> None:
        connection, _ = self.listener.accept()
        connection.setblocking(False)
        self.letters[connection] = ""
        free = [seat for seat in ("player", "chooser") if seat not in self.seats]
        if free:
            self.seats[free[0]] = connection
        send(connection, diff({}, self.shown))
        self.broadcast()

    def read(self, connection: socket.socket) -> None:
        data = b""
        with contextlib.suppress(OSError):
            data = connection.recv(4096)
        for byte in data.upper():
            word = self.letters[connection] + chr(byte) if 65 <= byte <= 90 else ""
            # No word has seven letters, so junk stays junk when it is cut there.
            self.letters[connection] = "" if word in MOVES + PICKS else word[:7]
            if word in MOVES and self.seats.get("player") is connection:
                self.game.move(word)
                self.broadcast()
            elif word in PICKS and self.seats.get("chooser") is connection:
                self.game.pick(word)
        if not data:
            self.seats = {seat: held for seat, held in self.seats.items() if held is not connection}
            del self.letters[connection]
            connection.close()

    def broadcast(self) -> None:
        line, self.shown = diff(self.shown, self.game.board), self.game.board
        for connection in self.letters:
            send(connection, line)


def send(connection: socket.socket, line: bytes) -> None:
    try:
        connection.sendall(line)
    except OSError:  # It has gone, or stopped reading. The next read will find it closed.
        with contextlib.suppress(OSError):
            connection.shutdown(socket.SHUT_RDWR)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("port", type=int, help="0 takes any free port")
    parser.add_argument("gravity_seconds", type=float, nargs="?", default=1.0)
    arguments = parser.parse_args()
    if not 0 < arguments.gravity_seconds <= 3600:
        parser.error("give a gravity period above 0 and up to 3600 seconds")
    try:
        listener = socket.create_server(("127.0.0.1", arguments.port))
    except (OSError, OverflowError) as error:
        sys.exit(f"Cannot listen on port {arguments.port}: {error}. Try another port.")
    print(f"Listening on 127.0.0.1:{listener.getsockname()[1]}", flush=True)
    game = Game(arguments.gravity_seconds)
    with contextlib.suppress(KeyboardInterrupt):
        Engine(listener, game).run()
    print(f"Game over. Score: {game.score}")


if __name__ == "__main__":
    main()
