#!/usr/bin/env python3
"""A minimal terminal client. It sends HELLO only to an engine that sends the capability marker."""

import argparse
import contextlib
import os
import re
import select
import socket
import sys
import termios
import tty
from collections.abc import Iterator

KEYS = {
    "player": {"z": "LEFT", "x": "RIGHT", "/": "DOWN", "'": "ROTATE"},
    "chooser": {"1": "ONE", "2": "TWO", "3": "THREE"},
    "spectator": {},
}
COLUMNS = "ABCDEFGHIJ"
HEIGHT = 20
MARK = "C10 A10 F10 E10 "
# Lines of words go whole, since `cells=E20,F19 turn=2` would otherwise read as an erasure.
MESSAGE = re.compile(
    r"(?P<column>[A-Z])(?P<row>\d\d)(?P<glyph>[ #@%*&+$])"
    r"|(?![A-Z]\d\d[ #@%*&+$])(?P<text>.*)\n"
)


class Client:
    """The client keeps the board that the engine describes, and sends a word for each key."""

    def __init__(self, engine: socket.socket, role: str) -> None:
        self.engine = engine
        self.role = role
        self.board: dict[tuple[str, int], str] = {}
        self.opening = ""  # The engine's first bytes, until we know whether they are the marker.
        self.unread = ""  # The start of a record or a line whose end has yet to come.
        self.counts = ""
        self.next = ""
        self.note = ""

    def run(self) -> None:
        """Play until the engine closes the connection, or Q is pressed."""
        while True:
            self.draw()
            ready, _, _ = select.select([self.engine, sys.stdin], [], [])
            if self.engine in ready:
                data = self.engine.recv(65536)
                if not data:
                    return
                self.receive(data.decode("latin-1"))
            if sys.stdin in ready:
                keys = os.read(sys.stdin.fileno(), 64).decode("latin-1").lower()
                words = [KEYS[self.role][key] for key in keys if key in KEYS[self.role]]
                self.engine.sendall("".join(f"{word}\n" for word in words).encode())
                if not keys or "q" in keys:
                    return

    def receive(self, data: str) -> None:
        """Take more of the stream, which TCP may have cut anywhere."""
        if len(self.opening) < len(MARK):
            self.opening += data
            if self.opening.startswith(MARK):
                self.engine.sendall(f"HELLO 1 role={self.role}\n".encode())
        self.unread += data
        while message := MESSAGE.match(self.unread):
            self.unread = self.unread[message.end() :]
            if message["glyph"]:
                self.board[message["column"], int(message["row"])] = message["glyph"]
            else:
                self.read_line(re.sub(r"[^ -~]", "", message["text"]))  # No escape codes.

    def read_line(self, line: str) -> None:
        """Take a line of the extended protocol. One that we do not know is ignored."""
        verb, *words = line.split(" ")
        fields = dict(word.split("=", 1) for word in words if "=" in word)
        counts = [fields.get(key, "") for key in ("score", "rows", "level")]
        if verb == "WELCOME":
            self.board.clear()
        elif verb in ("ERROR", "OFFER"):
            self.note = line
        elif verb == "NEXT":
            self.next = f"Next {fields.get('shapes', '')}"
        elif verb == "STATUS" and all(map(str.isdigit, counts)):
            self.counts = "Score {}  Lines {}  Level {}".format(*counts)
            if fields.get("phase") == "over":
                self.note = "Game over."

    def draw(self) -> None:
        """Draw the whole screen again, from its top left corner."""
        lines = []
        for row in range(HEIGHT, 0, -1):
            cells = "".join(self.board.get((column, row), " ") for column in COLUMNS)
            lines.append(f"{row:2}|{cells}|")
        keys = "".join(f"{key} {word.lower()}  " for key, word in KEYS[self.role].items())
        floor = f"  +{'-' * len(COLUMNS)}+  {self.counts}  {self.next}"
        lines += [floor, f"{keys}q quit", self.note]
        print("\x1b[H" + "\x1b[K\n".join(lines), end="\x1b[J", flush=True)


@contextlib.contextmanager
def single_keys() -> Iterator[None]:
    """Have the terminal pass on each key at once, without waiting for Enter."""
    saved = termios.tcgetattr(sys.stdin)
    tty.setcbreak(sys.stdin)
    try:
        yield
    finally:
        termios.tcsetattr(sys.stdin, termios.TCSAFLUSH, saved)
        print()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("host")
    parser.add_argument("port", type=int)
    parser.add_argument("role", choices=KEYS, nargs="?", default="player")
    arguments = parser.parse_args()
    try:
        engine = socket.create_connection((arguments.host, arguments.port))
    except (OSError, OverflowError, UnicodeError) as error:
        sys.exit(f"Cannot reach {arguments.host}:{arguments.port}: {error}. Is the engine running?")
    keyboard = single_keys() if sys.stdin.isatty() else contextlib.nullcontext()
    with engine, keyboard, contextlib.suppress(KeyboardInterrupt, ConnectionError):
        Client(engine, arguments.role).run()


if __name__ == "__main__":
    main()
