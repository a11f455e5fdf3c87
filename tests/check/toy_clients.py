"""A client that shares no code with ours, its honest variants, and its faulty ones.

Usage: HOST PORT [VARIANT...]. `caught_by` is the case that has to find a fault.
"""

import os
import re
import select
import socket
import sys
import tty

KEYS = {"z": "LEFT", "x": "RIGHT", "/": "DOWN", "'": "ROTATE"}
PICKS = {"1": "ONE", "2": "TWO", "3": "THREE"}
RECORD = re.compile(rb"([A-J])(\d\d)([#@%*&+$ ])")


class Client:
    eol = b"\n"
    keys = KEYS
    rows = range(1, 21)
    greeting = b""

    def __init__(self):
        self.board = {}
        self.unread = b""

    def diffs(self, data):
        self.unread += data
        if not self.eol:
            whole = len(self.unread) // 4 * 4
            diff, self.unread = self.unread[:whole], self.unread[whole:]
            return [diff]
        *lines, self.unread = self.unread.split(self.eol)
        return lines

    def apply(self, diff):
        for column, row, glyph in RECORD.findall(diff):
            self.board[column[0] - 65, int(row)] = glyph.decode()

    def draw(self):
        rows = ["".join(self.board.get((x, y), " ") for x in range(10)) for y in self.rows]
        print("\x1b[H" + "".join(f"|{row}|\x1b[K\n" for row in reversed(rows)), end="", flush=True)

    def at_end(self):
        sys.exit()

    def run(self, engine):
        tty.setcbreak(0)
        engine.sendall(self.greeting)
        while True:
            self.draw()
            ready, _, _ = select.select([0, engine], [], [])
            if 0 in ready and (word := self.keys.get(os.read(0, 1).decode())):
                engine.sendall(word.encode() + self.eol)
            if engine in ready:
                data = engine.recv(4096)
                for diff in self.diffs(data) if data else self.at_end():
                    self.apply(diff)


class Crlf:
    eol = b"\r\n"


class NoLineEnding:
    eol = b""


class BottomRow2:
    rows = range(2, 22)


class Strict:
    def apply(self, diff):
        if RECORD.sub(b"", diff) or any(int(r[1]) not in self.rows for r in RECORD.findall(diff)):
            sys.exit("that is no diff")
        super().apply(diff)

    def diffs(self, data):
        if not self.eol and b"\n" in data:
            sys.exit("that is no diff")
        return super().diffs(data)


class Greets:
    greeting = b"I AM player\n"


class GreetsAsChooser:
    greeting = b"I AM chooser\n"


class Chooser:
    keys = PICKS


class NeedsAGame:
    @property
    def keys(self):
        return KEYS if self.board else {}


class LogsBesideItsWindow:
    def draw(self):
        pass

    def apply(self, diff):
        print("got", diff, flush=True)


class CountsFrames:
    frames = 0

    def draw(self):
        super().draw()
        self.frames += 1
        print(f"frame {self.frames}", flush=True)


class CountsBesideItsWindow:
    frames = 0

    def draw(self):
        self.frames += 1
        print("help\n" * 12 * (self.frames == 1), f"\rframe {self.frames}", end="", flush=True)


class Mute:
    caught_by = "speaks"
    keys = dict.fromkeys(KEYS)


class SwapsKeys:
    caught_by = "key-left"
    keys = KEYS | {"z": "RIGHT", "x": "LEFT"}


class SaysTurn:
    caught_by = "key-rotate"
    keys = KEYS | {"'": "TURN"}


class SendsDigits:
    caught_by = "key-picks"
    keys = KEYS | dict(zip("123", "123", strict=True))


class NeverErases(CountsFrames):
    caught_by = "diff-drawn"

    def apply(self, diff):
        super().apply(re.sub(rb"[A-J]\d\d ", b"", diff))


class DrawsNoCell(CountsFrames):
    caught_by = "diff-drawn"

    def apply(self, diff):
        pass


class MissesAColumn(CountsFrames):
    caught_by = "diff-every-cell"

    def apply(self, diff):
        super().apply(re.sub(rb"J\d\d.", b"", diff))


class MissesAGlyph:
    caught_by = "diff-every-cell"

    def apply(self, diff):
        super().apply(diff.replace(b"$", b" "))


class LosesSplitDiffs:
    caught_by = "diff-split"

    def diffs(self, data):
        return data.split(self.eol)


class LosesJoinedDiffs:
    caught_by = "diff-joined"

    def diffs(self, data):
        return super().diffs(data)[:1]


class QuitsAtLargeDiffs:
    caught_by = "diff-large"

    def apply(self, diff):
        if len(diff) > 256:
            sys.exit("too long")
        super().apply(diff)


class StripsLines:
    caught_by = "diff-last-blank"

    def apply(self, diff):
        super().apply(diff.strip())


class SpinsAtEnd:
    caught_by = "end-of-stream"

    def at_end(self):
        return []


class CrashesAtEnd:
    caught_by = "end-of-stream"

    def at_end(self):
        raise EOFError


FAULTS = {name: kind for name, kind in list(globals().items()) if hasattr(kind, "caught_by")}

if __name__ == "__main__":
    host, port, *names = sys.argv[1:]
    kind = type("Variant", (*(globals()[name] for name in names), Client), {})
    kind().run(socket.create_connection((host, int(port))))
