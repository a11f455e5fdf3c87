#!/usr/bin/env python3
"""A minimal quiz-protocol engine: one game, for a player, a chooser and spectators.

`Game` holds the rules, and knows nothing of sockets. `Engine` reads words from the clients, gives
them to the game, and sends every client a diff of the board after each change.
"""

import argparse
import contextlib
import random
import select
import socket
import sys
import time

Cell = tuple[int, int]  # The column and the row, each from 1.
Board = dict[Cell, str]  # The glyph of each filled cell.

WIDTH = 10
HEIGHT = 20
LINES_A_LEVEL = 10
SPEEDUP = 1.3
# Each shape's glyph, and its cells as it spawns. A piece rotates about its first cell.
SHAPES = {
    "#": [(5, 20), (6, 20), (5, 19), (6, 19)],
    "@": [(5, 19), (4, 19), (5, 20), (6, 20)],
    "%": [(5, 19), (6, 19), (4, 20), (5, 20)],
    "*": [(5, 20), (4, 20), (6, 20), (4, 19)],
    "&": [(5, 20), (4, 20), (6, 20), (6, 19)],
    "+": [(5, 20), (4, 20), (6, 20), (7, 20)],
    "$": [(5, 20), (4, 20), (6, 20), (5, 19)],
}
SQUARE = "#"
STEPS = {"LEFT": (-1, 0), "RIGHT": (1, 0), "DOWN": (0, -1)}
MOVES = [*STEPS, "ROTATE"]
PICKS = ["ONE", "TWO", "THREE"]
LONGEST_JUNK = 7  # No word is this long, so junk that is cut here cannot become a word.


class Game:
    """A game is the stack of locked cells, the falling piece, the offer and the score."""

    def __init__(self, first_period: float) -> None:
        self.first_period = first_period
        self.stack: Board = {}
        self.score = 0
        self.lines = 0
        self.over = False
        self.spawn(random.choice(list(SHAPES)))

    @property
    def board(self) -> Board:
        """Return the stack with the falling piece on it."""
        return self.stack | dict.fromkeys(self.piece, self.glyph)

    @property
    def level(self) -> int:
        return 1 + self.lines // LINES_A_LEVEL

    @property
    def period(self) -> float:
        """Return the seconds in which a piece falls one row."""
        return self.first_period / SPEEDUP ** (self.level - 1)

    @property
    def landed(self) -> bool:
        return not self.fits(self.shifted(0, -1))

    def is_free(self, cell: Cell) -> bool:
        """Return whether the cell is on the grid, and empty."""
        x, y = cell
        return 0 < x <= WIDTH and 0 < y <= HEIGHT and cell not in self.stack

    def fits(self, cells: list[Cell]) -> bool:
        """Return whether a piece could be in these cells."""
        return all(self.is_free(cell) for cell in cells)

    def shifted(self, right: int, up: int) -> list[Cell]:
        """Return the piece's cells after a step."""
        return [(x + right, y + up) for x, y in self.piece]

    def rotated(self) -> list[Cell]:
        """Return the piece's cells after a clockwise rotation."""
        if self.glyph == SQUARE:
            return self.piece
        x0, y0 = self.piece[0]
        return [(x0 + y - y0, y0 - x + x0) for x, y in self.piece]

    def spawn(self, glyph: str) -> None:
        """Bring on a piece, and offer three for the next. If it has no room, the game is over."""
        if not self.fits(SHAPES[glyph]):
            self.over = True
        self.glyph = glyph
        self.piece = [] if self.over else SHAPES[glyph]
        self.offer = random.sample(list(SHAPES), len(PICKS))
        self.picked: str | None = None
        self.until_tick = self.period

    def move(self, word: str) -> None:
        """Obey one of the player's words, if the piece has room."""
        if self.over:
            return
        cells = self.rotated() if word == "ROTATE" else self.shifted(*STEPS[word])
        if self.fits(cells):
            self.piece = cells
            if word == "DOWN":  # A piece that has just landed gets a whole period to slide.
                self.until_tick = self.period

    def pick(self, word: str) -> None:
        """Obey one of the chooser's words. The first pick on an offer is final."""
        if self.picked is None:
            self.picked = self.offer[PICKS.index(word)]

    def tick(self) -> None:
        """Let gravity act, as a period has passed."""
        if self.landed:
            self.lock()
        else:
            self.move("DOWN")

    def lock(self) -> None:
        """Add the piece to the stack, score it, and bring on the next."""
        self.score += self.touching_edges()
        self.stack = self.board
        cleared = self.clear_full_rows()
        self.score += cleared * (cleared * WIDTH) * self.level
        self.lines += cleared
        self.over = any(y == HEIGHT for _, y in self.stack)
        self.spawn(self.picked or random.choice(self.offer))

    def touching_edges(self) -> int:
        """Count the piece's edges that touch the stack or the border."""
        neighbours = []
        for right, up in [(-1, 0), (1, 0), (0, -1), (0, 1)]:
            neighbours += self.shifted(right, up)
        return sum(not self.is_free(cell) for cell in neighbours)

    def clear_full_rows(self) -> int:
        """Remove the full rows, let those above them drop, and return how many there were."""
        rows = [y for _, y in self.stack]
        full = {y for y in rows if rows.count(y) == WIDTH}
        stack = {}
        for (x, y), glyph in self.stack.items():
            if y not in full:
                full_below = sum(row < y for row in full)
                stack[x, y - full_below] = glyph
        self.stack = stack
        return len(full)


def diff(old: Board, new: Board) -> bytes:
    """Return the line that changes one board into the other, or nothing if they are the same."""
    changed = [cell for cell in old | new if old.get(cell) != new.get(cell)]
    if not changed:
        return b""
    # Erasures come before fills, and each go from the top down and from left to right.
    changed.sort(key=lambda cell: (cell in new, -cell[1], cell[0]))
    records = ""
    for x, y in changed:
        column = chr(ord("A") + x - 1)
        glyph = new.get((x, y), " ")
        records += f"{column}{y:02}{glyph}"
    return f"{records}\n".encode()


class Engine:
    """An engine seats the clients, reads their words and sends them the board."""

    def __init__(self, listener: socket.socket, game: Game) -> None:
        self.listener = listener
        self.game = game
        self.letters: dict[socket.socket, str] = {}  # Each connection's unfinished word.
        self.seats: dict[str, socket.socket] = {}
        self.shown: Board = {}
        self.woke_at = time.monotonic()

    def run(self) -> None:
        """Play one game to its end."""
        while not self.game.over:
            ready, _, _ = select.select(self.sockets(), [], [], self.seconds_to_wait())
            self.handle(ready)

    def sockets(self) -> list[socket.socket]:
        """Return the sockets on which something may arrive."""
        return [*self.letters, self.listener]

    def seconds_to_wait(self) -> float | None:
        """Return the time until gravity acts, or None while the game waits for a player."""
        if "player" not in self.seats:
            return None
        return max(self.game.until_tick, 0)

    def handle(self, ready: list[socket.socket]) -> None:
        """Deal with the time that has passed, and with the sockets that are ready."""
        now = time.monotonic()
        if "player" in self.seats:
            self.game.until_tick -= now - self.woke_at
        self.woke_at = now
        for connection in ready:
            if connection is self.listener:
                self.admit()
            else:
                self.read(connection)
        if self.game.until_tick <= 0 and not self.game.over:
            self.game.tick()
            self.broadcast()

    def admit(self) -> None:
        """Accept a client, give it the first free seat if there is one, and send it the board."""
        connection, _ = self.listener.accept()
        connection.setblocking(False)
        self.letters[connection] = ""
        free = [seat for seat in ("player", "chooser") if seat not in self.seats]
        if free:
            self.seats[free[0]] = connection
        send(connection, diff({}, self.shown))
        self.broadcast()

    def read(self, connection: socket.socket) -> None:
        """Read letter by letter, as one read may hold half a word, or several words."""
        data = b""
        with contextlib.suppress(OSError):
            data = connection.recv(4096)
        if not data:
            self.forget(connection)
        for character in data.upper().decode("latin-1"):
            word = self.letters[connection] + character
            if not "A" <= character <= "Z":
                self.letters[connection] = ""
            elif word in MOVES + PICKS:
                self.letters[connection] = ""
                self.obey(connection, word)
            else:
                self.letters[connection] = word[:LONGEST_JUNK]

    def obey(self, connection: socket.socket, word: str) -> None:
        """Give the word to the game, if it came from the seat that it belongs to."""
        if word in MOVES and self.seats.get("player") is connection:
            self.game.move(word)
            self.broadcast()
        elif word in PICKS and self.seats.get("chooser") is connection:
            self.game.pick(word)

    def forget(self, connection: socket.socket) -> None:
        """Close the connection of a client that has left, and free its seat."""
        self.seats = {seat: held for seat, held in self.seats.items() if held is not connection}
        del self.letters[connection]
        connection.close()

    def broadcast(self) -> None:
        """Send every client what has changed on the board."""
        line = diff(self.shown, self.game.board)
        self.shown = self.game.board
        for connection in self.letters:
            send(connection, line)


def send(connection: socket.socket, line: bytes) -> None:
    """Send a line. A client that has gone, or has stopped reading, is shut down for `read`."""
    try:
        connection.sendall(line)
    except OSError:
        with contextlib.suppress(OSError):
            connection.shutdown(socket.SHUT_RDWR)


def main() -> None:
    """Listen on the port that the command line names, and play one game."""
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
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
