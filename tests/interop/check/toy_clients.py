"""A client that shares no code with ours, its honest variants, and its faulty ones.

Usage: HOST PORT [VARIANT...]. `caught_by` is the case that has to find a fault, and
`spares` is a later one that must not be blamed for it.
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
MARKER = b"C10 A10 F10 E10 "


class Client:
    eol = b"\n"
    word_ending = None
    keys = KEYS
    rows = range(1, 21)
    greeting = b""
    waits_for_enter = False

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

    def start(self, engine):
        self.engine = engine
        engine.sendall(self.greeting)
        self.draw()

    def on_key(self, key):
        if word := self.keys.get(key):
            self.engine.sendall(
                word.encode() + (self.eol if self.word_ending is None else self.word_ending)
            )
        self.draw()

    def on_data(self):
        data = self.engine.recv(4096)
        for diff in self.diffs(data) if data else self.at_end():
            self.apply(diff)
        self.draw()

    def run(self, engine):
        if not self.waits_for_enter:
            tty.setcbreak(0)
        self.start(engine)
        while True:
            ready, _, _ = select.select([0, engine], [], [])
            if 0 in ready:
                self.on_key(os.read(0, 1).decode())
            if engine in ready:
                self.on_data()


class Crlf:
    eol = b"\r\n"


class NoLineEnding:
    eol = b""


class BareWords:
    word_ending = b""


class LfWords:
    word_ending = b"\n"


class SlicesDiffs:
    """Keeps a list of 20 rows, and takes each diff as nothing but records."""

    def apply(self, diff):
        for start in range(0, len(diff), 4):
            record = diff[start : start + 4]
            row = self.rows[int(record[1:3]) - self.rows[0]]
            self.board[record[0] - 65, row] = chr(record[3])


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


class GreetsWithHello:
    greeting = b"HELLO\n"


class GreetsAsChooser:
    greeting = b"I AM chooser\n"


class Chooser:
    keys = PICKS


class NeedsAGame:
    @property
    def keys(self):
        return KEYS if self.board else {}


class Scrolls:
    """Draws each row by pushing the others along a scroll region, a different way each time."""

    frames = 0

    def draw(self):
        self.frames += 1
        rows = ["".join(self.board.get((x, y), " ") for x in range(10)) for y in self.rows]
        push, order = [
            ("\x1b[3H\x1b[L", rows),
            ("\x1b[T\x1b[3H", rows),
            ("\x1b[S\x1b[22H", rows[::-1]),
        ][self.frames % 3]
        print("\x1b[3;22r" + "".join(f"{push}|{row}|" for row in order), end="\x1b[r", flush=True)


class DrawsNothing:
    def draw(self):
        pass


class Extended:
    hello = "HELLO 1 role={}\n"
    opening = b""

    def __init__(self):
        super().__init__()
        self.told = {}

    def diffs(self, data):
        if self.is_marked(data):
            self.engine.sendall(self.hello.format(self.role).encode())
        return super().diffs(data)

    @property
    def role(self):
        return "chooser" if self.keys == PICKS else "player"

    def is_marked(self, data):
        before, self.opening = self.opening, (self.opening + data)[:16]
        return before != self.opening == MARKER

    def apply(self, line):
        if line[1:2].isdigit():
            return super().apply(line)
        verb, *words = line.decode().split() or [""]
        return self.read(verb, dict(word.split("=") for word in words if "=" in word))

    def read(self, verb, fields):
        if verb == "WELCOME":
            self.board.clear()
        elif verb in ("NEXT", "OFFER"):
            self.told[verb] = fields["shapes"]
        elif verb == "STATUS" and fields["score"].isdigit():
            self.told |= self.counts(fields)

    def counts(self, fields):
        return {"Score": fields["score"], "Lines": fields["rows"], "Level": fields["level"]}

    def draw(self):
        super().draw()
        print(*(f"{name}: {value}" for name, value in self.told.items()), end="\x1b[K", flush=True)


class ShowsNoCounts(Extended):
    def counts(self, fields):
        return {}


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
    keys = dict.fromkeys(KEYS)


class AwaitsADiffAfterEachKey:
    caught_by = "speaks"

    def on_key(self, key):
        super().on_key(key)
        self.on_data()


class NeedsEnter:
    caught_by = "key-no-enter"
    waits_for_enter = True


class SaysLowerCase:
    caught_by = "key-left"
    spares = "key"
    keys = KEYS | PICKS | {"z": "left", "x": "right", "1": "one"}


class HasOtherKeys:
    caught_by = "key-left"
    spares = "key"
    keys = dict(zip("adsw", KEYS.values(), strict=True)) | PICKS


class CrashesAtOtherKeys:
    caught_by = "key-picks"

    def on_key(self, key):
        self.engine.sendall(KEYS[key].encode() + self.eol)


class SwapsKeys:
    caught_by = "key-left"
    spares = "key-right"
    keys = KEYS | {"z": "RIGHT", "x": "LEFT"}


class SaysTurn:
    caught_by = "key-rotate"
    keys = KEYS | {"'": "TURN"}


class SendsDigits:
    caught_by = "key-picks"
    spares = "diff-drawn"

    def apply(self, diff):
        if diff == b"seat chooser":
            self.keys = dict(zip("123", "123", strict=True))
        super().apply(diff)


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


class MissesARow(CountsFrames):
    caught_by = "diff-every-cell"

    def apply(self, diff):
        super().apply(re.sub(rb"[A-J]20.", b"", diff))


class DrawsUpsideDown:
    caught_by = "diff-every-cell"
    spares = "row"
    rows = range(20, 0, -1)


class DrawsMirrored(CountsFrames):
    caught_by = "diff-every-cell"

    def apply(self, diff):
        super().apply(diff.translate(bytes.maketrans(b"ABCDEFGHIJ", b"JIHGFEDCBA")))


class Has19Rows:
    caught_by = "row-01"
    spares = "row-21"
    rows = range(2, 21)


class DrawsOnlyAtKeys:
    caught_by = "diff-drawn"

    def start(self, engine):
        self.engine = engine

    def on_data(self):
        for diff in self.diffs(self.engine.recv(4096)):
            self.apply(diff)


class CrashesAtDiffs:
    caught_by = "diff-drawn"
    spares = "key,end-of-stream,ext"

    def apply(self, diff):
        diff.split("\n")


class LosesSplitDiffs:
    caught_by = "diff-split"
    spares = "diff-joined"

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
    spares = "diff-every-cell,row-01"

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


class SaysHelloUnasked(Extended):
    caught_by = "ext-no-hello"
    greeting = b"HELLO 1 role=player\n"


class QuitsAtTheMarker:
    caught_by = "ext-marker"

    def apply(self, diff):
        if diff == MARKER:
            sys.exit("those cells are empty")
        super().apply(diff)


class SendsNoVersion(Extended):
    caught_by = "ext-hello"
    hello = "HELLO role={}\n"


class SendsNoRole(Extended):
    caught_by = "ext-hello"
    hello = "HELLO 1 name={}\n"


class LosesASplitMarker(Extended):
    caught_by = "ext-split-marker"

    def is_marked(self, data):
        return super().is_marked(data) and data.startswith(MARKER)


class KeepsItsBoard(Extended):
    caught_by = "ext-welcome"

    def read(self, verb, fields):
        super().read(verb.replace("WELCOME", ""), fields)


class StopsItsKeys(Extended):
    caught_by = "ext-welcome"

    def read(self, verb, fields):
        self.keys = {}
        super().read(verb, fields)


class ShowsTheFirstScore(Extended):
    caught_by = "ext-status"

    def counts(self, fields):
        return super().counts(fields) | {"Score": self.told.get("Score", fields["score"])}


class SwapsLinesAndLevel(Extended):
    caught_by = "ext-status"

    def counts(self, fields):
        return super().counts(fields | {"rows": fields["level"], "level": fields["rows"]})


class SearchesAllLines(Extended):
    caught_by = "ext-unknown"

    def apply(self, line):
        Client.apply(self, line)
        super().apply(line)


class ReadsFieldsByPlace(Extended):
    caught_by = "ext-unknown"

    def counts(self, fields):
        return dict(zip(("Score", "Lines", "Level"), [*fields.values()][1:], strict=False))


class ShowsNoNext(Extended, CountsFrames):
    caught_by = "ext-next"

    def read(self, verb, fields):
        super().read(verb.replace("NEXT", ""), fields)


class ShowsTwoOffers(Extended, Chooser):
    caught_by = "ext-offer"

    def read(self, verb, fields):
        super().read(verb, fields | {"shapes": fields.get("shapes", "")[:3]})


class WaitsForRank(Extended):
    caught_by = "ext-no-rank"

    def read(self, verb, fields):
        while fields.get("phase") == "over" and (data := self.engine.recv(4096)):
            if b"RANK" in data:
                break
        super().read(verb, fields)


FAULTS = {name: kind for name, kind in list(globals().items()) if hasattr(kind, "caught_by")}


def variant(names):
    return type("Variant", (*(globals()[name] for name in names), Client), {})()


if __name__ == "__main__":
    host, port, *names = sys.argv[1:]
    variant(names).run(socket.create_connection((host, int(port))))
