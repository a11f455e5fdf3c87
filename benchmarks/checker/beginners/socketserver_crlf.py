"""A threading socketserver with CRLF lines; seats by order, extras watch, starts at launch.

Matrix rotation about the middle with a wall kick, and a fixed tick with a separate clock for
cementing. Every change sends the whole board, with text lines; it exits after game over.
"""

import contextlib
import random
import socket
import socketserver
import sys
import threading
import time

FORMS = {
    "#": ["##", "##"],
    "@": ["@@ ", " @@"],
    "%": [" %%", "%% "],
    "*": ["***", " * "],
    "&": ["&&&", "&  "],
    "+": ["++++"],
    "$": ["$$$", "  $"],
}
NUMBERS = {"ONE": 0, "TWO": 1, "THREE": 2}


class Game:
    def __init__(self, period):
        self.base = period
        self.rows = [[" "] * 10 for _ in range(20)]
        self.score = 0
        self.lines = 0
        self.level = 1
        self.over = False
        self.deal()
        self.spawn()

    def period(self):
        return self.base / 1.3 ** (self.level - 1)

    def deal(self):
        self.menu = [random.choice(list(FORMS)) for _ in range(3)]
        self.coming = random.choice(self.menu)
        self.chosen = False

    def spawn(self):
        form = FORMS[self.coming]
        self.form = []
        self.landed_at = None
        self.deal()
        if not self.place(form, (10 - len(form[0])) // 2, 0):
            self.over = True

    def parts(self, form, x, y):
        for down, line in enumerate(form):
            for across, char in enumerate(line):
                if char != " ":
                    yield x + across, y + down, char

    def empty(self, x, y):
        return 0 <= x < 10 and 0 <= y < 20 and self.rows[y][x] == " "

    def room(self, form, x, y):
        return all(self.empty(a, b) for a, b, _ in self.parts(form, x, y))

    def place(self, form, x, y):
        if not self.room(form, x, y):
            return False
        self.form, self.x, self.y = form, x, y
        if self.room(form, x, y + 1):
            self.landed_at = None
        elif self.landed_at is None:
            self.landed_at = time.monotonic()
        return True

    def shift(self, dx, dy):
        return self.place(self.form, self.x + dx, self.y + dy)

    def rotate(self):
        form = ["".join(column) for column in zip(*reversed(self.form), strict=True)]
        x = self.x + int((len(self.form[0]) - len(form[0])) / 2)
        x = max(0, min(x, 10 - len(form[0])))  # push it away from the wall
        return self.place(form, x, self.y)

    def picture(self):
        rows = [row[:] for row in self.rows]
        if self.form:
            for x, y, char in self.parts(self.form, self.x, self.y):
                rows[y][x] = char
        return rows

    def cement(self):
        for x, y, _ in self.parts(self.form, self.x, self.y):
            for dx, dy in ((1, 0), (-1, 0), (0, 1), (0, -1)):
                if not self.empty(x + dx, y + dy):
                    self.score += 1
        self.rows = [row for row in self.picture() if " " in row]
        self.form = []
        removed = 20 - len(self.rows)
        for _ in range(removed):
            self.rows.insert(0, [" "] * 10)
            self.score += removed * 10 * self.level
        self.lines += removed
        self.level = 1 + self.lines // 10
        if "".join(self.rows[0]).strip():
            self.over = True
        else:
            self.spawn()


def board_line():
    text = ""
    for y, row in enumerate(game.picture()):
        for x, char in enumerate(row):
            text += f"{'ABCDEFGHIJ'[x]}{20 - y:02d}{char}"
    return text


def info_lines():
    return [
        f"Score: {game.score}  Level: {game.level}  Lines: {game.lines}",
        f"Next block: {game.coming}",
        "Options: " + ", ".join(game.menu),
    ]


def write(socks, lines):
    for sock in socks:
        try:
            sock.sendall("".join(line + "\r\n" for line in lines).encode())
        except OSError:
            with contextlib.suppress(OSError):
                sock.shutdown(socket.SHUT_RDWR)


def do(number, word):
    if game.over:
        return
    if number == 1:
        moved = False
        if word == "LEFT":
            moved = game.shift(-1, 0)
        elif word == "RIGHT":
            moved = game.shift(1, 0)
        elif word == "DOWN":
            moved = game.shift(0, 1)
        elif word == "ROTATE":
            moved = game.rotate()
        if moved:
            write(everyone, [board_line()])
    elif number == 2 and word in NUMBERS and not game.chosen:
        game.coming = game.menu[NUMBERS[word]]
        game.chosen = True
        write(everyone, [f"Next block: {game.coming}"])


class Handler(socketserver.StreamRequestHandler):
    def handle(self):
        with contextlib.suppress(OSError):
            for line in self.rfile:
                with mutex:
                    do(everyone[self.request], line.decode("latin-1").strip().upper())
        with mutex:
            del everyone[self.request]


class Server(socketserver.ThreadingTCPServer):
    allow_reuse_address = True
    daemon_threads = True

    def process_request(self, request, client_address):
        # Numbers are given out before the thread starts, so that they follow connection order.
        with mutex:
            number = 1
            while number in everyone.values():
                number += 1
            everyone[request] = number
            write([request], [board_line(), *info_lines()])
        super().process_request(request, client_address)


mutex = threading.Lock()
everyone = {}  # socket -> 1 for the player, 2 for the chooser, more for viewers
game = Game(float(sys.argv[2]) if len(sys.argv) > 2 else 1.0)
server = Server(("127.0.0.1", int(sys.argv[1])), Handler)
threading.Thread(target=server.serve_forever, daemon=True).start()
tick = time.monotonic() + game.period()
while not game.over:
    time.sleep(min(0.01, game.period() / 10))
    with mutex:
        now = time.monotonic()
        if game.landed_at is not None and now >= game.landed_at + game.period():
            game.cement()
            tick = now + game.period()
            write(everyone, [board_line(), *info_lines()])
        elif now >= tick:
            tick += game.period()
            if game.shift(0, 1):
                write(everyone, [board_line()])
with mutex:
    write(everyone, [f"Game over! You scored {game.score}."])
server.shutdown()
server.server_close()
