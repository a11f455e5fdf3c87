"""An engine that shares no code with ours, for the variants to bend.

Each method is one point on which engines differ, or go wrong. It runs as a process through `main`,
or in a simulation, which gives it a listener and a `time` of its own.
"""

import random
import re
import select
import socket
import sys
import time

PICTURES = {
    "O": "##/##",
    "S": ".##/##.",
    "Z": "##./.##",
    "L": "###/#..",
    "J": "###/..#",
    "I": "####",
    "T": "###/.#.",
}
MOVES = ("LEFT", "RIGHT", "DOWN", "ROTATE")
PICKS = ("ONE", "TWO", "THREE")
ROLES = ("player", "chooser")


class PrintedError(Exception):
    """In a simulation, this prints a traceback and leaves the engine running."""


class Peer:
    def __init__(self, connection):
        self.connection = connection
        self.role = None
        self.unread = b""
        self.board = {}
        self.told = {}


class Engine:
    width, height, bottom_row = 10, 20, 1
    eol = b"\n"
    blank = " "
    glyphs = "#@%*&+$"
    pictures = PICTURES
    seats_needed = 1
    seed = None

    def __init__(self, listener, period, time=time, seed=1):
        self.listener = listener
        self.time = time
        self.first_period = period
        self.random = random.Random(self.seed or seed)
        self.peers = []
        self.stack, self.piece = {}, []
        self.due = None
        self.is_over = False
        self.score = self.lines = 0
        self.bag = []
        self.deal()

    @property
    def level(self):
        return 1 + self.lines // 10

    @property
    def period(self):
        return self.first_period / 1.3 ** (self.level - 1)

    def deal(self):
        self.bag = self.bag or self.random.sample(list(self.pictures), len(self.pictures))
        fallback = self.bag.pop()
        self.offer = [fallback, *self.random.sample(sorted({*self.pictures} - {fallback}), 2)]
        self.random.shuffle(self.offer)
        self.fallback, self.picked = fallback, None

    def next_shape(self):
        return self.picked or self.fallback

    def spawn_corner(self):
        return self.width // 2 - 2, self.height - 1

    def spawn(self):
        shape = self.next_shape()
        self.deal()
        self.glyph = dict(zip(PICTURES, self.glyphs, strict=True))[shape]
        left, top = self.spawn_corner()
        rows = self.pictures[shape].split("/")
        cells = [
            (left + x, top - y)
            for y, row in enumerate(rows)
            for x, mark in enumerate(row)
            if mark == "#"
        ]
        self.piece = []
        if not self.put(cells):
            self.end()

    def is_free(self, x, y):
        return 0 <= x < self.width and y >= 0 and (x, y) not in self.stack

    def fits(self, cells):
        return all(self.is_free(*cell) for cell in cells)

    def put(self, cells):
        if fits := self.fits(cells):
            self.piece = cells
        return fits

    def shift(self, dx, dy):
        return self.put([(x + dx, y + dy) for x, y in self.piece])

    def has_landed(self):
        return not self.fits([(x, y - 1) for x, y in self.piece])

    def rotated(self):
        px, py = self.piece[1]
        return [(px + y - py, py - x + px) for x, y in self.piece]

    def rotate(self):
        if self.glyph != "#":
            self.put(self.rotated())

    def down(self):
        if self.shift(0, -1) and self.has_landed():
            self.due = self.time.monotonic() + self.period

    def move(self, word):
        if word == "ROTATE":
            self.rotate()
        elif word == "DOWN":
            self.down()
        else:
            self.shift(-1 if word == "LEFT" else 1, 0)

    def pick(self, index):
        self.picked = self.picked or self.offer[index]

    def tick(self):
        if not self.piece:
            self.spawn()
        elif not self.shift(0, -1):
            self.lock()

    def contacts(self):
        sides = ((1, 0), (-1, 0), (0, 1), (0, -1))
        return sum(not self.is_free(x + dx, y + dy) for x, y in self.piece for dx, dy in sides)

    def points(self, lines):
        return self.width * lines * lines * self.level

    def lock(self):
        self.score += self.contacts()
        self.stack |= dict.fromkeys(self.piece, self.glyph)
        self.piece = []
        self.go_on()

    def full_rows(self):
        rows = range(self.height)
        return [y for y in rows if all((x, y) in self.stack for x in range(self.width))]

    def clear(self):
        full = self.full_rows()
        self.score += self.points(len(full))
        self.lines += len(full)
        self.stack = {
            (x, y - sum(row < y for row in full)): glyph
            for (x, y), glyph in self.stack.items()
            if y not in full
        }

    def go_on(self):
        self.clear()
        if any(y >= self.height - 1 for _, y in self.stack):
            self.end()
        else:
            self.spawn()

    def end(self):
        self.is_over = True

    def after_game(self):
        self.due = None

    def board(self):
        cells = self.stack | dict.fromkeys(self.piece, self.piece and self.glyph)
        return {cell: glyph for cell, glyph in cells.items() if cell[1] < self.height}

    def changes(self, before, after):
        erased = [(cell, self.blank) for cell in before if cell not in after]
        filled = [(cell, glyph) for cell, glyph in after.items() if before.get(cell) != glyph]
        return sorted(erased + filled, key=lambda r: (r[1] != self.blank, -r[0][1], r[0][0]))

    def record(self, x, y, glyph):
        return f"{chr(65 + x)}{y + self.bottom_row:02}{glyph}".encode()

    def writes(self, records):
        return [b"".join(records) + self.eol]

    def texts(self, peer):
        return {}

    def tell(self, peer, board):
        if board != peer.board:
            records = [self.record(*cell, glyph) for cell, glyph in self.changes(peer.board, board)]
            peer.board = board
            for data in self.writes(records):
                peer.connection.sendall(data)
        self.say(peer)

    def say(self, peer):
        for name, text in self.texts(peer).items():
            if peer.told.get(name) != text:
                peer.told[name] = text
                peer.connection.sendall(text.encode() + self.eol)

    def tell_all(self):
        board = self.board()
        for peer in [peer for peer in self.peers if peer.role]:
            try:
                self.tell(peer, board)
            except OSError:
                self.drop(peer)

    def taken_roles(self):
        return {peer.role for peer in self.peers}

    def arrive(self, peer):
        free = [role for role in ROLES if role not in self.taken_roles()]
        self.seat(peer, free[0] if free else "spectator")

    def seat(self, peer, role):
        peer.role = role
        if self.due is None and not self.is_over and len(self.peers) >= self.seats_needed:
            self.due = self.time.monotonic() + self.period
            self.spawn()

    def drop(self, peer):
        if peer in self.peers:
            self.peers.remove(peer)
            peer.connection.close()

    def words(self, peer, data):
        peer.unread += data.upper()
        if self.eol:
            *lines, peer.unread = peer.unread.split(self.eol)
            return lines
        *parts, peer.unread = re.split(f"({'|'.join(MOVES + PICKS)})".encode(), peer.unread)
        return [part for part in parts if part]

    def hear(self, peer, word):
        if word in MOVES and peer.role == "player":
            if self.piece and not self.is_over:
                self.move(word)
        elif word in PICKS and peer.role == "chooser":
            self.pick(PICKS.index(word))
        else:
            self.object_to(peer)

    def object_to(self, peer):
        pass

    def read(self, peer):
        try:
            data = peer.connection.recv(4096)
        except OSError:
            data = b""
        if not data:
            self.drop(peer)
            return
        for word in self.words(peer, data):
            if peer in self.peers:
                self.hear(peer, word.decode("latin-1"))
                self.tell_all()

    def sockets(self):
        return [self.listener, *(peer.connection for peer in self.peers)]

    def seconds_to_wait(self):
        if self.due is None:
            return None
        return max(0, self.due - self.time.monotonic())

    def handle(self, ready):
        for peer in [peer for peer in self.peers if peer.connection in ready]:
            self.read(peer)
        if self.listener in ready:
            self.peers.append(Peer(self.listener.accept()[0]))
            self.arrive(self.peers[-1])
            self.tell_all()
        if self.due and self.time.monotonic() >= self.due:
            self.due = self.time.monotonic() + self.period
            self.tick()
            self.tell_all()
        if self.is_over:
            self.after_game()


def mixture(variants):
    """Return the class of an engine that has all these variants."""
    return type("Mixture", (*variants, Engine), {})


def main(variants):
    """Usage: PORT PERIOD [VARIANT...]"""
    port, period, *names = sys.argv[1:]
    kind = mixture(variants[name] for name in names)
    with socket.create_server(("127.0.0.1", int(port))) as listener:
        print(listener.getsockname()[1], flush=True)
        engine = kind(listener, float(period))
        while True:
            ready, _, _ = select.select(engine.sockets(), [], [], engine.seconds_to_wait())
            engine.handle(ready)
