"""Draw fixed pictures: the logo, large numbers, and the menu's samples of a board."""

from collections.abc import Sequence

from tetris_suite.core.protocol.enums import GLYPHS
from tetris_suite.terminal.console.canvas import Line
from tetris_suite.terminal.console.style import Style
from tetris_suite.terminal.console.tiles import (
    BLANK,
    SMALL,
    USUAL,
    Tile,
    TileForm,
    half_blocks,
    lines_for,
    rows_in,
    tile_line,
)

_LOGO = (
    "III LLL SSS TT  O JJJ",
    " I  L    S  T T O J  ",
    " I  LL   S  TT  O JJJ",
    " I  L    S  T T O   J",
    " I  LLL  S  T T O JJJ",
)
_LARGEST_LOGO = 6

_FONT_CHARACTERS = "0123456789:."
_FONT = (
    "### .#. ### ### #.# ### ### ### ### ### . .",
    "#.# ##. ..# ..# #.# #.. #.. ..# #.# #.# # .",
    "#.# .#. ### ### ### ### ### ..# ### ### . .",
    "#.# .#. #.. ..# ..# ..# #.# ..# #.# ..# # .",
    "### ### ### ### ..# ### ### ..# ### ### . #",
)


def picture(style: Style, marks: Sequence[str], size: int, is_solid: bool = False) -> list[Line]:
    """Draw rows of marks, the top row first.

    A shape's letter is a block, the same in lower case is its ghost, and a dot is an empty cell of
    the grid. With `is_solid`, blocks have no pattern.
    """
    rows = []
    for row in reversed(marks):
        rows.append(tuple(_tile_for(mark, style, is_solid=is_solid) for mark in row))
    rows.append((BLANK,) * len(marks[0]))  # At an odd size, the top line may reach above the marks.

    lines: list[Line] = []
    for line in reversed(range(lines_for(len(marks), size))):
        upper, lower = rows_in(line, size)
        lines.append(tile_line(rows[upper], rows[lower], line, size, style.ascii))
    return lines


def logo(style: Style, width: int, height: int) -> list[Line]:
    """Draw the game's name as large as fits: in blocks, half blocks or letters, or not at all."""
    sizes = style.sizes(_LARGEST_LOGO)
    if not style.ascii:
        sizes.append(SMALL)
    for size in sizes:
        if len(_LOGO[0]) * size <= width and lines_for(len(_LOGO), size) <= height:
            return picture(style, _LOGO, size, is_solid=True)
    if height > 0:
        return [style.logo()]
    return []


def large_number(style: Style, text: str, width: int, size: int = USUAL) -> list[Line]:
    """Draw a number or a time, five lines high, or three if `size` is small.

    Return no lines if it cannot be drawn in this width and style.
    """
    if not text or not set(text) <= set(_FONT_CHARACTERS):
        return []
    if size == SMALL and style.ascii:
        return []
    places = [_FONT_CHARACTERS.index(character) for character in text]
    rows = []
    for font_row in _FONT:
        glyphs = font_row.split()
        rows.append(".".join(glyphs[place] for place in places))
    if len(rows[0]) * size > width:
        return []

    if size == SMALL:
        rows = _in_half_blocks(rows)
    else:
        block = "HH" if style.ascii else "██"
        rows = [row.replace(".", "  ").replace("#", block) for row in rows]
    return [[(style.accent, row)] for row in rows]


def _tile_for(mark: str, style: Style, *, is_solid: bool) -> Tile:
    if mark == " ":
        return BLANK
    if mark.isupper():
        block = style.block(mark, GLYPHS)
        if is_solid and block.form == TileForm.PATTERN:
            solid = "##" if style.ascii else "██"
            return block._replace(text=solid)
        return block
    if mark.islower() and style.shows_ghost:
        return style.ghosts[mark.upper()]
    return style.floor_tile


def _in_half_blocks(rows: list[str]) -> list[str]:
    """Put the font's five rows on three lines, under an empty one."""
    rows = ["." * len(rows[0]), *rows]
    pixel_of = {"#": "", ".": None}
    lines = []
    for upper_row, lower_row in zip(rows[::2], rows[1::2], strict=True):
        line = ""
        for upper, lower in zip(upper_row, lower_row, strict=True):
            _, character = half_blocks(pixel_of[upper], pixel_of[lower])
            line += character
        lines.append(line)
    return lines
