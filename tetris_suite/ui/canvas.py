"""A grid of styled characters, to be drawn on and then painted."""

import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain

from prompt_toolkit.utils import get_cwidth

from tetris_suite.base.text import printable

Span = tuple[str, str]
"""A style and some text."""
Line = Sequence[Span]
Row = list[Span]
"""One span for each column. A wide character is followed by one with no text."""

EMPTY: Span = ("", " ")


def columns(line: Line) -> Row:
    return list(chain.from_iterable(map(_columns_of, line)))


@lru_cache(maxsize=2048)
def _columns_of(span: Span) -> tuple[Span, ...]:
    style, text = span
    # Terminals disagree on what has no width, so that is left out.
    return tuple(
        column
        for character in unicodedata.normalize("NFC", printable(text))
        for column in [(style, character), (style, "")][: get_cwidth(character)]
    )


def width_of(line: Line) -> int:
    return len(columns(line))


def clipped(line: Line, width: int) -> Row:
    row = columns(line)
    if len(row) > width > 0 and not row[width][1]:
        row[width - 1] = EMPTY
    return row[: max(0, width)]


def centred(line: Line, width: int) -> Line:
    return [("", " " * ((width - width_of(line)) // 2)), *line]


def wrapped(text: str, width: int) -> list[str]:
    lines: list[str] = []
    for word in text.split():
        if lines and get_cwidth(f"{lines[-1]} {word}") <= width:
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

    def put(self, x: int, y: int, spans: Row) -> None:
        end = x + len(spans)
        if not (spans and 0 <= y < self.height and x >= 0 and end <= self.width):
            return
        row = self.rows[y] = self.rows[y].copy()
        # Half of a wide character cannot stay.
        if not row[x][1]:
            row[x - 1] = EMPTY
        if end < self.width and not row[end][1]:
            row[end] = EMPTY
        row[x:end] = spans
