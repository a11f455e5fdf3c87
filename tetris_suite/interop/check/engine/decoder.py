"""Reading an engine's bytes into a board, and noting how they were written.

The quiz gives one example of a diff, `D03 D02 B03#B02#`, and names no line ending. Engines read
that in many ways, and some send lines of text as well, so this decoder takes all that it can. Each
way in which the diffs differ from ours is noted as a `Deviation`, for the cases to judge.

Until a first diff has ended in a newline, we cannot know that any ever will. Records are therefore
applied as they arrive until then, and line by line afterwards.

The decoder shares no code with our own codec, so that the two cannot agree on a mistake.
"""

import re
from collections import deque
from enum import StrEnum
from typing import NamedTuple

from tetris_suite.core.rules.shapes import Cell

MARKER = b"C10 A10 F10 E10 "
"""An engine that has the extended protocol opens with these records, which erase empty cells."""
QUIZ_GLYPHS = "#@%*&+$"

# A glyph is a blank or any punctuation. It may be missing before another record, or at the end.
_RECORD = re.compile(
    rb"(?P<gap>[ \t]*)(?P<column>[A-Z])(?P<row>\d\d)(?P<glyph>[!-/:-@\[-`{-~ ]|(?=[A-Z]\d)|\Z)"
)
_START_OF_RECORD = re.compile(rb"[ \t]*(?:[A-Z]\d{0,2}[A-Z]?)?\r?")
# These bytes were surely meant as records: three in a row, or two with the quiz's glyphs.
_NEARLY_RECORDS = re.compile(
    rb"(?:[ ,;]?[!-/:-~]-?\d{1,3}[ -/:-~]){3}|(?:.{0,200}?[A-Za-z]\d\d?[#@%*&+$]){2}"
)
_ERASERS = ("", " ", ".")
_LONGEST_LINE = 65536
_LINES_KEPT = 2000
READS_KEPT = 400


class Deviation(StrEnum):
    """A deviation is a way in which an engine's diffs differ from ours."""

    SPACED = "spaced"
    """The engine puts blanks between records."""
    STRIPPED = "stripped"
    """The engine leaves out the blank of a record that erases."""
    DOTTED = "dotted"
    """The engine erases with a full stop."""
    UNORDERED = "unordered"
    REDUNDANT = "redundant"
    """The engine sends cells that have not changed."""
    SELF_ERASING = "self-erasing"
    """One line fills a cell and then empties it, which is lawful only if that is two changes."""
    MALFORMED = "malformed"


class _CellRecord(NamedTuple):
    """A record is one cell of a diff. `end` is where it stops in its line."""

    cell: Cell
    glyph: str
    is_spaced: bool
    end: int


class BoardDecoder:
    """A decoder follows the bytes of one connection."""

    def __init__(self) -> None:
        self.board: dict[Cell, str] = {}
        self.cells: frozenset[Cell] = frozenset()
        self.eol: str | None = None
        """The diffs' line ending is known by this name, once one of them has been ended."""
        self.texts: deque[bytes] = deque(maxlen=_LINES_KEPT)
        """A text is a line that is not a diff."""
        self.unread: deque[bytes] = deque(maxlen=_LINES_KEPT)
        """The diffs and texts since any WELCOME wait here for one reader to take them."""
        self.deviations: dict[Deviation, bytes] = {}
        """Each deviation is kept with the first line that showed it."""
        self.glyphs: set[str] = set()
        self.has_marker = False
        self.is_extended = False
        """The engine has sent the marker, and then WELCOME."""
        self.reads: list[bytes] = []
        """The first reads are kept, to be shown to our console."""
        self._is_past_marker = False
        self._buffer = b""
        self._named: set[Cell] = set()

    @property
    def is_malformed(self) -> bool:
        """Return whether some diff could not be read, so that the board cannot be trusted."""
        return Deviation.MALFORMED in self.deviations

    def feed(self, data: bytes) -> None:
        """Take in the next bytes, which may stop anywhere."""
        if len(self.reads) < READS_KEPT:
            self.reads.append(data)
        self._buffer += data
        if not self._is_past_marker:
            if len(self._buffer) < len(MARKER) and MARKER.startswith(self._buffer):
                return
            self._is_past_marker = True
            self.has_marker = self._buffer.startswith(MARKER)
            self._buffer = self._buffer.removeprefix(MARKER)
        *lines, self._buffer = self._buffer.split(b"\n")
        for line in lines:
            self._read_line(line)
        if len(self._buffer) > _LONGEST_LINE:
            self._buffer = b""
        doubtful_cell = None if self.eol else self._read_unended()
        self.cells = frozenset(self.board.keys() - {doubtful_cell})

    def _read_line(self, ended: bytes) -> None:
        line = ended.removesuffix(b"\r")
        records, rest = _split(line)
        # With no line ending so far, a line of text may come straight after a diff.
        may_follow_diff = self.eol is None
        maybe_text = rest if may_follow_diff else line
        if not rest.strip():
            if self.eol is None and (records or self.board or self.has_marker):
                self.eol = "lf" if line == ended else "crlf"
            self._apply(records, line, is_whole=True)
        elif _NEARLY_RECORDS.match(maybe_text):
            self._note(Deviation.MALFORMED, line)
        else:
            if may_follow_diff and len(records) > 1:
                self._apply(records, line, is_whole=False)
                line = rest
            self._read_text(line)
        if line:
            self.unread.append(line)

    def _read_text(self, line: bytes) -> None:
        if self.has_marker and line.startswith(b"WELCOME "):
            # The extended protocol begins here, and sends the whole board again.
            self.is_extended = True
            self.board.clear()
            self.unread.clear()
            self.eol = "lf"
        self.texts.append(line)

    def _read_unended(self) -> Cell | None:
        """Apply the records in the buffer. Return the cell of a last one that has no glyph yet.

        That glyph may be on its way, or it may be a blank that the engine has left out.
        """
        line = self._buffer
        records, rest = _split(line)
        if not _START_OF_RECORD.fullmatch(rest):
            if _NEARLY_RECORDS.match(rest):
                self._note(Deviation.MALFORMED, line)
            return None
        doubtful_cell = None
        if records and not rest and not records[-1].glyph:
            doubtful_cell = records.pop().cell
        if records:
            self._buffer = line[records[-1].end :]
            self._apply(records, line, is_whole=False)
        return doubtful_cell

    def _apply(self, records: list[_CellRecord], line: bytes, is_whole: bool) -> None:
        """Change the board. `is_whole` says that these records are all of one diff."""
        self._note_spelling(records, line)
        if is_whole and not _is_in_order(records):
            self._note(Deviation.UNORDERED, line)
        is_redundant = False
        filled = set()
        for record in records:
            if record.glyph in _ERASERS:
                if is_whole and record.cell in filled:
                    self._note(Deviation.SELF_ERASING, line)
                # A first board may name every cell, and that tells a newcomer something.
                is_known = record.cell in self._named or self.has_marker
                is_redundant |= is_known and record.cell not in self.board
                self.board.pop(record.cell, None)
            else:
                is_redundant |= self.board.get(record.cell) == record.glyph
                self.board[record.cell] = record.glyph
                self.glyphs.add(record.glyph)
                filled.add(record.cell)
            self._named.add(record.cell)
        if is_redundant:
            self._note(Deviation.REDUNDANT, line)

    def _note_spelling(self, records: list[_CellRecord], line: bytes) -> None:
        glyphs = {record.glyph for record in records}
        if any(record.is_spaced for record in records):
            self._note(Deviation.SPACED, line)
        if "" in glyphs:
            self._note(Deviation.STRIPPED, line)
        if "." in glyphs:
            self._note(Deviation.DOTTED, line)

    def _note(self, deviation: Deviation, line: bytes) -> None:
        self.deviations.setdefault(deviation, line)


def _split(line: bytes) -> tuple[list[_CellRecord], bytes]:
    """Return the records with which the line starts, and the rest of it."""
    records = []
    end = 0
    while match := _RECORD.match(line, end):
        gap, column, row, glyph = match.groups()
        cell = ord(column) - ord("A"), int(row) - 1
        end = match.end()
        records.append(_CellRecord(cell, glyph.decode(), bool(gap), end))
    return records, line[end:]


def _is_in_order(records: list[_CellRecord]) -> bool:
    """Return whether erasures come before fills, each top down and from left to right."""
    ranks = []
    for record in records:
        x, y = record.cell
        is_fill = record.glyph not in _ERASERS
        ranks.append((is_fill, -y, x))
    return ranks == sorted(ranks)
