"""Brings the terminal in line with a canvas, writing only what differs from the last one."""

import io
import time
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import groupby
from operator import itemgetter, ne

from prompt_toolkit.data_structures import Size
from prompt_toolkit.output import ColorDepth, Output
from prompt_toolkit.output.vt100 import Vt100_Output
from prompt_toolkit.styles import Style

from tetris_suite.terminal.console.canvas import EMPTY, JOINED, Canvas, Patch, Row, Span

_STYLE = itemgetter(0)
_ERASE_SCREEN, _ERASE_REST = "\x1b[2J", "\x1b[K"
_READING_TIME = 0.0002
"""The kernel often wakes the terminal on our own core, where it would wait for us to finish."""


class Painter:
    """prompt_toolkit's renderer visits every cell for every frame. This compares whole rows."""

    def __init__(self, output: Output, depth: ColorDepth) -> None:
        self._output = output
        self._depth = depth
        self._shown: Canvas | None = None

    def forget(self) -> None:
        """The terminal no longer shows the last canvas."""
        self._shown = None

    def paint(self, canvas: Canvas) -> None:
        if self._shown is None:
            self._output.write_raw(_code_of("", self._depth) + _ERASE_SCREEN)
            self._shown = Canvas.blank(canvas.width, canvas.height)
        for y, (old, new) in enumerate(zip(self._shown.rows, canvas.rows, strict=True)):
            if old is not new and old != new:
                self._paint_row(y, old, new)
        self._shown = canvas
        self._output.flush()

    def patch(self, patches: Sequence[Patch]) -> None:
        """Written without comparing, as that takes longer. They must lie within the last canvas."""
        if self._shown and patches:
            for x, y, spans in patches:
                self._write(x, y, spans, is_last=False)
            self._output.flush()
            time.sleep(_READING_TIME)
            self._shown = self._shown.copy()
            self._shown.patch(patches)

    def _paint_row(self, y: int, old: Row, new: Row) -> None:
        differs = bytes(map(ne, old, new))
        start, end = differs.find(True), differs.rfind(True) + 1
        while end < len(new) and not new[end][1]:
            end += 1
        self._write(start, y, new[start:end], new[end - 1 :].count(EMPTY) > len(new) - end)

    def _write(self, x: int, y: int, spans: Sequence[Span], is_last: bool) -> None:
        for offset, text in _texts_of(tuple(spans), is_last, self._depth):
            self._output.write_raw(f"\x1b[{y + 1};{x + offset + 1}H{text}")


@lru_cache(maxsize=1024)
def _texts_of(spans: tuple[Span, ...], is_last: bool, depth: ColorDepth) -> list[tuple[int, str]]:
    """What to write, and where. `is_last`: these end in a blank, and only blanks follow."""
    # Erased cells, unlike blanks, are left out when a command is copied from the screen.
    while is_last and spans and spans[-1] == EMPTY:
        spans = spans[:-1]
    x, runs = 0, [(0, list[str]())]
    for style, group in groupby(spans, _STYLE):
        texts = [text.replace("\x1b", "?") for _, text in group]
        runs[-1][1].append(_code_of(style, depth))
        if style.endswith(JOINED):
            # However wide the terminal draws these, what follows them is in its place.
            runs[-1][1].append(" " * len(texts))
            runs += ((at, [text]) for at, text in enumerate(texts, x) if text)
            runs.append((x + len(texts), []))
        else:
            runs[-1][1].extend(texts)
        x += len(texts)
    runs[-1][1].append((_code_of("", depth) + _ERASE_REST) * is_last)
    return [(at, "".join(texts)) for at, texts in runs]


@cache
def _code_of(style: str, depth: ColorDepth) -> str:
    output = Vt100_Output(code := io.StringIO(), lambda: Size(1, 1))
    output.set_attributes(Style([]).get_attrs_for_style_str(style), depth)
    output.flush()
    return code.getvalue()
