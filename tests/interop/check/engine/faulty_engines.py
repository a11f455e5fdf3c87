"""Engines with one fault each. `caught_by` is the case that has to find it."""

import sys
from types import SimpleNamespace

from tests.interop.check.engine import honest_engines
from tests.interop.check.engine.toy_engine import MOVES, PICKS, PICTURES, PrintedError, main


class SpeaksSomethingElse:
    caught_by = "speaks"

    def arrive(self, peer):
        peer.connection.sendall(b"220 \x1b[31m<mail> & \x00\xff ready\r\n")
        self.drop(peer)


class Silent:
    caught_by = "speaks"

    def tell(self, peer, board):
        pass


class Deaf:
    caught_by = "obeys"

    def hear(self, peer, word):
        pass


class NoGravity:
    caught_by = "gravity"

    def tick(self):
        pass


class Mirrored:
    caught_by = "move-left"

    def move(self, word):
        super().move({"LEFT": "RIGHT", "RIGHT": "LEFT"}.get(word, word))


class RightMovesTwo:
    caught_by = "move-right"

    def move(self, word):
        for _ in range(1 + (word == "RIGHT")):
            super().move(word)


class DownDoesNothing:
    caught_by = "move-down"

    def down(self):
        pass


class DownDoesNothingAfterAHalt(DownDoesNothing):
    """It halts once while its gravity is being timed, as on a busy machine."""

    ticks_since_first_word = None

    def move(self, word):
        self.ticks_since_first_word = self.ticks_since_first_word or 0
        super().move(word)

    def tick(self):
        if self.ticks_since_first_word is not None:
            self.ticks_since_first_word += 1
        if self.ticks_since_first_word == 2:
            self.time.sleep(0.5)
            self.due = self.time.monotonic() + self.period
        super().tick()


class DownDoesNothingOnALowGrid(DownDoesNothing):
    height = 9


class DownDrops:
    caught_by = "move-down"

    def down(self):
        while not self.has_landed():
            super().down()


class NoLeftWall:
    caught_by = "left-wall"

    def is_free(self, x, y):
        return super().is_free(max(x, 0), y)

    def board(self):
        return {cell: glyph for cell, glyph in super().board().items() if cell[0] >= 0}


class NoRightWall:
    caught_by = "right-wall"

    def is_free(self, x, y):
        return super().is_free(min(x, self.width - 1), y)


class NoFloor:
    caught_by = "floor"

    def is_free(self, x, y):
        return super().is_free(x, max(y, 0)) and y > -5

    def board(self):
        return {cell: glyph for cell, glyph in super().board().items() if cell[1] >= 0}


class LocksAtOnce:
    caught_by = "cement-period"

    def tick(self):
        super().tick()
        if self.has_landed():
            self.lock()


class DownLocks:
    caught_by = "cement-slide"

    def down(self):
        super().down()
        if self.has_landed():
            self.lock()


class SecondDownLocks:
    caught_by = "cement-down"

    def down(self):
        if self.has_landed():
            self.lock()
        else:
            super().down()


class LocksOffLedges:
    caught_by = "cement-ledge"
    was_landed = False

    def put(self, cells):
        self.was_landed = bool(self.piece) and (self.was_landed or self.has_landed())
        return super().put(cells)

    def tick(self):
        self.lock() if self.was_landed else super().tick()


class RestedFlagSticks:
    """A first tick on the ground sets its flag, and the next locks the piece wherever it is."""

    caught_by = "cement-ledge"
    has_rested = False

    def tick(self):
        if self.has_rested:
            self.has_rested = False
            self.lock()
        else:
            self.has_rested = not self.shift(0, -1)


class StartsAtTheSecondLevelsSpeed:
    caught_by = "gravity-period"

    @property
    def period(self):
        return 1 / 1.3**self.level


class CountsLinesFromMinusOne:
    caught_by = "speed-up"

    @property
    def level(self):
        return 1 + (self.lines - 1) // 10


class RightAlsoFalls:
    caught_by = "move-right"

    def shift(self, dx, dy):
        return super().shift(dx, -1 if dx > 0 else dy)


class AnswersOnlyAtTicks:
    caught_by = "move-rate"

    def tell_all(self):
        pass

    def tick(self):
        super().tick()
        super().tell_all()


class FreesTheWrongSeat:
    caught_by = "spectator-leaves"

    def drop(self, peer):
        super().drop(peer)
        for other in self.peers:
            other.role = "spectator"


class NoStateForLateJoiners:
    caught_by = "late-join"

    def seat(self, peer, role):
        peer.board = self.board()
        super().seat(peer, role)


class OneClientOnly:
    caught_by = "chooser-sees"

    def arrive(self, peer):
        if len(self.peers) > 1:
            self.drop(peer)
        else:
            super().arrive(peer)


class HangsUpAtThirdPick:
    caught_by = "chooser-words"

    def hear(self, peer, word):
        if word == "THREE":
            self.drop(peer)
        else:
            super().hear(peer, word)


class ChoosersThreadDiesAtAFirstThree(honest_engines.Talkative):
    caught_by = "chooser-words"

    def pick(self, index):
        if index == 2 and not self.picked:
            self.drop(next(peer for peer in self.peers if peer.role == "chooser"))
            raise PrintedError
        super().pick(index)


class LeftWallTooNear:
    caught_by = "left-wall"

    def is_free(self, x, y):
        return x > 0 and super().is_free(x, y)


class IgnoresPicks(honest_engines.Talkative):
    caught_by = "chooser-picks"

    def pick(self, index):
        pass


class ThirdPickIsSecond(honest_engines.Talkative):
    caught_by = "chooser-picks"

    def pick(self, index):
        super().pick(min(index, 1))


class FallbackNotOffered(honest_engines.Talkative):
    caught_by = "chooser-fallback"

    def deal(self):
        super().deal()
        self.offer = self.random.sample(list(PICTURES), 3)


class PlayerPicks(honest_engines.Talkative):
    caught_by = "only-chooser-picks"

    def object_to(self, peer):
        if self.heard in PICKS:
            self.pick(PICKS.index(self.heard))

    def hear(self, peer, word):
        self.heard = word
        super().hear(peer, word)


class PreviewLies(honest_engines.Talkative):
    caught_by = "preview"

    def texts(self, peer):
        return super().texts(peer) | {"next": f"NEXT {self.glyph}"}


class NeverSpeedsUp:
    caught_by = "speed-up"
    level = 1


class LevelComesLate(honest_engines.Talkative):
    caught_by = "level"

    @property
    def level(self):
        return 1 + self.lines // 11


class CountsClearsAsLines(honest_engines.Talkative):
    caught_by = "lines"

    def clear(self):
        lines = self.lines + bool(self.full_rows())
        super().clear()
        self.lines = lines


class ScoreIgnoresLevel(honest_engines.Talkative):
    caught_by = "score"

    def points(self, lines):
        return self.width * lines * lines


class ClearsOneRow:
    caught_by = "multi-clear"

    def full_rows(self):
        return super().full_rows()[:1]


class SixShapes:
    caught_by = "shapes-dealt"
    pictures = PICTURES | {"Z": PICTURES["S"]}


class RotatesIntoMirrorImage:
    caught_by = "one-form"

    def rotated(self):
        px, py = self.piece[1]
        return [(px + y - py, py + x - px) for x, y in self.piece]


class MovesHoldGravity:
    caught_by = "gravity-steady"

    def move(self, word):
        self.due = self.time.monotonic() + self.period
        super().move(word)


class EndsEarly:
    caught_by = "game-goes-on"

    def go_on(self):
        super().go_on()
        if any(y >= self.height - 2 for _, y in self.stack):
            self.end()


class EndsOnlyWhenBlocked:
    caught_by = "top-row"

    def go_on(self):
        self.clear()
        self.spawn()


class SlidesIntoStack:
    caught_by = "stack-blocks"

    def shift(self, dx, dy):
        cells = [(x + dx, y) for x, y in self.piece]
        if dx and all(0 <= x < self.width for x, _ in cells):
            self.piece = cells
            return True
        return super().shift(dx, dy)


class FallsThroughStack:
    caught_by = "stacking"

    def is_free(self, x, y):
        return 0 <= x < self.width and y >= 0


class FallsThroughAfterSnugFit(FallsThroughStack):
    """In this order of pieces, the first to touch the stack also rests on the floor."""

    seed = 3


class KeepsFullRows:
    caught_by = "row-clear"

    def clear(self):
        pass


class RowsDoNotDrop:
    caught_by = "row-drop"

    def clear(self):
        full = self.full_rows()
        self.stack = {cell: glyph for cell, glyph in self.stack.items() if cell[1] not in full}


class NeverTurns:
    caught_by = "rotate"

    def rotate(self):
        pass


class CounterClockwise:
    caught_by = "rotate-clockwise"

    def rotated(self):
        px, py = self.piece[1]
        return [(px - y + py, py + x - px) for x, y in self.piece]


class OneShapeCounterClockwise:
    caught_by = "rotate-every-shape"

    def rotated(self):
        return CounterClockwise.rotated(self) if self.glyph == "&" else super().rotated()


class TurnsThroughStack:
    caught_by = "rotate-at-stack"

    def rotate(self):
        if self.glyph != "#" and all(0 <= x < self.width and y >= 0 for x, y in self.rotated()):
            self.piece = self.rotated()


class TurnsThroughWalls:
    caught_by = "rotate-at-wall"

    def rotate(self):
        if self.glyph != "#":
            self.piece = self.rotated()

    def board(self):
        return {c: glyph for c, glyph in super().board().items() if 0 <= c[0] < self.width}


class LocksInWalls(TurnsThroughWalls):
    def rotate(self):
        super().rotate()
        if not self.fits(self.piece):
            self.lock()


class ChooserSteers:
    caught_by = "chooser-steers"
    usurper = "chooser"

    def hear(self, peer, word):
        if word in MOVES and peer.role == self.usurper:
            self.move(word)
        else:
            super().hear(peer, word)


class SpectatorSteers(ChooserSteers):
    caught_by = "spectator-steers"
    usurper = "spectator"


class SpectatorRotates(SpectatorSteers):
    stolen = "ROTATE"

    def hear(self, peer, word):
        if peer.role != self.usurper or word == self.stolen:
            super().hear(peer, word)


class SpectatorMovesDown(SpectatorRotates):
    stolen = "DOWN"


class UnseenSpectatorSteers(SpectatorSteers):
    def tell(self, peer, board):
        if peer.role != "spectator":
            super().tell(peer, board)


class AnyoneSteers(honest_engines.Talkative):
    caught_by = "spectator-steers"

    def hear(self, peer, word):
        super().hear(SimpleNamespace(role="player" if word in MOVES else "chooser"), word)


class GravityForEachClient:
    caught_by = "chooser-sees"

    @property
    def period(self):
        return super().period / max(len(self.peers), 1)


class NewcomerTakesOver:
    caught_by = "spectator-sees"

    def arrive(self, peer):
        super().arrive(peer)
        if peer.role == "spectator":
            self.peers[0].role, peer.role = "spectator", "player"


class WordPerRead:
    caught_by = "joined-lines"

    def words(self, peer, data):
        return [data.strip()]


class OneLinePerRead:
    caught_by = "joined-lines"

    def words(self, peer, data):
        line, _, peer.unread = (peer.unread + data).partition(b"\n")
        return [line]


class ForgetsTheRestAfterALine:
    caught_by = "split-word"

    def words(self, peer, data):
        words = super().words(peer, data)
        if words:
            peer.unread = b""
        return words


class SendsCrlfReadsLf:
    caught_by = "line-ending"

    def writes(self, records):
        return [b"".join(records) + b"\r\n"]


class CrashesAtUnknownWord:
    caught_by = "unknown-word"

    def hear(self, peer, word):
        if word not in MOVES + PICKS:
            raise KeyError(word)
        super().hear(peer, word)


class ExitsAtUnknownWord:
    caught_by = "unknown-word"

    def object_to(self, peer):
        sys.exit()


class GoesDeafAtUnknownWord:
    caught_by = "unknown-word"

    def object_to(self, peer):
        peer.role = "spectator"


class CrashesAtRightWall:
    caught_by = "right-wall"

    def is_free(self, x, y):
        if x == self.width:
            raise IndexError("list index out of range")
        return super().is_free(x, y)


class ThreadDiesAtRightWall:
    caught_by = "right-wall"

    def hear(self, peer, word):
        if word == "RIGHT" and peer.role == "player" and self.width - 1 in dict(self.piece):
            peer.role = "spectator"
            raise PrintedError
        super().hear(peer, word)


class CrashesAtGameOver:
    caught_by = "game-over"

    def end(self):
        raise IndexError("list index out of range")


class CrashesAtThirdClient:
    caught_by = "spectator-sees"

    def arrive(self, peer):
        self.seat(peer, ("player", "chooser")[len(self.peers) - 1])


class CrashesWhenSpectatorLeaves:
    caught_by = "spectator-leaves"
    leaver = "spectator"

    def drop(self, peer):
        if peer.role == self.leaver:
            raise BrokenPipeError("as nobody catches it") from None
        super().drop(peer)


class CrashesWhenChooserLeaves(CrashesWhenSpectatorLeaves):
    caught_by = "chooser-leaves"
    leaver = "chooser"


class FilledCellsOnly:
    caught_by = "erases"

    def changes(self, before, after):
        return list(after.items())


class ErasesTheNewPlace:
    caught_by = "erases"

    def changes(self, before, after):
        return [(cell, self.blank) for cell in after] + list(after.items())


class NothingAfterTheFirstBoard:
    caught_by = "gravity"

    def tell(self, peer, board):
        if not peer.board:
            super().tell(peer, board)


class FloorOneRowHigh:
    caught_by = "grid-size"

    def is_free(self, x, y):
        return y > 0 and super().is_free(x, y)


class UpsideDown:
    caught_by = "gravity"

    def record(self, x, y, glyph):
        return super().record(x, self.height - 1 - y, glyph)


class RowsFromZero:
    caught_by = "grid-size"
    bottom_row = 0


class RightWallTooNear:
    caught_by = "grid-size"

    def is_free(self, x, y):
        return x < self.width - 1 and super().is_free(x, y)


class TwoShapesShareAGlyph:
    caught_by = "glyphs"
    glyphs = "#@@*&+$"


class LockedCellsLoseTheirGlyph:
    caught_by = "one-form"

    def lock(self):
        self.glyph = "#"
        super().lock()


class OverlongLine:
    caught_by = "console"

    def arrive(self, peer):
        peer.connection.sendall(b"welcome " * 3000 + b"\n")
        super().arrive(peer)


class LosesSplitWords:
    caught_by = "split-word"

    def words(self, peer, data):
        return data.split()


class UnknownWordMoves:
    caught_by = "unknown-word"

    def hear(self, peer, word):
        super().hear(peer, "LEFT" if word == "XYZZY" else word)


class NeverEnds:
    caught_by = "game-over"

    def end(self):
        self.stack = {cell: glyph for cell, glyph in self.stack.items() if cell[1] < self.height}
        self.fits = lambda cells: True
        self.spawn()
        del self.fits


class FiveCells:
    caught_by = "shapes"
    pictures = PICTURES | {"T": "###/#.#"}


class UnpaddedRows:
    caught_by = "record-form"

    def record(self, x, y, glyph):
        return f"{chr(65 + x)}{y + 1}{glyph}".encode()


class StrangeGlyphs:
    caught_by = "record-form"
    glyphs = "#@%*&+?"


class FalseMark:
    caught_by = "ext-welcome"

    def arrive(self, peer):
        peer.connection.sendall(b"C10 A10 F10 E10 \n")
        super().arrive(peer)


FAULTS = {name: kind for name, kind in list(globals().items()) if hasattr(kind, "caught_by")}

if __name__ == "__main__":
    main(FAULTS | honest_engines.VARIANTS)
