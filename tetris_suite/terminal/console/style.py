"""Choose the characters and colours that things are drawn with, for one user and one terminal."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from tetris_suite.core.rules.rule_sets import spawn_outline
from tetris_suite.core.rules.shapes import Cell
from tetris_suite.terminal.console.canvas import EMPTY, Line, Row, clipped, text_width
from tetris_suite.terminal.console.preferences import Preferences
from tetris_suite.terminal.console.themes import shade_of, style_of
from tetris_suite.terminal.console.tiles import (
    BLANK,
    SMALL,
    USUAL,
    Tile,
    TileForm,
    rows_in,
    tile_line,
)

PICTURE_WIDTH = 4
"""The picture of a shape is this many cells wide, and two high."""

_SOLID = "██"
_PATTERNS = (_SOLID, "▓▓", "[]", "▒▒", "<>", "##", "()")
_HATCHED = "SJ"
"""A patterned theme hatches one of each mirror pair, as those are the easiest to mistake."""


class Symbols(NamedTuple):
    """All but text and pieces is drawn with these characters. The defaults are for Unicode."""

    # These are tiles, of two characters.
    floor: str = " ·"
    flash: str = "▒▒"
    meter: str = _SOLID
    ghost: str = "░░"
    suggestion: str = "╬╬"

    top_corners: tuple[str, str] = ("╭", "╮")
    bottom_corners: tuple[str, str] = ("╰", "╯")
    across: str = "─"
    side: str = "│"
    side_end: str = "╷"
    bar_full: str = "█"
    bar_empty: str = "░"
    separator: str = " · "
    ellipsis: str = "…"
    points_right: str = "▶"
    points_left: str = "◀"
    arrows: Mapping[str, str] = {"left": "←", "right": "→", "up": "↑", "down": "↓"}


_UNICODE = Symbols()
_ASCII = Symbols(
    floor=" .",
    flash="==",
    meter="!!",
    ghost="::",
    suggestion="??",
    top_corners=(".", "."),  # Not +, as that is the I's glyph.
    bottom_corners=("'", "'"),
    across="-",
    side="|",
    side_end=".",
    bar_full="=",
    bar_empty=".",
    separator=" - ",
    ellipsis="~",
    points_right=">",
    points_left="<",
    arrows={"left": "<-", "right": "->", "up": "^", "down": "v"},
)


class Style:
    """A style has the tiles, symbols and colours. `utf8`: the terminal can show more than ASCII."""

    def __init__(self, preferences: Preferences, utf8: bool, colour_bits: int = 24) -> None:
        theme = preferences.palette
        self.utf8 = utf8
        self.ascii = preferences.ascii or not utf8
        """Whether our own drawing is in ASCII. Other people's text is, only without `utf8`."""
        self.shows_ghost = preferences.shadow
        self.frame = theme.frame
        self.accent = f"bold {theme.accent}"
        self.alert = f"bold {theme.alert}"
        self.colours = {
            shape: style_of(colour, colour_bits) for shape, colour in theme.shapes.items()
        }
        self._accent_colour = style_of(theme.accent, colour_bits)
        self._alert_colour = style_of(theme.alert, colour_bits)
        self._garbage_colour = style_of(theme.frame, colour_bits)
        self._grid_colour = theme.grid if preferences.grid else None

        patterns = _patterns_for(self.colours, is_patterned=theme.patterned)
        self._is_solid = all(self.colours.values()) and set(patterns.values()) == {_SOLID}
        self._blocks = {
            shape: self._tile(self.colours[shape], pattern, TileForm.BLOCK)
            for shape, pattern in patterns.items()
        }
        self._choose_symbols()

    def use_ascii(self) -> None:
        """Draw in ASCII from now on."""
        self.ascii = True
        self._choose_symbols()

    def _choose_symbols(self) -> None:
        symbols = _ASCII if self.ascii else _UNICODE
        self.symbols = symbols
        self.floor_tile = BLANK
        if self._grid_colour is not None:
            self.floor_tile = Tile(self._grid_colour, symbols.floor, TileForm.DOT)
        self.flash = Tile("bold", symbols.flash)
        garbage = "▓▓" if self._garbage_colour and not self.ascii else "XX"
        self.garbage = self._tile(self._garbage_colour, garbage, TileForm.BLOCK)
        self.meter = self._tile(self._alert_colour, symbols.meter, TileForm.BLOCK)
        self.suggestion = self._tile(self._accent_colour, symbols.suggestion, TileForm.CHEQUERED)
        self.ghosts = {
            shape: self._tile(colour, symbols.ghost, TileForm.OUTLINE)
            for shape, colour in self.colours.items()
        }

    # Cells.

    @property
    def _has_pixels(self) -> bool:
        """Say whether colour alone tells the shapes apart, so that half blocks can draw them."""
        return self._is_solid and not self.ascii

    def _tile(self, colour: str, text: str, form: TileForm) -> Tile:
        if colour and self._has_pixels:
            return Tile(colour, text, form, shade_of(colour))
        return Tile(colour, text)

    def sizes(self, largest: int) -> list[int]:
        """Return the cell sizes that this style can draw, from `largest` down to the usual one."""
        sizes = range(max(largest, USUAL), SMALL, -1)
        if self._has_pixels:
            return list(sizes)
        return [size for size in sizes if size % 2 == 0]  # A pattern needs whole lines.

    def size_within(self, largest: int) -> int:
        """Return the first of `sizes`."""
        return self.sizes(largest)[0]

    def block(self, shape: str, glyphs: Mapping[str, str]) -> Tile:
        """Return the tile for a shape's cells. ASCII uses the engine's own `glyphs`."""
        if self.ascii:
            return Tile(self.colours[shape], glyphs[shape] * 2)
        return self._blocks[shape]

    def picture(
        self, shape: str, glyphs: Mapping[str, str], rules: str | None, size: int
    ) -> list[Row]:
        """Draw a shape as it spawns. That takes `size` lines, but two for small ASCII."""
        cells = spawn_outline(shape, rules)
        if shape == "I":  # The only shape that is one row high goes in the upper row.
            cells = frozenset((x, y + 1) for x, y in cells)
        block = self.block(shape, glyphs)
        if size == SMALL and self.ascii:
            return _in_glyphs(cells, block.colour, glyphs[shape])

        margin: Row = []
        if size > SMALL:
            spare_cells = PICTURE_WIDTH - 1 - max(x for x, _ in cells)
            margin = [EMPTY] * (spare_cells * size // 2)
        rows = []
        for line in reversed(range(size)):
            upper, lower = (_picture_row(cells, y, block) for y in rows_in(line, size))
            row = margin + tile_line(upper, lower, line, size, self.ascii)
            rows.append(row[: PICTURE_WIDTH * size])
        return rows

    # Frames and ornaments.

    def boxed(self, title: Line, lines: Sequence[Line], width: int, style: str = "") -> list[Row]:
        """Draw a frame round lines. `width` is that of the inside, and `style` the frame's."""
        style = style or self.frame
        across = (style, self.symbols.across)
        side = (style, self.symbols.side)
        top_left, top_right = self.symbols.top_corners
        bottom_left, bottom_right = self.symbols.bottom_corners

        top_edge = clipped([across, EMPTY, *title, EMPTY], width) if title else []
        top_edge += [across] * (width - len(top_edge))
        rows = [[(style, top_left), *top_edge, (style, top_right)]]
        for line in lines:
            inside = clipped(line, width)
            inside += [EMPTY] * (width - len(inside))
            rows.append([side, *inside, side])
        bottom_edge = [across] * width
        rows.append([(style, bottom_left), *bottom_edge, (style, bottom_right)])
        return rows

    def open_top(self, width: int, style: str = "") -> Row:
        """Draw the row that takes the place of a box's top edge, if it has none."""
        end = (style or self.frame, self.symbols.side_end)
        gap = [EMPTY] * width
        return [end, *gap, end]

    def bar(self, share: float, width: int, is_short: bool) -> Line:
        """Draw a bar that is filled to this share. One that `is_short` has the alert's colour."""
        filled = math.ceil(share * width)
        colour = self.alert if is_short else self.accent
        return [
            (colour, self.symbols.bar_full * filled),
            (self.frame, self.symbols.bar_empty * (width - filled)),
        ]

    def logo(self) -> Line:
        """Write the game's name, in the colours of six shapes."""
        letters = zip("TETRIS", "ILSTOJ", strict=True)
        return [(f"bold {self.colours[shape]}", letter) for letter, shape in letters]

    # Text.

    @property
    def dot(self) -> str:
        """Return the separator between the items on one line."""
        return self.symbols.separator

    def key(self, key: str) -> str:
        """Spell a key for a hint, or several that belong together, with blanks between them."""
        names = key.replace("escape", "esc").split(" ")
        return " ".join(self.symbols.arrows.get(name, name.capitalize()) for name in names)

    def text(self, text: str) -> str:
        """Return other people's text, as far as this terminal can show it."""
        if self.utf8:
            return text
        return text.encode("ascii", "replace").decode()

    def fitted(self, text: str, width: int) -> str:
        """Return `text`, cut to this width. A number at its end is kept, as in `Sam (2)`."""
        text = self.text(text)
        if text_width(text) <= width:
            return text
        ending = re.search(r" \d$|\(\d+\)$", text)
        number = ending[0] if ending and len(ending[0]) < width else ""
        start = clipped([("", text)], width - 1 - len(number))
        return "".join(part for _, part in start) + self.symbols.ellipsis + number


def _patterns_for(colours: Mapping[str, str], *, is_patterned: bool) -> dict[str, str]:
    """Give each shape a pattern, so that no two look the same on this terminal."""
    patterns: dict[str, str] = {}
    for shape, colour in colours.items():
        taken = {pattern for other, pattern in patterns.items() if colours[other] == colour}
        free = [pattern for pattern in _PATTERNS if pattern not in taken]
        if is_patterned and shape in _HATCHED:
            free.sort(key=lambda pattern: pattern == _SOLID)  # Solid becomes the last choice.
        patterns[shape] = free[0]
    return patterns


def _picture_row(cells: frozenset[Cell], y: int, block: Tile) -> tuple[Tile, ...]:
    return tuple(block if (x, y) in cells else BLANK for x in range(PICTURE_WIDTH))


def _in_glyphs(cells: frozenset[Cell], colour: str, glyph: str) -> list[Row]:
    """Draw a picture with one character for each cell."""
    upper = [EMPTY] * PICTURE_WIDTH
    lower = [EMPTY] * PICTURE_WIDTH
    for x, y in cells:
        row = upper if y else lower
        row[x] = (colour, glyph)
    return [upper, lower]
