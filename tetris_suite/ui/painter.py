"""Brings the terminal in line with a canvas, writing only what differs from the last one."""

from functools import cache
from itertools import groupby
from operator import itemgetter, ne

from prompt_toolkit.output import ColorDepth, Output
from prompt_toolkit.styles import Attrs, Style

from tetris_suite.ui.canvas import EMPTY, JOINED, Canvas, Row

_STYLE, _TEXT = itemgetter(0), itemgetter(1)


class Painter:
    """prompt_toolkit's renderer visits every cell for every frame. This compares whole rows."""

    def __init__(self, output: Output, depth: ColorDepth) -> None:
        self._output = output
        self._depth = depth
        self._shown: Canvas | None = None
        self._style: str | None = None

    def forget(self) -> None:
        """The terminal no longer shows the last canvas."""
        self._shown = self._style = None

    def paint(self, canvas: Canvas) -> None:
        if self._shown is None:
            self._use("")
            self._output.erase_screen()
            self._shown = Canvas.blank(canvas.width, canvas.height)
        for y, (old, new) in enumerate(zip(self._shown.rows, canvas.rows, strict=True)):
            if old is not new and old != new:
                self._paint_row(y, old, new)
        self._shown = canvas
        self._output.flush()

    def _paint_row(self, y: int, old: Row, new: Row) -> None:
        differs = list(map(ne, old, new))
        start, end = differs.index(True), len(new) - differs[::-1].index(True)
        # Erased cells, unlike blanks, are left out when a command is copied from the screen.
        erase = new[end - 1] == EMPTY and new[end:].count(EMPTY) == len(new) - end
        while erase and end > start and new[end - 1] == EMPTY:
            end -= 1
        self._output.cursor_goto(y + 1, start + 1)
        while end < len(new) and not new[end][1]:
            end += 1
        x = start
        for style, spans in groupby(new[start:end], _STYLE):
            self._use(style)
            texts = list(map(_TEXT, spans))
            if style.endswith(JOINED):
                self._paint_joined(x, y, texts)
            else:
                self._output.write("".join(texts))
            x += len(texts)
        if erase:
            self._use("")
            self._output.erase_end_of_line()

    def _paint_joined(self, x: int, y: int, texts: list[str]) -> None:
        """However wide the terminal draws these, what follows them is in its place."""
        self._output.write(" " * len(texts))
        for column, text in enumerate([*texts, None], x + 1):
            if text != "":
                self._output.cursor_goto(y + 1, column)
                self._output.write(text or "")

    def _use(self, style: str) -> None:
        if style != self._style:
            self._style = style
            self._output.set_attributes(_attributes(style), self._depth)


@cache
def _attributes(style: str) -> Attrs:
    return Style([]).get_attrs_for_style_str(style)
