"""The characters and styles that things are drawn with."""

import math
import re
from collections.abc import Mapping, Sequence

from tetris_suite.core.rules.rule_sets import spawn_outline
from tetris_suite.terminal.console.canvas import EMPTY, Line, Row, Span, clipped, width_of
from tetris_suite.terminal.console.preferences import Preferences
from tetris_suite.terminal.console.themes import shade_of, style_of
from tetris_suite.terminal.console.tiles import BLANK, SMALL, USUAL, Form, Tile, rows_in, tile_line

_PATTERNS = ("██", "▓▓", "[]", "▒▒", "<>", "##", "()")
# One of each mirror pair, as those are the easiest to mistake.
_HATCHED = "SJ"
_ARROWS = {"left": ("←", "<-"), "right": ("→", "->"), "up": ("↑", "^"), "down": ("↓", "v")}


class Style:
    """`utf8` is whether the terminal can show anything but ASCII."""

    def __init__(self, preferences: Preferences, utf8: bool, colour_bits: int = 24) -> None:
        theme = preferences.palette
        self.ascii = preferences.ascii or not utf8
        self.utf8 = utf8
        self.shows_ghost = preferences.shadow
        self.frame = theme.frame
        self.accent = f"bold {theme.accent}"
        self.alert = f"bold {theme.alert}"
        self.colours = {shape: style_of(c, colour_bits) for shape, c in theme.shapes.items()}
        self._alert_colour = style_of(theme.alert, colour_bits)
        self._garbage_colour = style_of(theme.frame, colour_bits)
        self._grid = theme.grid if preferences.grid else None
        patterns: dict[str, str] = {}
        # Shapes that would have the same colour on this terminal get different patterns.
        for shape, colour in self.colours.items():
            taken = {p for other, p in patterns.items() if self.colours[other] == colour}
            choices = _PATTERNS[theme.patterned and shape in _HATCHED :] + _PATTERNS
            patterns[shape] = next(pattern for pattern in choices if pattern not in taken)
        self._is_solid = all(self.colours.values()) and {*patterns.values()} == {"██"}
        self._blocks = {
            shape: self._tile(self.colours[shape], pattern, Form.BLOCK)
            for shape, pattern in patterns.items()
        }
        self._make_tiles()

    def use_ascii(self) -> None:
        self.ascii = True
        self._make_tiles()

    def _make_tiles(self) -> None:
        dot, flash, meter, ghost = (
            (" .", "==", "!!", "::") if self.ascii else (" ·", "▒▒", "██", "░░")
        )
        garbage = "▓▓" if self._garbage_colour and not self.ascii else "XX"
        self.floor_tile = BLANK if self._grid is None else Tile(self._grid, dot, Form.DOT)
        self.flash = Tile("bold", flash)
        self.garbage = self._tile(self._garbage_colour, garbage, Form.BLOCK)
        self.meter = self._tile(self._alert_colour, meter, Form.BLOCK)
        self.ghosts = {s: self._tile(c, ghost, Form.OUTLINE) for s, c in self.colours.items()}

    def sizes(self, largest: int) -> list[int]:
        """The cell sizes that it can draw, down to the usual one. A pattern needs whole lines."""
        sizes = range(max(largest, USUAL), SMALL, -1)
        return [size for size in sizes if size % 2 == 0 or self._has_pixels]

    @property
    def _has_pixels(self) -> bool:
        return self._is_solid and not self.ascii

    @property
    def dot(self) -> str:
        return " - " if self.ascii else " · "

    def bar(self, share: float, width: int, is_short: bool) -> Line:
        full, empty = "=." if self.ascii else "█░"
        filled = math.ceil(share * width)
        colour = self.alert if is_short else self.accent
        return [(colour, full * filled), (self.frame, empty * (width - filled))]

    @property
    def _border(self) -> tuple[str, ...]:
        # No + at the corners: that is the I's glyph.
        return tuple(".-.|''" if self.ascii else "╭─╮│╰╯")

    def block(self, shape: str, glyphs: Mapping[str, str]) -> Tile:
        if self.ascii:
            return Tile(self.colours[shape], glyphs[shape] * 2)
        return self._blocks[shape]

    def _tile(self, colour: str, text: str, form: Form) -> Tile:
        if not (colour and self._has_pixels):
            return Tile(colour, text)
        return Tile(colour, text, form, shade_of(colour))

    def picture(
        self, shape: str, glyphs: Mapping[str, str], rules: str | None, size: int
    ) -> list[Row]:
        """The shape as it spawns, four cells wide and two high. Small ASCII takes two lines."""
        cells = {(x, y + (shape == "I")) for x, y in spawn_outline(shape, rules)}
        block = self.block(shape, glyphs)
        if size == SMALL and self.ascii:
            glyph = block.colour, glyphs[shape]
            return [[glyph if (x, y) in cells else EMPTY for x in range(4)] for y in (1, 0)]
        margin = [EMPTY] * ((3 - max(x for x, _ in cells)) * size // 2 * (size > SMALL))
        lines = []
        for line in reversed(range(size)):
            upper, lower = (
                tuple(block if (x, y) in cells else BLANK for x in range(4))
                for y in rows_in(line, size)
            )
            row = tile_line(upper, lower, line, size, self.ascii)
            lines.append([*margin, *row][: 4 * size])
        return lines

    def boxed(self, title: Line, lines: Sequence[Line], width: int, style: str = "") -> list[Row]:
        """`width` is that of the inside."""
        left, across, right, side, low_left, low_right = self._border
        style = style or self.frame
        heading = clipped([(style, across), EMPTY, *title, EMPTY] if title else [], width)
        edge: Span = (style, side)
        return [
            [(style, left), *heading, *[(style, across)] * (width - len(heading)), (style, right)],
            *([edge, *(clipped(line, width) + [EMPTY] * width)[:width], edge] for line in lines),
            [(style, low_left), *[(style, across)] * width, (style, low_right)],
        ]

    def open_top(self, width: int, style: str = "") -> Row:
        """In place of a box's top edge."""
        end = style or self.frame, "." if self.ascii else "╷"
        return [end, *[EMPTY] * width, end]

    def logo(self) -> Line:
        return [(f"bold {self.colours[s]}", c) for c, s in zip("TETRIS", "ILSTOJ", strict=True)]

    def key(self, key: str) -> str:
        """One key, or several that belong together, with blanks between them."""
        names = key.replace("escape", "esc").split(" ")
        return " ".join(_ARROWS[n][self.ascii] if n in _ARROWS else n.capitalize() for n in names)

    def text(self, text: str) -> str:
        """Other people's text, as far as this terminal can show it."""
        return text if self.utf8 else text.encode("ascii", "replace").decode()

    def fitted(self, text: str, width: int) -> str:
        """The same, cut to this width. A number at its end is kept, as in `Sam (2)`."""
        text = self.text(text)
        if width_of([("", text)]) <= width:
            return text
        match = re.search(r" \d$|\(\d+\)$", text)
        number = match[0] if match and len(match[0]) < width else ""
        start = clipped([("", text)], width - 1 - len(number))
        return "".join(part for _, part in start) + ("~" if self.ascii else "…") + number
