"""Lawful readings of the quiz, to be mixed in any combination."""

import sys
from types import SimpleNamespace

from tests.interop.check.engine.toy_engine import MOVES, PICKS, PICTURES, PrintedError, main


class Crlf:
    eol = b"\r\n"


class NoLineEnding:
    eol = b""


class BottomRow2:
    bottom_row = 2


class OtherGlyphs:
    glyphs = "#%@&$+*"


class Greeted:
    def arrive(self, peer):
        pass

    def hear(self, peer, word):
        if peer.role:
            super().hear(peer, word)
        elif word.startswith("I AM "):
            self.seat(peer, word.removeprefix("I AM ").lower())
        else:
            self.drop(peer)


class Talkative:
    def texts(self, peer):
        glyphs = dict(zip(PICTURES, self.glyphs, strict=True))
        texts = {
            "welcome": f"You are the {peer.role.replace('spectator', 'viewer')}",
            "next": f"NEXT {glyphs[self.next_shape()]}",
            "score": f"Score: {self.score} Level: {self.level} Lines: {self.lines}",
        }
        if peer.role == "chooser":
            texts["offer"] = "CHOICES " + " ".join(glyphs[shape] for shape in self.offer)
        return texts | ({"over": "GAME OVER"} if self.is_over else {})


class SaysLittle(Talkative):
    """It gives no score before the first, and no preview before a pick. Text precedes a diff."""

    def texts(self, peer):
        texts = super().texts(peer)
        if not self.score:
            del texts["score"]
        return texts if self.picked else texts | {"next": "next: ?"}

    def tell(self, peer, board):
        if self.texts(peer).items() - peer.told.items():
            self.say(peer)
            self.time.sleep(0.003)
        super().tell(peer, board)


class Chatty:
    def texts(self, peer):
        return super().texts(peer) | {"chat": f"Well done \x1b[1m, {self.lines} so far"}


class Stripped:
    def writes(self, records):
        return super().writes([*records[:-1], records[-1].rstrip()])


class Spaced:
    def writes(self, records):
        return super().writes([record + b" " for record in records[:-1]] + records[-1:])


class Dotted:
    blank = "."


class WholeBoards:
    def changes(self, before, after):
        cells = [(x, y) for y in range(self.height) for x in range(self.width)]
        return [(cell, after.get(cell, self.blank)) for cell in cells]


class WholeBoardFirst:
    def changes(self, before, after):
        return super().changes(before, after) if before else WholeBoards.changes(self, {}, after)


class Small:
    width, height = 7, 16


class Large:
    width, height = 12, 24


class WritePerRecord:
    def writes(self, records):
        return [*records, self.eol]


class LinePerRecord:
    def writes(self, records):
        return [record + self.eol for record in records]


class AnyOrder:
    def changes(self, before, after):
        records = super().changes(before, after)
        return self.random.sample(records, len(records))


class HaltsInMidTurn:
    """It kicks off walls. A turn's first record cuts an upright I in two, and the rest are late."""

    is_turning = False

    def next_shape(self):
        return "I"

    def rotate(self):
        kicks = ([(x + dx, y) for x, y in self.rotated()] for dx in (0, 1, -1, 2, -2))
        self.is_turning = any(map(self.put, kicks))

    def writes(self, records):
        if self.is_turning and len(records) > 2:
            self.is_turning = False
            yield records.pop(1) + self.eol
            self.time.sleep(0.03)
        yield from super().writes(records)


class HaltsInMidFall(LinePerRecord):
    """An S comes in from above the grid, and the lower row of each diff comes first."""

    def next_shape(self):
        return "S"

    def spawn_corner(self):
        return 3, self.height

    def writes(self, records):
        is_coming_in = sorted(record[1:3] for record in records) == [b"19", b"19", b"20", b"20"]
        if is_coming_in and sum(record.endswith(b" ") for record in records) == 1:
            yield b"".join(super().writes([r for r in records if r[1:3] == b"19"]))
            self.time.sleep(0.04)
        yield b"".join(super().writes(records))


class HaltsInFirstDiffs:
    """With SpawnsAtWall: an I's far end comes first, and half its first fall looks like an L."""

    def next_shape(self):
        return "I"

    def writes(self, records):
        for first in ([b"D20+"], [b"D20 ", b"A19+"]):
            if set(first) < set(records) and len(records) == 4 * len(first):
                yield b"".join(first) + self.eol
                self.time.sleep(0.03)
                records = [record for record in records if record not in first]
        yield from super().writes(records)


class SpawnsAtWall:
    def spawn_corner(self):
        return 0, self.height - 1


class SpawnsAbove:
    def spawn_corner(self):
        return self.width // 2 - 1, self.height


class CornerPivot:
    def rotated(self):
        px, py = self.piece[0]
        return [(px + y - py, py - x + px) for x, y in self.piece]


class FreshPieceCannotTurn:
    def is_free(self, x, y):
        return y < self.height and super().is_free(x, y)


class LocksAtNextTick:
    def down(self):
        self.shift(0, -1)


class RestartsByItself(Talkative):
    """It gives a score only once there is one, so the last game's is the last that it gave."""

    has_restarted = False

    def texts(self, peer):
        return {"score": f"Score: {self.score}"} if self.score else {}

    def lock(self):
        super().lock()
        if not self.bag and not self.has_restarted:
            self.tell_all()
            self.time.sleep(10 * self.period)
            self.stack, self.score, self.lines = {}, 0, 0
            self.has_restarted = True


class LingeringRows:
    def go_on(self):
        if not self.full_rows():
            super().go_on()

    def tick(self):
        if self.piece:
            super().tick()
        else:
            super().go_on()


class RepeatedOffers:
    def deal(self):
        super().deal()
        self.offer = [self.fallback, *self.random.choices(self.offer, k=2)]
        self.random.shuffle(self.offer)


class LastPickWins:
    def pick(self, index):
        self.picked = self.offer[index]


class PickAfterNext:
    queued = "T"

    def next_shape(self):
        return self.queued

    def deal(self):
        if self.due:
            self.queued = self.picked or self.fallback
        super().deal()


class LinearScore:
    def points(self, lines):
        return self.width * lines * self.level


class ExitsAtGameOver:
    def after_game(self):
        sys.exit()


class HangsUp:
    def object_to(self, peer):
        self.drop(peer)


class OnlyWordsEnd:
    """Its diffs have no line ending, but its words need one."""

    def writes(self, records):
        return [b"".join(records)]


class SeatsByFirstWord(Talkative):
    """Each seat goes to the first connection that sends one of its words."""

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.seats = {}

    def texts(self, peer):
        texts = super().texts(SimpleNamespace(role="chooser"))
        del texts["welcome"]
        return texts

    def hear(self, peer, word):
        role = "player" if word in MOVES else "chooser"
        if word in MOVES + PICKS and self.seats.setdefault(role, peer) is peer:
            super().hear(SimpleNamespace(role=role), word)


class LogsUnknownWords:
    def hear(self, peer, word):
        if word not in MOVES + PICKS:
            raise PrintedError(word)
        super().hear(peer, word)


class EndsWithoutChooser:
    def drop(self, peer):
        super().drop(peer)
        if peer.role == "chooser":
            sys.exit()


class NeverFreesSeats:
    given = frozenset()

    def taken_roles(self):
        self.given |= super().taken_roles()
        return self.given

    def drop(self, peer):
        self.taken_roles()
        super().drop(peer)


class TwoClientsOnly:
    def arrive(self, peer):
        if len(self.peers) > 2:
            self.drop(peer)
        else:
            super().arrive(peer)


class WaitsForBothSeats:
    seats_needed = 2


VARIANTS = {
    name: kind
    for name, kind in list(globals().items())
    if getattr(kind, "__module__", "") == __name__
}

if __name__ == "__main__":
    main(VARIANTS)
