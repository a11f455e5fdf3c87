"""A canvas is a grid of styled characters, to be drawn on and then painted.

Text is written as a line: a few spans, each with a style in prompt_toolkit's notation and some
text. A canvas holds rows instead, which have exactly one span for each column of the screen. The
two differ because a character may be two columns wide, or none, and names come from other people.
"""

import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from prompt_toolkit.utils import get_cwidth

from tetris_suite.base.text import printable

Span = tuple[str, str]
"""A style and some text."""
Line = Sequence[Span]
Row = list[Span]
"""One span for each column. A wide character is followed by spans with no text."""
Patch = tuple[int, int, Sequence[Span]]
"""The `x` and `y` at which a part of a row begins, and its spans."""

EMPTY: Span = ("", " ")
JOINED = " class:joined"
"""This ends the style of characters that are drawn as one. Terminals disagree on their width."""

_MAX_JOINED = 16
_ZERO_WIDTH_JOINER = "\u200d"
_EMOJI_PRESENTATION = "\ufe0f"
_wide_classes = {"W", "F"}
"""Characters with these values of Unicode's East Asian Width take two columns."""


class UnbrokenText(NamedTuple):
    """This text starts at the left of row `y`, and the terminal itself must wrap it."""

    y: int
    look: str
    text: str


class Canvas:
    """A row is replaced, never changed, so copies share the rows that they have in common."""

    def __init__(self, rows: list[Row], unbroken: tuple[UnbrokenText, ...] = ()) -> None:
        self.rows = rows
        self.unbroken = unbroken
        self.width = len(rows[0])
        self.height = len(rows)

    @classmethod
    def blank(cls, width: int, height: int) -> "Canvas":
        """Make an empty canvas."""
        return cls([[EMPTY] * width] * height)

    def copy(self) -> "Canvas":
        """Return a canvas that can be drawn on without changing this one."""
        return Canvas(self.rows.copy(), self.unbroken)

    def write(self, x: int, y: int, line: Line) -> None:
        """Write a line. Whatever would run off the canvas is cut."""
        self.put(x, y, clipped(line, self.width - x))

    def write_unbroken(self, y: int, look: str, text: str) -> None:
        """Write ASCII text over as many whole rows as it needs, from row `y` down.

        A terminal then copies it, or follows it as a link, in one piece. Nothing may be drawn over
        it afterwards. Whatever would run off the canvas is cut.
        """
        if not 0 <= y < self.height:
            return
        text = printable(text)[: (self.height - y) * self.width]
        for row, start in enumerate(range(0, len(text), self.width), y):
            self.write(0, row, [(look, text[start : start + self.width])])
        self.unbroken += (UnbrokenText(y, look, text),)

    def paste(self, x: int, top: int, rows: Iterable[Row]) -> None:
        """Put rows one under another."""
        for y, row in enumerate(rows, top):
            self.put(x, y, row)

    def patch(self, patches: Iterable[Patch]) -> None:
        """Put each patch in its place."""
        for x, y, spans in patches:
            self.put(x, y, spans)

    def put(self, x: int, y: int, spans: Sequence[Span]) -> None:
        """Put one span in each column from `x` on. If they do not all fit, none is put."""
        end = x + len(spans)
        if not spans or not 0 <= y < self.height or x < 0 or end > self.width:
            return
        row = self.rows[y].copy()
        _erase_character_across(row, x)
        _erase_character_across(row, end)
        row[x:end] = spans
        self.rows[y] = row


def blanks(count: int) -> Span:
    """Return a span of this many blanks."""
    return ("", " " * count)


def columns(line: Line) -> Row:
    """Spread a line out, with one span for each column."""
    row: Row = []
    for span in line:
        row += _columns_of(span)
    return row


def width_of(line: Line) -> int:
    """Return how many columns a line takes."""
    return len(columns(line))


def text_width(text: str) -> int:
    """Return how many columns a text takes."""
    return len(_columns_of(("", text)))


def clipped(line: Line, width: int) -> Row:
    """Return the line as a row of at most this width."""
    row = columns(line)
    _erase_character_across(row, width)
    return row[: max(0, width)]


def centred(line: Line, width: int) -> Line:
    """Indent a line so that it is in the middle of this width."""
    return [blanks((width - width_of(line)) // 2), *line]


def centred_block(lines: Sequence[Line], width: int) -> list[Line]:
    """Indent lines alike, so that the widest is in the middle of this width."""
    widest = max(map(width_of, lines), default=0)
    margin = blanks((width - widest) // 2)
    return [[margin, *line] for line in lines]


def wrapped(text: str, width: int, *, room: int | None = None) -> list[str]:
    """Break a text into lines of this width.

    A longer word gets a line to itself, and is broken only if it is longer than `room` too.
    """
    lines: list[str] = []
    for word in text.split():
        if lines and text_width(f"{lines[-1]} {word}") <= width:
            lines[-1] += f" {word}"
        else:
            lines += _broken(word, room or width)
    return lines


def _broken(word: str, width: int) -> list[str]:
    """Break a word into parts of this width, each with at least one character."""
    parts = [""]
    for cluster in _clusters(word):
        if parts[-1] and text_width(parts[-1] + cluster) > width:
            parts.append("")
        parts[-1] += cluster
    return parts


def widen_ambiguous_characters() -> None:
    """Count Unicode's "East Asian ambiguous" characters as two columns, as some terminals do."""
    _wide_classes.add("A")
    _columns_of.cache_clear()


@lru_cache(maxsize=2048)
def _columns_of(span: Span) -> tuple[Span, ...]:
    style, text = span
    row: Row = []
    for cluster in _clusters(text):
        # A cluster gets the most room that any terminal needs for it.
        width = sum(map(_width, cluster))
        if _EMOJI_PRESENTATION in cluster:
            width = max(width, 2)
        own_style = style + JOINED if len(cluster) > 1 else style
        row.append((own_style, cluster))
        row += [(own_style, "")] * (width - 1)
    return tuple(row)


def _clusters(text: str) -> list[str]:
    """Split a text into what is drawn as one: a character, with any that combine with it."""
    clusters: list[str] = []
    for character in unicodedata.normalize("NFC", printable(text)):
        follows_joiner = bool(clusters) and clusters[-1].endswith(_ZERO_WIDTH_JOINER)
        if _width(character) and not follows_joiner:
            clusters.append(character)
        elif clusters and len(clusters[-1]) < _MAX_JOINED:
            clusters[-1] += character
    return clusters


def _width(character: str) -> int:
    width = get_cwidth(character)
    if width and unicodedata.east_asian_width(character) in _wide_classes:
        return 2
    return width


def _erase_character_across(row: Row, edge: int) -> None:
    """Blank any wide character that this edge would cut, as a part of one cannot be shown."""
    if not 0 < edge < len(row) or row[edge][1]:
        return
    start = edge
    while not row[start][1]:
        start -= 1
    end = end_of_character(row, edge)
    row[start:end] = [EMPTY] * (end - start)


def end_of_character(row: Row, edge: int) -> int:
    """Move an edge to the right, until it cuts no wide character."""
    while edge < len(row) and not row[edge][1]:
        edge += 1
    return edge
