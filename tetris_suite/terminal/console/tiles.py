"""Draw the cells of a board at any size.

A character is about twice as high as it is wide, so a pixel here is one column wide and half a line
high, and is drawn with the half blocks `▀` and `▄`. A cell of `size` is that many pixels each way.
At the usual size of 2 it is two characters on one line. At an odd size, one line may hold the top
of one row and the bottom of the next, which is why lines are drawn from two rows of tiles.

Rows, lines and pixels all count from the bottom.
"""

from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from tetris_suite.terminal.console.canvas import EMPTY, Row, Span

SMALL = 1
USUAL = 2

# These are keyed by whether the upper and the lower pixel are filled.
_HALVES = {(False, False): " ", (True, False): "▀", (False, True): "▄", (True, True): "█"}
_ASCII_HALVES = {(False, False): " ", (True, False): "'", (False, True): ".", (True, True): ":"}


class TileForm(IntEnum):
    """A form is the way in which a tile is drawn above the usual size."""

    PATTERN = 0  # Its text, repeated.
    BLOCK = 1  # Solid, with a darker right and bottom edge.
    OUTLINE = 2  # A hollow square.
    DOT = 3  # Empty, with its text's second character in the middle.
    CHEQUERED = 4  # Every other pixel.


class Tile(NamedTuple):
    """A tile is the look of one cell. `text` is its two characters at the usual size."""

    colour: str
    text: str
    form: TileForm = TileForm.PATTERN
    shade: str = ""
    """The colour of a block's edge, and of an outline."""


BLANK = Tile("", "  ", TileForm.DOT)


def lines_for(rows: int, size: int) -> int:
    """Return how many lines this many rows of cells take."""
    return (rows * size + 1) // 2


def rows_in(line: int, size: int) -> tuple[int, int]:
    """Return the row of cells in a line's upper half, and the one in its lower half."""
    return (2 * line + 1) // size, 2 * line // size


@lru_cache(maxsize=1024)
def tile_line(
    upper: tuple[Tile, ...], lower: tuple[Tile, ...], line: int, size: int, in_ascii: bool
) -> Row:
    """Draw one line, from the tiles of the two `rows_in` it. Do not change the result."""
    y = 2 * line % size
    row: Row = []
    for upper_tile, lower_tile in zip(upper, lower, strict=True):
        row += _slice_of(upper_tile, lower_tile, y, size, in_ascii)
    return row


def half_blocks(upper: str | None, lower: str | None, in_ascii: bool = False) -> Span:
    """Draw two pixels in one character, from their colours. None is an empty pixel."""
    filled = (upper is not None, lower is not None)
    colour = upper or lower or ""
    if in_ascii:
        return colour, _ASCII_HALVES[filled]
    if upper and lower and upper != lower:
        return f"{upper} bg:{lower}", "▀"
    return colour, _HALVES[filled]


@lru_cache(maxsize=4096)
def _slice_of(upper: Tile, lower: Tile, y: int, size: int, in_ascii: bool) -> tuple[Span, ...]:
    """Draw one line of one column of cells. Its lower half is pixel row `y` of the lower tile."""
    if size == SMALL:
        return (half_blocks(_only_pixel(upper), _only_pixel(lower), in_ascii),)
    for tile in (lower, upper):
        is_text = tile.form == TileForm.PATTERN or (size == USUAL and tile.form != TileForm.DOT)
        if is_text:
            return tuple((tile.colour, tile.text[x % 2]) for x in range(size))

    spans = []
    for x in range(size):
        upper_pixel = _pixel(upper, x, (y + 1) % size, size)
        spans.append(_two_pixels(upper_pixel, _pixel(lower, x, y, size)))
    middle = size // 2
    if lower.form == TileForm.DOT and lower != BLANK and middle in (y, y + 1):
        # At an odd size the middle may be in the line's lower half, where a full stop is.
        is_low = size % 2 == 1 and middle == y
        dot = "." if is_low else lower.text[1]
        spans[middle] = (lower.colour, dot)
    return tuple(spans)


def _two_pixels(upper: str | None, lower: str | None) -> Span:
    if upper is None and lower is None:
        return EMPTY
    if upper and upper == lower:
        # Some terminals leave a gap between lines, which the background fills.
        return f"{upper} bg:{upper}", "█"
    return half_blocks(upper, lower)


def _only_pixel(tile: Tile) -> str | None:
    return None if tile.form == TileForm.DOT else tile.colour


def _pixel(tile: Tile, x: int, y: int, size: int) -> str | None:
    """Return the colour of one of a tile's pixels, or None if it is empty."""
    if tile.form == TileForm.CHEQUERED:
        return tile.colour if (x + y) % 2 == 0 else None
    is_edge = x == size - 1 or y == 0
    if tile.form == TileForm.BLOCK:
        return tile.shade if is_edge else tile.colour
    if tile.form == TileForm.DOT or is_edge:
        return None
    is_on_outline = x in (0, size - 2) or y in (1, size - 1)
    return tile.shade if is_on_outline else None
