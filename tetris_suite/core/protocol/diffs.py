"""The quiz's diffs: runs of four-byte records such as `B03#`."""

import re
from collections.abc import Mapping
from functools import cache

from tetris_suite.core.protocol.messages import BLANK, GLYPHS, Cell, Diff

MARKER = b"C10 A10 F10 E10 "
"""The capability marker: an engine's first bytes, if it has the extended protocol."""

# Other engines strip a last blank, put blanks between records, or write `.` for empty.
_GLYPH = rb"[!-/:-@\[-`{-~ ]"
_RECORD = re.compile(rb"([A-Z])(\d\d)(%s?)" % _GLYPH)
_LINE_OF_RECORDS = re.compile(rb"(?:[ \t]*+[A-Z]\d\d(?:%s|(?=[A-Z]|\Z)))++[ \t]*+" % _GLYPH)
WHOLE_RECORDS = re.compile(rb"(?:[ \t]*+[A-Z]\d\d(?:%s|(?=[A-Z])))++" % _GLYPH)
"""The records at the start of a stream that no later byte can change."""
BARE_CELL = re.compile(rb"[ \t]*[A-Z]\d\d")
RECORD_AFTER_TEXT = re.compile(rb"(?<![A-Za-z])[A-Z]\d\d |[A-Z]\d\d[#@%*&+$]")
"""Where records begin again in a stream without line endings. `LEVEL01 ` is still text."""


@cache
def cell_name(cell: Cell) -> str:
    return f"{chr(65 + cell[0])}{cell[1] + 1:02}"


def diff_between(before: Mapping[Cell, str], after: Mapping[Cell, str]) -> Diff:
    """The diff between two maps of cells to shapes: erasures first, each top down."""
    erased = [(cell, BLANK) for cell in before if cell not in after]
    filled = [(cell, GLYPHS[shape]) for cell, shape in after.items() if before.get(cell) != shape]
    return Diff((*sorted(erased, key=_reading_order), *sorted(filled, key=_reading_order)))


def encode_diff(diff: Diff) -> bytes:
    return "".join([cell_name(cell) + glyph for cell, glyph in diff.records]).encode()


def decode_diff(line: bytes) -> Diff | None:
    """The diff that this line is, or None if any of it is not records."""
    if not _LINE_OF_RECORDS.fullmatch(line):
        return None
    return Diff(
        tuple(
            ((column[0] - 65, int(row) - 1), BLANK if glyph in b" ." else glyph.decode())
            for column, row, glyph in _RECORD.findall(line)
        )
    )


def _reading_order(record: tuple[Cell, str]) -> tuple[int, int]:
    (x, y), _ = record
    return -y, x
