"""Tables for the terminal."""

import unicodedata
from collections.abc import Sequence

from tetris_suite.base.text import printable


def table(headings: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    """Columns of numbers go to the right. Other people's text stays text."""
    texts = [list(headings), *([printable(str(value)) for value in row] for row in rows)]
    widths = [max(map(_width, column)) for column in zip(*texts, strict=True)]
    numeric = [all(isinstance(row[i], int) for row in rows) for i in range(len(headings))]
    lines = []
    for row in texts:
        cells = []
        for text, width, to_right in zip(row, widths, numeric, strict=True):
            gap = " " * (width - _width(text))
            cells.append(gap + text if to_right else text + gap)
        lines.append("  ".join(cells).rstrip())
    return "\n".join(lines)


def _width(text: str) -> int:
    return sum(
        0 if unicodedata.combining(c) else 1 + (unicodedata.east_asian_width(c) in "WF")
        for c in text
    )
