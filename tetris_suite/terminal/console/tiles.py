"""Draws cells at any size.

A pixel is one column wide and half a line high. A cell of `size` is that many pixels each way, so
at an odd size one line may hold parts of two cells.
"""

from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from tetris_suite.terminal.console.canvas import EMPTY, Row, Span

SMALL, USUAL = 1, 2
_HALVES = {(0, 0): " ", (1, 0): "▀", (0, 1): "▄", (1, 1): "█"}
_ASCII_HALVES = {(0, 0): " ", (1, 0): "'", (0, 1): ".", (1, 1): ":"}


class Form(IntEnum):
    """How a tile is drawn above the usual size."""

    PATTERN = 0  # Its text, repeated.
    BLOCK = 1
    OUTLINE = 2
    DOT = 3


class Tile(NamedTuple):
    """How a cell looks. `text` is its two characters at the usual size."""

    colour: str
    text: str
    form: Form = Form.PATTERN
    shade: str = ""
    """The colour of a block's edge, and of an outline."""


BLANK = Tile("", "  ", Form.DOT)


def lines_for(rows: int, size: int) -> int:
    return (rows * size + 1) // 2


def rows_in(line: int, size: int) -> tuple[int, int]:
    """The rows of a line's upper and lower halves. Lines, like rows, count from the bottom."""
    return (2 * line + 1) // size, 2 * line // size


@lru_cache(maxsize=1024)
def tile_line(
    upper: tuple[Tile, ...], lower: tuple[Tile, ...], line: int, size: int, in_ascii: bool
) -> Row:
    """From the tiles of the two `rows_in` this line. Callers must not change the result."""
    row: Row = []
    for pair in zip(upper, lower, strict=True):
        row += _part(*pair, 2 * line % size, size, in_ascii)
    return row


def half_blocks(upper: str | None, lower: str | None, in_ascii: bool = False) -> Span:
    """Two pixels in one character, from their colours. None is an empty pixel."""
    halves = upper is not None, lower is not None
    if in_ascii:
        return upper or lower or "", _ASCII_HALVES[halves]
    if upper and lower and upper != lower:
        return f"{upper} bg:{lower}", "▀"
    return upper or lower or "", _HALVES[halves]


@lru_cache(maxsize=4096)
def _part(upper: Tile, lower: Tile, y: int, size: int, in_ascii: bool) -> tuple[Span, ...]:
    """One line of one column of cells. Its lower half is pixel row `y` of `lower`."""
    if size == SMALL:
        top, bottom = (None if tile.form == Form.DOT else tile.colour for tile in (upper, lower))
        return (half_blocks(top, bottom, in_ascii),)
    for tile in (lower, upper):
        if tile.form == Form.PATTERN or (size == USUAL and tile.form != Form.DOT):
            return tuple((tile.colour, tile.text[x % 2]) for x in range(size))
    pixels = [
        (_pixel(upper, x, (y + 1) % size, size), _pixel(lower, x, y, size)) for x in range(size)
    ]
    # Some terminals leave a gap between lines, which the background fills.
    spans = [(f"{a} bg:{a}", "█") if a and a == b else half_blocks(a, b) for a, b in pixels]
    middle = size // 2
    if lower.form == Form.DOT and lower != BLANK and middle in (y, y + 1):
        is_low = size % 2 and middle == y
        spans[middle] = lower.colour, "." if is_low else lower.text[1]
    return tuple(EMPTY if text == " " else (style, text) for style, text in spans)


def _pixel(tile: Tile, x: int, y: int, size: int) -> str | None:
    is_edge = x == size - 1 or y == 0
    if tile.form == Form.BLOCK:
        return tile.shade if is_edge else tile.colour
    if tile.form == Form.DOT or is_edge:
        return None
    return tile.shade if x in (0, size - 2) or y in (1, size - 1) else None
