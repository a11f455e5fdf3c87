"""More variants of the toy client, which matter only in a pair. Usage: HOST PORT [VARIANT...]"""

import socket
import sys
from contextlib import ExitStack

from tests.interop.check import toy_clients


class ShowsOnlyItsLastKey:
    word = ""

    @property
    def keys(self):
        return self

    def get(self, key):
        self.word = toy_clients.KEYS.get(key)
        return self.word

    def draw(self):
        print(f"\x1b[H{self.word}\x1b[K", end="", flush=True)


class HalfBlocks:
    def draw(self):
        def cell(x, y):
            top, bottom = (self.board.get((x, row), " ") != " " for row in (y, y - 1))
            return " ▄▀█"[2 * top + bottom]

        rows = ("".join(cell(x, y) for x in range(10)) for y in range(20, 0, -2))
        print("\x1b[H" + "\n".join(rows), end="", flush=True)


class Floods:
    def run(self, engine):
        while True:
            engine.sendall(b"?" * 9999 + b"\n")


class KeepsConnecting:
    def run(self, engine):
        with ExitStack() as stack:
            while True:
                stack.enter_context(socket.create_connection(engine.getpeername()))


if __name__ == "__main__":
    host, port, *names = sys.argv[1:]
    variants = vars(toy_clients) | globals()
    kind = type("Variant", (*(variants[name] for name in names), toy_clients.Client), {})
    kind().run(socket.create_connection((host, int(port))))
