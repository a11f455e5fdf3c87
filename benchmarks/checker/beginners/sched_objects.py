"""Small classes driven by sched, whose sleep is a select(); LF lines, seats by place in a queue.

Starts at the first client; extras watch. Blocks enter lying flat at the top of the grid, and turn
in a square box, sliding one column if need be. Falling and cementing are separate events; rows go
at cementing, and the next block comes half a period later. A diff is an erase line and then a draw
line. Text lines give score, next block and (to the chooser) choices. It exits at game over.
"""

import contextlib
import random
import sched
import select
import socket
import sys
import time

# Box size, and the numbers of the filled squares in reading order.
PATTERNS = {
    "#": (2, [0, 1, 2, 3]),
    "@": (3, [0, 1, 4, 5]),
    "%": (3, [1, 2, 3, 4]),
    "*": (3, [1, 3, 4, 5]),
    "&": (3, [0, 3, 4, 5]),
    "+": (4, [4, 5, 6, 7]),
    "$": (3, [2, 3, 4, 5]),
}


class Piece:
    def __init__(self, mark, spots, x, y):
        self.mark, self.spots, self.x, self.y = mark, spots, x, y

    def cells(self):
        return [(self.x + a, self.y + b) for a, b in self.spots]

    def moved(self, dx, dy):
        return Piece(self.mark, self.spots, self.x + dx, self.y + dy)

    def turned(self):
        last = PATTERNS[self.mark][0] - 1
        return Piece(self.mark, [(last - b, a) for a, b in self.spots], self.x, self.y)


class Board:
    def __init__(self):
        self.lines = [[None] * 10 for _ in range(20)]  # the top row first

    def is_open(self, x, y):
        return 0 <= x <= 9 and 0 <= y <= 19 and self.lines[y][x] is None

    def holds(self, piece):
        return all(self.is_open(x, y) for x, y in piece.cells())

    def contacts(self, piece):
        sides = [(0, 1), (1, 0), (-1, 0), (0, -1)]
        return sum(not self.is_open(x + a, y + b) for x, y in piece.cells() for a, b in sides)

    def sweep(self):
        count = 0
        for y in range(20):
            if all(self.lines[y]):
                for above in range(y, 0, -1):
                    self.lines[above] = self.lines[above - 1]
                self.lines[0] = [None] * 10
                count += 1
        return count

    def marks(self):
        return {(x, y): m for y, line in enumerate(self.lines) for x, m in enumerate(line) if m}


class Client:
    def __init__(self, sock):
        self.sock = sock
        self.buffer = bytearray()
        self.knows = {}

    def fileno(self):
        return self.sock.fileno()

    def line(self, text):
        with contextlib.suppress(OSError):
            self.sock.sendall(text.encode() + b"\n")

    def update(self, marks):
        erase = [(place, " ") for place in self.knows if place not in marks]
        draw = [(place, m) for place, m in marks.items() if self.knows.get(place) != m]
        self.knows = marks
        for part in (erase, draw):
            if part:
                self.line("".join(f"{chr(65 + x)}{20 - y:02d}{m}" for (x, y), m in part))

    def words(self):
        data = self.sock.recv(512)
        if not data:
            raise ConnectionError
        *whole, self.buffer = (self.buffer + data).split(b"\n")
        return [line.decode("latin-1").strip() for line in whole]


class Engine:
    def __init__(self, port, base):
        self.listener = socket.create_server(("127.0.0.1", port))
        self.agenda = sched.scheduler(time.monotonic, self.network)
        self.base = base
        self.clients = []
        self.board = Board()
        self.piece = self.event = self.pick = None
        self.score = self.rows = 0
        self.level = 1
        self.offered = random.sample(list(PATTERNS), 3)
        self.default = random.choice(self.offered)

    def plan(self, periods, action):
        if self.event in self.agenda.queue:
            self.agenda.cancel(self.event)
        self.event = self.agenda.enter(periods * self.base / 1.3 ** (self.level - 1), 0, action)

    def resting(self):
        return not self.board.holds(self.piece.moved(0, 1))

    def paint(self):
        marks = self.board.marks()
        if self.piece:
            marks.update(dict.fromkeys(self.piece.cells(), self.piece.mark))
        for client in self.clients:
            client.update(marks)

    def report(self):
        for place, client in enumerate(self.clients):
            client.line(f"SCORE:{self.score} LINES:{self.rows} LEVEL:{self.level}")
            client.line(f"NEXT:{self.pick or self.default}")
            if place == 1:
                client.line("CHOICES:" + ",".join(self.offered))

    def enter(self):
        mark = self.pick or self.default
        self.pick = None
        self.offered = random.sample(list(PATTERNS), 3)
        self.default = random.choice(self.offered)
        size, numbers = PATTERNS[mark]
        piece = Piece(mark, [(n % size, n // size) for n in numbers], (11 - size) // 2, 0)
        for start in (piece, piece.moved(0, -1)):
            if self.board.holds(start):
                self.piece = start
                self.plan(1, self.cement if self.resting() else self.fall)
                self.paint()
                self.report()
                return

    def fall(self):
        self.piece = self.piece.moved(0, 1)
        self.plan(1, self.cement if self.resting() else self.fall)
        self.paint()

    def cement(self):
        self.score += self.board.contacts(self.piece)
        for x, y in self.piece.cells():
            self.board.lines[y][x] = self.piece.mark
        self.piece = None
        count = self.board.sweep()
        self.score += count * (10 * count) * self.level
        self.rows += count
        self.level = self.rows // 10 + 1
        self.paint()
        self.report()
        if not any(self.board.lines[0]):
            self.plan(0.5, self.enter)

    def steer(self, word):
        turned = self.piece.turned()
        tries = {
            "LEFT": [self.piece.moved(-1, 0)],
            "RIGHT": [self.piece.moved(1, 0)],
            "DOWN": [self.piece.moved(0, 1)],
            "ROTATE": [turned, turned.moved(-1, 0), turned.moved(1, 0)],
        }
        for attempt in tries.get(word, []):
            if self.board.holds(attempt):
                was_resting = self.resting()
                self.piece = attempt
                if self.resting() != was_resting:
                    self.plan(1, self.fall if was_resting else self.cement)
                self.paint()
                return

    def handle(self, place, word):
        if place == 0 and self.piece:
            self.steer(word)
        elif place == 1 and word in ("ONE", "TWO", "THREE"):
            self.pick = self.offered[("ONE", "TWO", "THREE").index(word)]
            self.report()

    def accept(self):
        sock, _ = self.listener.accept()
        sock.settimeout(2)
        sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.clients.append(Client(sock))

    def network(self, seconds):
        for ready in select.select([self.listener, *self.clients], [], [], seconds)[0]:
            if ready is self.listener:
                self.accept()
                self.paint()
                self.report()
                continue
            try:
                for word in ready.words():
                    self.handle(self.clients.index(ready), word)
            except OSError:
                self.clients.remove(ready)
                ready.sock.close()

    def run(self):
        self.accept()
        self.enter()
        self.agenda.run()
        for client in self.clients:
            client.line(f"GAME OVER SCORE:{self.score}")
            client.sock.close()


Engine(int(sys.argv[1]), float(sys.argv[2]) if len(sys.argv) > 2 else 1.0).run()
