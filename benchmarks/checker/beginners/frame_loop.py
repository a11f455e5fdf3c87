"""An arcade loop of input, update and draw, 120 frames a second, that keeps the block in the grid.

The falling block is marked in the grid itself and lifted out to move. Nothing is sent between
records, and a regular expression finds the words, with or without line endings. Seats by order,
extras watch; the game starts at the first client and pauses while there is no player. Blocks turn
about the bottom left corner of their outline and are pushed back inside the grid. Every frame
sends what changed in it, and no text. At game over it hangs up on everybody and starts afresh.
"""

import random
import re
import socket
import sys
import time
from dataclasses import dataclass, field

COLS = 10
ROWS = 20
FRAME = 1 / 120
COMMAND = re.compile(rb"LEFT|RIGHT|DOWN|ROTATE|ONE|TWO|THREE")
SPRITES = [
    "##/##",
    "@@./.@@",
    ".%%/%%.",
    "***/.*.",
    "&&&/..&",
    "++++",
    "$$$/$..",
]


@dataclass
class Peer:
    sock: socket.socket
    seat: int
    incoming: bytes = b""
    outgoing: bytes = b""
    alive: bool = True


@dataclass
class World:
    grid: list = field(default_factory=lambda: [[" "] * COLS for _ in range(ROWS)])
    sprite: list = field(default_factory=list)
    col: int = 0
    row: int = 0  # of the sprite's lowest line; grid[0] is the bottom
    hand: list = field(default_factory=lambda: random.choices(SPRITES, k=3))
    wish: int = -1
    waited: float = 0.0
    level: int = 1
    to_go: int = 10
    score: int = 0
    lost: bool = False


def pixels(sprite, col, row):
    for up, line in enumerate(reversed(sprite)):
        for across, char in enumerate(line):
            if char != ".":
                yield col + across, row + up, char


def clear_at(w, col, row):
    if col < 0 or col >= COLS:
        return False
    if row < 0 or row >= ROWS:
        return False
    return w.grid[row][col] == " "


def has_room(w, sprite, col, row):
    return all(clear_at(w, c, r) for c, r, _ in pixels(sprite, col, row))


def lift(w):
    for c, r, _ in pixels(w.sprite, w.col, w.row):
        w.grid[r][c] = " "


def stamp(w):
    for c, r, char in pixels(w.sprite, w.col, w.row):
        w.grid[r][c] = char


def relocate(w, sprite, col, row):
    lift(w)
    fine = has_room(w, sprite, col, row)
    if fine:
        hanging = has_room(w, w.sprite, w.col, w.row - 1)
        w.sprite, w.col, w.row = sprite, col, row
        if hanging and not has_room(w, sprite, col, row - 1):
            w.waited = 0.0
    stamp(w)
    return fine


def rotate(w):
    sprite = ["".join(line[i] for line in w.sprite[::-1]) for i in range(len(w.sprite[0]))]
    col = min(w.col, COLS - len(sprite[0]))
    row = min(w.row, ROWS - len(sprite))
    relocate(w, sprite, col, row)


def serve_block(w):
    text = w.hand[w.wish] if w.wish != -1 else random.choice(w.hand)
    w.hand = random.choices(SPRITES, k=3)
    w.wish = -1
    w.sprite = text.split("/")
    w.col = 3
    w.row = ROWS - len(w.sprite)
    if has_room(w, w.sprite, w.col, w.row):
        stamp(w)
    else:
        w.lost = True


def land(w):
    lift(w)
    for c, r, _ in pixels(w.sprite, w.col, w.row):
        for near in ((c - 1, r), (c + 1, r), (c, r - 1), (c, r + 1)):
            w.score += not clear_at(w, *near)
    stamp(w)
    full = [r for r in range(ROWS) if " " not in w.grid[r]]
    w.score += len(full) * len(full) * COLS * w.level
    for r in reversed(full):
        del w.grid[r]
        w.grid.append([" "] * COLS)
    w.to_go -= len(full)
    if w.to_go <= 0:
        w.to_go += 10
        w.level += 1
    if w.grid[-1] != [" "] * COLS:
        w.lost = True
    else:
        serve_block(w)


def update(w, elapsed, base):
    w.waited += elapsed
    if w.waited >= base / 1.3 ** (w.level - 1):
        w.waited = 0.0
        if not relocate(w, w.sprite, w.col, w.row - 1):
            land(w)


def press(w, seat, key):
    match seat, key:
        case 1, b"LEFT":
            relocate(w, w.sprite, w.col - 1, w.row)
        case 1, b"RIGHT":
            relocate(w, w.sprite, w.col + 1, w.row)
        case 1, b"DOWN":
            relocate(w, w.sprite, w.col, w.row - 1)
        case 1, b"ROTATE":
            rotate(w)
        case 2, b"ONE" | b"TWO" | b"THREE":
            w.wish = [b"ONE", b"TWO", b"THREE"].index(key)


def take_input(w, peer):
    try:
        data = peer.sock.recv(4096)
    except BlockingIOError:
        return
    except OSError:
        data = b""
    peer.alive = data != b""
    peer.incoming += data
    while found := COMMAND.search(peer.incoming):
        peer.incoming = peer.incoming[found.end() :]
        press(w, peer.seat, found.group())
    peer.incoming = peer.incoming[-5:]  # at most the start of one word


def changes(old, new):
    text = ""
    for r in range(ROWS):
        for c in range(COLS):
            if old[r][c] != new[r][c]:
                text += chr(ord("A") + c) + str(r + 1).rjust(2, "0") + new[r][c]
    return text.encode()


def flush(peer):
    try:
        if peer.outgoing:
            sent = peer.sock.send(peer.outgoing)
            peer.outgoing = peer.outgoing[sent:]
    except BlockingIOError:
        pass
    except OSError:
        peer.alive = False


def greet(listener, peers, screen):
    try:
        sock, _ = listener.accept()
    except BlockingIOError:
        return
    sock.setblocking(False)
    seat = min(set(range(1, len(peers) + 2)) - {peer.seat for peer in peers})
    peers.append(Peer(sock, seat, outgoing=changes(World().grid, screen)))


def one_game(listener, base):
    w = World()
    serve_block(w)
    peers = []
    screen = World().grid
    then = time.monotonic()
    while not w.lost:
        time.sleep(FRAME)
        now = time.monotonic()
        greet(listener, peers, screen)
        if any(peer.seat == 1 for peer in peers):
            update(w, now - then, base)
        then = now
        for peer in peers:
            if not w.lost:
                take_input(w, peer)
        diff = changes(screen, w.grid)
        screen = [line[:] for line in w.grid]
        for peer in peers:
            peer.outgoing += diff
            flush(peer)
            if w.lost or not peer.alive:
                peer.sock.close()
        peers = [peer for peer in peers if peer.alive]
    print("Final score:", w.score, flush=True)


server = socket.create_server(("127.0.0.1", int(sys.argv[1])))
server.setblocking(False)
while True:
    one_game(server, float(sys.argv[2]) if len(sys.argv) > 2 else 1.0)
