"""The game is one generator that yields its pauses to a poll() loop; CRLF, seats by order.

Starts at the first client; extras watch. Blocks turn about their centre in doubled coordinates,
with no kicks. A completed row stays for one period after cementing, and the next block waits for
it. Drawn cells are sent before emptied ones, with text lines. After game over a new game begins.
"""

import random
import select
import socket
import sys
import time

# Twice the distance of each square from the centre of rotation, y upwards.
OUTLINES = {
    "#": [(-1, -1), (1, -1), (-1, 1), (1, 1)],
    "@": [(-2, 2), (0, 2), (0, 0), (2, 0)],
    "%": [(-2, 0), (0, 0), (0, 2), (2, 2)],
    "*": [(-2, 0), (0, 0), (2, 0), (0, -2)],
    "&": [(-2, 0), (0, 0), (2, 0), (-2, -2)],
    "+": [(-3, 1), (-1, 1), (1, 1), (3, 1)],
    "$": [(-2, 0), (0, 0), (2, 0), (2, -2)],
}
ORDINALS = ("ONE", "TWO", "THREE")
SECONDS = float(sys.argv[2]) if len(sys.argv) > 2 else 1.0


class Guest:
    def __init__(self, sock, role):
        self.sock = sock
        self.role = role
        self.typed = ""

    def write(self, line):
        try:
            self.sock.sendall((line + "\r\n").encode())
        except OSError:
            self.role = "gone"


class Table:
    """Everything that the script and the commands share."""

    def __init__(self):
        self.guests = {}
        self.visible = {}
        self.wake = None
        self.wipe()

    def wipe(self):
        self.ground = {}
        self.arms = []
        self.centre = (0, 0)
        self.sign = " "
        self.points = 0
        self.removed = 0
        self.offer()

    def offer(self):
        self.three = random.sample(list(OUTLINES), 3)
        self.upcoming = random.choice(self.three)

    def level(self):
        return 1 + self.removed // 10

    def pause(self):
        return SECONDS / 1.3 ** (self.level() - 1)

    def squares(self, arms, dx=0, dy=0):
        cx, cy = self.centre
        return [((cx + a) // 2 + dx, (cy + b) // 2 + dy) for a, b in arms]

    def vacant(self, x, y):
        return 1 <= x <= 10 and y >= 1 and (x, y) not in self.ground

    def possible(self, arms, dx, dy):
        return all(self.vacant(x, y) for x, y in self.squares(arms, dx, dy))

    def change(self, arms, dx, dy):
        if not self.arms or not self.possible(arms, dx, dy):
            return False
        airborne = self.possible(self.arms, 0, -1)
        self.arms = arms
        self.centre = (self.centre[0] + 2 * dx, self.centre[1] + 2 * dy)
        if airborne and not self.possible(arms, 0, -1):
            self.wake = time.monotonic() + self.pause()
        self.show()
        return True

    def announce(self, line):
        for guest in self.guests.values():
            guest.write(line)

    def show(self):
        view = self.ground | dict.fromkeys(self.squares(self.arms), self.sign)
        view = {place: sign for place, sign in view.items() if place[1] <= 20}
        drawn = {place: sign for place, sign in view.items() if self.visible.get(place) != sign}
        emptied = {place: " " for place in self.visible if place not in view}
        self.visible = view
        if drawn or emptied:
            self.announce(spell(drawn) + spell(emptied))

    def captions(self):
        return [
            f"Score {self.points}, level {self.level()}, lines {self.removed}",
            f"Next piece {self.upcoming}",
            "Choices " + " ".join(self.three),
        ]


def spell(cells):
    return "".join(f"{chr(64 + x)}{y:02d}{sign}" for (x, y), sign in cells.items())


def one_block(t):
    t.sign = t.upcoming
    t.arms = OUTLINES[t.sign]
    highest = max(b for _, b in t.arms)
    t.centre = (10 + highest % 2, 40 - highest)
    while not t.possible(t.arms, 0, 0):
        t.centre = (t.centre[0], t.centre[1] + 2)
    t.offer()
    t.show()
    for line in t.captions():
        t.announce(line)
    yield t.pause()
    while t.change(t.arms, 0, -1):
        yield t.pause()
    for dx, dy in ((0, -1), (-1, 0), (1, 0), (0, 1)):
        t.points += sum(not t.vacant(x, y) for x, y in t.squares(t.arms, dx, dy))
    t.ground.update(dict.fromkeys(t.squares(t.arms), t.sign))
    t.arms = []


def full_rows(t):
    full = [y for y in range(20, 0, -1) if all((x, y) in t.ground for x in range(1, 11))]
    if not full:
        return
    yield t.pause()
    for row in full:
        below = {(x, y): sign for (x, y), sign in t.ground.items() if y < row}
        above = {(x, y - 1): sign for (x, y), sign in t.ground.items() if y > row}
        t.ground = below | above
        t.points += 10 * len(full) * t.level()
    t.removed += len(full)
    t.show()


def script(t):
    while True:
        while all(y < 20 for _, y in t.ground):
            yield from one_block(t)
            yield from full_rows(t)
        t.announce(t.captions()[0])
        t.announce("Game over")
        yield 10
        t.wipe()
        t.show()


def follow(t, role, word):
    if role == "player":
        if word == "LEFT":
            t.change(t.arms, -1, 0)
        if word == "RIGHT":
            t.change(t.arms, 1, 0)
        if word == "DOWN":
            t.change(t.arms, 0, -1)
        if word == "ROTATE":
            t.change([(b, -a) for a, b in t.arms], 0, 0)
    if role == "chooser" and word in ORDINALS:
        t.upcoming = t.three[ORDINALS.index(word)]
        t.announce(t.captions()[1])


def admit(t, sock):
    sock.settimeout(2)
    used = [guest.role for guest in t.guests.values()]
    role = next((r for r in ("player", "chooser") if r not in used), "watcher")
    guest = t.guests[sock.fileno()] = Guest(sock, role)
    poller.register(sock, select.POLLIN)
    if t.wake is None:
        t.wake = time.monotonic()
        return
    if t.visible:
        guest.write(spell(t.visible))
    for line in t.captions():
        guest.write(line)


def listen_to(t, fd):
    guest = t.guests[fd]
    try:
        text = guest.sock.recv(1024).decode("latin-1")
    except OSError:
        text = ""
    if not text or guest.role == "gone":
        poller.unregister(fd)
        del t.guests[fd]
        guest.sock.close()
        return
    *lines, guest.typed = (guest.typed + text).split("\n")
    for line in lines:
        follow(t, guest.role, line.strip())


entrance = socket.create_server(("127.0.0.1", int(sys.argv[1])))
poller = select.poll()
poller.register(entrance, select.POLLIN)
table = Table()
story = script(table)
while True:
    wait = None if table.wake is None else max(0, table.wake - time.monotonic()) * 1000
    for number, _ in poller.poll(wait):
        if number == entrance.fileno():
            admit(table, entrance.accept()[0])
        else:
            listen_to(table, number)
    if table.wake is not None and time.monotonic() >= table.wake:
        rest = next(story)
        table.wake = time.monotonic() + rest
