"""A small TBP bot with the habits of real ones, or with one fault: tbp_bot.py LOG [FAULT].

It logs each message that it reads, and exits with an error if it is used wrongly.
"""

import json
import os
import signal
import sys
import time

NORTH = {
    "I": [(-1, 0), (0, 0), (1, 0), (2, 0)],
    "O": [(0, 0), (1, 0), (0, 1), (1, 1)],
    "T": [(-1, 0), (0, 0), (1, 0), (0, 1)],
    "L": [(-1, 0), (0, 0), (1, 0), (1, 1)],
    "J": [(-1, 0), (0, 0), (1, 0), (-1, 1)],
    "S": [(-1, 0), (0, 0), (0, 1), (1, 1)],
    "Z": [(-1, 1), (0, 1), (0, 0), (1, 0)],
}
ORIENTATIONS = ["north", "east", "south", "west"]


def cells_of(location):
    cells = NORTH[location["type"]]
    for _ in range(ORIENTATIONS.index(location["orientation"])):
        cells = [(y, -x) for x, y in cells]
    return {(location["x"] + x, location["y"] + y) for x, y in cells}


def send(kind, **fields):
    print(json.dumps({"type": kind, **fields}), flush=True)


class Bot:
    def __init__(self, start):
        assert [len(row) for row in start["board"]] == [10] * 40
        rows = enumerate(start["board"])
        self.board = {(x, y) for y, row in rows for x, cell in enumerate(row) if cell}
        self.held, self.queue = start["hold"], start["queue"]
        self.is_ready = False

    def moves(self):
        """None if asked at once, or with one piece known. It takes a hold for granted."""
        was_ready, self.is_ready = self.is_ready, True
        shapes = [*filter(None, [self.held]), *self.queue][:2]
        if not was_ready or len(shapes) < 2:
            return []
        drops = [self.dropped(s, way, x) for s in shapes for way in ORIENTATIONS for x in range(10)]
        self.best = min(filter(None, drops), key=self.cost)
        return [{"location": self.best, "spin": "full", "why": "it is low"}]

    def dropped(self, shape, way, x):
        location = None
        top = max((y for _, y in self.board), default=0)
        for y in range(top + 3, -1, -1):
            lower = {"type": shape, "orientation": way, "x": x, "y": y}
            cells = cells_of(lower)
            if cells & self.board or not all(0 <= x < 10 and y >= 0 for x, y in cells):
                break
            location = lower
        return location

    def cost(self, location):
        cells = cells_of(location)
        gaps = {(x, y - 1) for x, y in cells if y} - cells - self.board
        return sum(y for _, y in cells) + 6 * len(gaps)

    def play(self):
        """Its own best move, whichever it was told."""
        if (shape := self.queue.pop(0)) != self.best["type"]:
            del self.queue[: not self.held]
            self.held = shape
        self.board |= cells_of(self.best)
        full = [y for y in range(40) if all((x, y) in self.board for x in range(10))]
        self.board = {(x, y - sum(f < y for f in full)) for x, y in self.board if y not in full}


def misbehave(fault):
    if fault == "crashes":
        sys.exit("out of ideas")
    if fault == "hangs":
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        time.sleep(600)
    while fault == "floods":
        send("chatter")
    while fault == "never-ends-a-line":
        print("x" * 1000, end="")
    if fault == "babbles":
        print("\x1b[2Jthinking...", flush=True)
    if fault == "misplaces":
        send("suggestion", moves=[{"location": {"type": ["T"], "orientation": "up"}}])


def main(log_path, fault=None):
    bot = None
    send("info", name="Toy\x1b", version="1", author="", features=None, homepage="")
    with open(log_path, "a", buffering=1) as log:
        log.write(json.dumps({"type": "pid", "pid": os.getpid()}) + "\n")
        for line in sys.stdin:
            log.write(line)
            message = json.loads(line)
            match message["type"]:
                case "rules":
                    send(*["error" if fault == "refuses" else "ready"], reason="unsupported_rules")
                case "start":
                    assert not bot
                    bot = Bot(message)
                case "stop":
                    bot = None
                case "suggest" if bot:
                    misbehave(fault)
                    send("news")
                    send("suggestion", moves=bot.moves(), move_info={"nodes": 1})
                case "play":
                    bot.play()
                case "new_piece":
                    bot.queue.append(message["piece"])
                case "quit":
                    os.killpg(0, signal.SIGTERM)
    sys.exit(101)


if __name__ == "__main__":
    main(*sys.argv[1:])
