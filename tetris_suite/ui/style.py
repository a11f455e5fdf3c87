"""The characters and styles that things are drawn with."""

import math
import re
from collections.abc import Mapping, Sequence
from itertools import chain

from tetris_suite.protocol.messages import Cell
from tetris_suite.rules.rule_sets import QUIZ_ROTATION
from tetris_suite.rules.shapes import ROTATIONS, outline
from tetris_suite.ui.canvas import EMPTY, Line, Row, Span, clipped, width_of
from tetris_suite.ui.preferences import Preferences
from tetris_suite.ui.themes import style_of

_PATTERNS = ("██", "▓▓", "[]", "▒▒", "<>", "##", "()")
# One of each mirror pair, as those are the easiest to mistake.
_HATCHED = "SJ"
_ARROWS = {"left": ("←", "<-"), "right": ("→", "->"), "up": ("↑", "^"), "down": ("↓", "v")}
_HALVES = {(0, 0): " ", (1, 0): "▀", (0, 1): "▄", (1, 1): "█"}
_ASCII_HALVES = {(0, 0): " ", (1, 0): "'", (0, 1): ".", (1, 1): ":"}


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
        self.alert_colour = style_of(theme.alert, colour_bits)
        self.garbage_colour = style_of(theme.frame, colour_bits)
        self._grid = theme.grid if preferences.grid else None
        self._patterns: dict[str, str] = {}
        # Shapes that would have the same colour on this terminal get different patterns.
        for shape, colour in self.colours.items():
            taken = {p for other, p in self._patterns.items() if self.colours[other] == colour}
            choices = _PATTERNS[theme.patterned and shape in _HATCHED :] + _PATTERNS
            self._patterns[shape] = next(pattern for pattern in choices if pattern not in taken)

    @property
    def dot(self) -> str:
        return " - " if self.ascii else " · "

    @property
    def floor_tile(self) -> Row:
        return [EMPTY, EMPTY if self._grid is None else (self._grid, "." if self.ascii else "·")]

    @property
    def flash(self) -> Row:
        return [("bold", "=" if self.ascii else "▒")] * 2

    @property
    def garbage(self) -> Row:
        return [(self.frame, "▓" if self.garbage_colour and not self.ascii else "X")] * 2

    @property
    def meter(self) -> Span:
        return self.alert, "!" if self.ascii else "█"

    def bar(self, share: float, width: int, is_short: bool) -> Line:
        full, empty = "=." if self.ascii else "█░"
        filled = math.ceil(share * width)
        colour = self.alert if is_short else self.accent
        return [(colour, full * filled), (self.frame, empty * (width - filled))]

    def half_blocks(self, upper: str | None, lower: str | None) -> Span:
        """Two cells in one character, from their colours. None is an empty cell."""
        halves = upper is not None, lower is not None
        if self.ascii:
            return upper or lower or "", _ASCII_HALVES[halves]
        if upper and lower and upper != lower:
            return f"{upper} bg:{lower}", "▀"
        return upper or lower or "", _HALVES[halves]

    @property
    def _border(self) -> tuple[str, ...]:
        # No + at the corners: that is the I's glyph.
        return tuple(".-.|''" if self.ascii else "╭─╮│╰╯")

    def block(self, shape: str, glyphs: Mapping[str, str]) -> Row:
        text = glyphs[shape] * 2 if self.ascii else self._patterns[shape]
        return [(self.colours[shape], character) for character in text]

    def ghost(self, shape: str) -> Row:
        return [(self.colours[shape], ":" if self.ascii else "░")] * 2

    def picture(self, shape: str, glyphs: Mapping[str, str], rules: str | None) -> list[Line]:
        """Two lines of eight columns: the shape as it spawns."""
        cells, block = _spawn_cells(shape, rules), self.block(shape, glyphs)
        margin = [EMPTY] * (3 - max(x for x, _ in cells))
        rows = ([block if (x, y) in cells else [EMPTY] * 2 for x in range(4)] for y in (1, 0))
        return [[*margin, *chain(*row)][:8] for row in rows]

    def miniature(self, shape: str, glyphs: Mapping[str, str], rules: str | None) -> list[Line]:
        """Four columns: one line of half blocks, or two of glyphs."""
        cells = _spawn_cells(shape, rules)
        if self.ascii:
            texts = [
                "".join(f" {glyphs[shape]}"[(x, y) in cells] for x in range(4)) for y in (1, 0)
            ]
        else:
            texts = ["".join(_HALVES[(x, 1) in cells, (x, 0) in cells] for x in range(4))]
        return [[(self.colours[shape], text)] for text in texts]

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

    def logo(self) -> Line:
        return [(f"bold {self.colours[s]}", c) for c, s in zip("TETRIS", "ILSTOJ", strict=True)]

    def key(self, key: str) -> str:
        """One key, or several that belong together, with blanks between them."""
        names = key.split(" ")
        return " ".join(_ARROWS[n][self.ascii] if n in _ARROWS else n.capitalize() for n in names)

    def text(self, text: str) -> str:
        """Other people's text, as far as this terminal can show it."""
        return text if self.utf8 else text.encode("ascii", "replace").decode()

    def fitted(self, text: str, width: int) -> str:
        """The same, cut to this width. A board's number at its end is kept."""
        text = self.text(text)
        if width_of([("", text)]) <= width:
            return text
        number = match[0] if (match := re.search(r" \d$", text)) else ""
        start = clipped([("", text)], width - 1 - len(number))
        return "".join(part for _, part in start) + ("~" if self.ascii else "…") + number


def _spawn_cells(shape: str, rules: str | None) -> frozenset[Cell]:
    cells = outline(ROTATIONS[shape][0 if rules == "modern" else QUIZ_ROTATION[shape]])
    return frozenset((x, y + (shape == "I")) for x, y in cells)
