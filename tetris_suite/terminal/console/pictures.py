"""Fixed pictures made of cells, such as the logo."""

from collections.abc import Sequence

from tetris_suite.core.protocol.messages import GLYPHS
from tetris_suite.terminal.console.canvas import Line
from tetris_suite.terminal.console.style import Style
from tetris_suite.terminal.console.tiles import (
    BLANK,
    SMALL,
    Form,
    Tile,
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


def picture(style: Style, marks: Sequence[str], size: int, is_solid: bool = False) -> list[Line]:
    """A shape's letter is a block, in lower case its ghost, and a dot an empty cell of a grid."""

    def tile(mark: str) -> Tile:
        if mark.isupper():
            block, solid = style.block(mark, GLYPHS), "##" if style.ascii else "██"
            return block._replace(text=solid) if is_solid and block.form == Form.PATTERN else block
        if mark.islower() and style.shows_ghost:
            return style.ghosts[mark.upper()]
        return BLANK if mark == " " else style.floor_tile

    rows = [tuple(map(tile, row)) for row in (*reversed(marks), " " * len(marks[0]))]
    halves = {line: rows_in(line, size) for line in reversed(range(lines_for(len(marks), size)))}
    return [
        tile_line(rows[upper], rows[lower], line, size, style.ascii)
        for line, (upper, lower) in halves.items()
    ]


def logo(style: Style, width: int, height: int) -> list[Line]:
    """As large as fits: blocks, half blocks, plain letters, or nothing."""
    for size in (*style.sizes(_LARGEST_LOGO), *[SMALL] * (not style.ascii)):
        if len(_LOGO[0]) * size <= width and lines_for(len(_LOGO), size) <= height:
            return picture(style, _LOGO, size, is_solid=True)
    return [style.logo()] * (height > 0)
