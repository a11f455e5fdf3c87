"""Tables as text for a terminal, and as CSV. In both, other people's text stays text."""

import csv
import io
from collections.abc import Iterable, Sequence

from wcwidth import wcswidth

from tetris_suite.base.text import printable, printable_lines

FILE_ENCODING = "utf-8-sig"
"""A CSV file has this encoding. Without the byte order mark, Excel assumes an old code page."""

_FORMULA_STARTS = ("=", "+", "-", "@")


def table(headings: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    """Lay rows out in columns. Numbers are aligned right, and control characters shown as `?`."""
    columns = [_column(heading, values) for heading, *values in zip(headings, *rows, strict=True)]
    lines = ["  ".join(cells).rstrip() for cells in zip(*columns, strict=True)]
    return "\n".join(lines)


def csv_text(rows: Iterable[Sequence[object]]) -> str:
    """Write rows as CSV that is safe to open in a spreadsheet."""
    text = io.StringIO()
    writer = csv.writer(text)
    for row in rows:
        writer.writerow(_csv_cell(value) for value in row)
    return text.getvalue()


def _column(heading: object, values: Sequence[object]) -> list[str]:
    """Pad each cell to one width on the screen, where a character may take two places."""
    texts = [printable(str(value)) for value in (heading, *values)]
    width = max(wcswidth(text) for text in texts)
    is_numeric = all(isinstance(value, int | float) for value in values)
    cells = []
    for text in texts:
        padding = " " * (width - wcswidth(text))
        if is_numeric:
            cells.append(padding + text)
        else:
            cells.append(text + padding)
    return cells


def _csv_cell(value: object) -> object:
    if not isinstance(value, str):
        return value
    text = printable_lines(value)
    if text.lstrip().startswith(_FORMULA_STARTS):
        # An apostrophe keeps a spreadsheet from running the text as a formula.
        return f"'{text}"
    return text
