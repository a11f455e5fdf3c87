"""Reads an engine's bytes into a board, and notes how they were written.

It shares no code with our own codec, so that the two cannot agree on a mistake.
"""

import re
from collections import deque

from tetris_suite.core.rules.shapes import Cell

MARKER = b"C10 A10 F10 E10 "
QUIZ_GLYPHS = "#@%*&+$"

_RECORD = re.compile(rb"([ \t]*)([A-Z])(\d\d)([!-/:-@\[-`{-~ ]|(?=[A-Z]\d)|\Z)")
_START_OF_RECORD = re.compile(rb"[ \t]*(?:[A-Z]\d{0,2}[A-Z]?)?\r?")
_NEARLY_RECORDS = re.compile(
    rb"(?:[ ,;]?[!-/:-~]-?\d{1,3}[ -/:-~]){3}|(?:.{0,200}?[A-Za-z]\d\d?[#@%*&+$]){2}"
)
_LONGEST_LINE = 65536
_LINES_KEPT = 2000

Record = tuple[Cell, str]


class BoardDecoder:
    def __init__(self) -> None:
        self.board: dict[Cell, str] = {}
        self.cells: frozenset[Cell] = frozenset()
        self.eol: str | None = None
        """What ends its diffs, once one has been ended."""
        self.texts: deque[bytes] = deque(maxlen=_LINES_KEPT)
        self.unread: deque[bytes] = deque(maxlen=_LINES_KEPT)
        """Diffs and texts since any WELCOME, for one reader to take."""
        self.deviations: dict[str, bytes] = {}
        """Each way in which its diffs differ from ours, with the first bytes to show it."""
        self.glyphs: set[str] = set()
        self.has_marker = False
        self._opened = False
        self._buffer = b""
        self._has_erased = False
        self._sends_fills_only = False

    def feed(self, data: bytes) -> None:
        self._buffer += data
        if not self._opened:
            if len(self._buffer) < len(MARKER) and MARKER.startswith(self._buffer):
                return
            self._opened, self.has_marker = True, self._buffer.startswith(MARKER)
            self._buffer = self._buffer.removeprefix(MARKER)
        *lines, self._buffer = self._buffer.split(b"\n")
        for line in lines:
            self._read_line(line)
        if len(self._buffer) > _LONGEST_LINE:
            self._buffer = b""
        doubtful = None if self.eol else self._read_unended()
        self.cells = frozenset(self.board.keys() - {doubtful})

    def _read_line(self, ended: bytes) -> None:
        line = ended.removesuffix(b"\r")
        records, rest = _split(line)
        if not rest.strip():
            if records or self.board or self.has_marker:
                self.eol = self.eol or ("lf" if line == ended else "crlf")
            self._apply(records, line, is_whole=True)
        elif _NEARLY_RECORDS.match(rest if self.eol is None else line):
            self.deviations.setdefault("malformed", line)
        else:
            if self.eol is None and len(records) > 1:
                self._apply(records, line, is_whole=False)
                line = rest
            if self.has_marker and line.startswith(b"WELCOME "):
                self.board.clear()
                self.unread.clear()
                self.eol = "lf"
            self.texts.append(line)
        if line:
            self.unread.append(line)

    def _read_unended(self) -> Cell | None:
        """Returns the cell of a last record that has no glyph yet, and may never get one."""
        records, rest = _split(self._buffer)
        if not _START_OF_RECORD.fullmatch(rest):
            if _NEARLY_RECORDS.match(rest):
                self.deviations.setdefault("malformed", self._buffer)
            return None
        unfinished = records.pop() if records and not rest and not records[-1][4] else None
        if records:
            whole, self._buffer = self._buffer, self._buffer[records[-1].end() :]
            self._apply(records, whole, is_whole=False)
        return unfinished and _cell(unfinished)

    def _apply(self, matches: list[re.Match[bytes]], line: bytes, is_whole: bool) -> None:
        records = [(_cell(match), match[4].decode().strip(" .")) for match in matches]
        order = [(bool(glyph), -y, x) for (x, y), glyph in records]
        deviations = {
            "spaced": any(match[1] for match in matches),
            "stripped": any(not match[4] for match in matches),
            "dotted": any(match[4] == b"." for match in matches),
            "unordered": is_whole and order != sorted(order),
        }
        self._has_erased |= any(not glyph for _, glyph in records)
        if is_whole and self._replaces_board(records):
            deviations["redundant"] = True
            self.board.clear()
        for cell, glyph in records:
            if self.board.get(cell, "") == glyph:
                deviations["redundant"] = True
            if glyph:
                self.board[cell] = glyph
                self.glyphs.add(glyph)
            else:
                self.board.pop(cell, None)
        for deviation in filter(deviations.get, deviations):
            self.deviations.setdefault(deviation, line)

    def _replaces_board(self, records: list[Record]) -> bool:
        """Some engines send all the filled cells each time, and never an erasure."""
        if self._has_erased or len(records) < 4:
            return False
        fallen = {((x, y - 1), glyph) for (x, y), glyph in self.board.items()}
        repeats = not self.board.items().isdisjoint(records)
        self._sends_fills_only |= repeats or fallen == set(records)
        return self._sends_fills_only


def _split(line: bytes) -> tuple[list[re.Match[bytes]], bytes]:
    """The records with which the line starts, and the rest of it."""
    matches, at = [], 0
    while match := _RECORD.match(line, at):
        matches.append(match)
        at = match.end()
    return matches, line[at:]


def _cell(record: re.Match[bytes]) -> Cell:
    return record[2][0] - 65, int(record[3]) - 1
