"""A grid of styled characters, to be drawn on and then painted."""

import unicodedata
from collections.abc import Sequence

from prompt_toolkit.utils import get_cwidth

from tetris_suite.protocol.text import printable

Span = tuple[str, str]
"""A style and some text."""
Line = Sequence[Span]
Row = list[Span]
"""One span for each column. A wide character is followed by one with no text."""

EMPTY: Span = ("", " ")


def columns(line: Line) -> Row:
    row: Row = []
    for style, text in line:
        for character in unicodedata.normalize("NFC", printable(text)):
            # Terminals disagree on what has no width, so that is left out.
            width = get_cwidth(character)
            row += [(style, character), (style, "")][:width]
    return row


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
    def __init__(self, rows: list[Row]) -> None:
        self.rows = rows
        self.width = len(rows[0])
        self.height = len(rows)

    @classmethod
    def blank(cls, width: int, height: int) -> "Canvas":
        return cls([[EMPTY] * width for _ in range(height)])

    def copy(self) -> "Canvas":
        return Canvas([row.copy() for row in self.rows])

    def write(self, x: int, y: int, line: Line, width: int | None = None) -> None:
        """Whatever would run past `width`, or off the canvas, is cut."""
        room = self.width - x
        self.put(x, y, clipped(line, room if width is None else min(width, room)))

    def put(self, x: int, y: int, spans: Row) -> None:
        end = x + len(spans)
        if not (spans and 0 <= y < self.height and x >= 0 and end <= self.width):
            return
        row = self.rows[y]
        # Half of a wide character cannot stay.
        if not row[x][1]:
            row[x - 1] = EMPTY
        if end < self.width and not row[end][1]:
            row[end] = EMPTY
        row[x:end] = spans
