"""A grid of styled characters, to be drawn on and then painted."""

import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain

from prompt_toolkit.utils import get_cwidth

from tetris_suite.base.text import printable

Span = tuple[str, str]
"""A style and some text."""
Line = Sequence[Span]
Row = list[Span]
"""One span for each column. A wide character is followed by spans with no text."""
Patch = tuple[int, int, Sequence[Span]]
"""A column, a line, and the part of a row that begins there."""

EMPTY: Span = ("", " ")
JOINED = " class:joined"
"""Ends the style of characters that are drawn as one. Terminals disagree on how wide that is."""
_MAX_JOINED = 16
_wide_classes = {"W", "F"}


def widen_ambiguous_characters() -> None:
    """For a terminal that draws Unicode's "East Asian ambiguous" characters two columns wide."""
    _wide_classes.add("A")
    _columns_of.cache_clear()


def columns(line: Line) -> Row:
    return list(chain.from_iterable(map(_columns_of, line)))


@lru_cache(maxsize=2048)
def _columns_of(span: Span) -> tuple[Span, ...]:
    style, text = span
    groups: list[str] = []
    for character in unicodedata.normalize("NFC", printable(text)):
        if _width(character) and not (groups and groups[-1].endswith("\u200d")):
            groups.append(character)
        elif groups and len(groups[-1]) < _MAX_JOINED:
            groups[-1] += character
    row: Row = []
    for group in groups:
        # It gets the most room that any terminal needs. U+FE0F can widen a narrow symbol.
        width = max(sum(map(_width, group)), 2 * ("\ufe0f" in group))
        own = style + JOINED * (len(group) > 1)
        row += [(own, group), *[(own, "")] * (width - 1)]
    return tuple(row)


def _width(character: str) -> int:
    width = get_cwidth(character)
    return 2 if width and unicodedata.east_asian_width(character) in _wide_classes else width


def width_of(line: Line) -> int:
    return len(columns(line))


def clipped(line: Line, width: int) -> Row:
    row = columns(line)
    _erase_character_across(row, width)
    return row[: max(0, width)]


def _erase_character_across(row: Row, edge: int) -> None:
    """Part of a wide character cannot be shown, so blank any that this edge would cut."""
    if 0 < edge < len(row) and not row[edge][1]:
        start, end = edge, edge
        while not row[start][1]:
            start -= 1
        while end < len(row) and not row[end][1]:
            end += 1
        row[start:end] = [EMPTY] * (end - start)


def centred(line: Line, width: int) -> Line:
    return [("", " " * ((width - width_of(line)) // 2)), *line]


def wrapped(text: str, width: int) -> list[str]:
    lines: list[str] = []
    for word in text.split():
        if lines and width_of([("", f"{lines[-1]} {word}")]) <= width:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines


class Canvas:
    """A row is replaced, never changed, so copies share the rows that they have in common."""

    def __init__(self, rows: list[Row]) -> None:
        self.rows = rows
        self.width = len(rows[0])
        self.height = len(rows)

    @classmethod
    def blank(cls, width: int, height: int) -> "Canvas":
        return cls([[EMPTY] * width] * height)

    def copy(self) -> "Canvas":
        return Canvas(self.rows.copy())

    def write(self, x: int, y: int, line: Line) -> None:
        """Whatever would run off the canvas is cut."""
        self.put(x, y, clipped(line, self.width - x))

    def paste(self, x: int, top: int, rows: Iterable[Row]) -> None:
        for y, row in enumerate(rows, top):
            self.put(x, y, row)

    def patch(self, patches: Iterable[Patch]) -> None:
        for patch in patches:
            self.put(*patch)

    def put(self, x: int, y: int, spans: Sequence[Span]) -> None:
        end = x + len(spans)
        if not (spans and 0 <= y < self.height and x >= 0 and end <= self.width):
            return
        row = self.rows[y] = self.rows[y].copy()
        _erase_character_across(row, x)
        _erase_character_across(row, end)
        row[x:end] = spans
