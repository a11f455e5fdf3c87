"""CSV in which other people's text stays text."""

import csv
import io
from collections.abc import Iterable, Sequence

from tetris_suite.base.text import printable_lines

FILE_ENCODING = "utf-8-sig"
"""Without the byte order mark, Excel reads a file in the system's old code page."""


def csv_text(rows: Iterable[Sequence[object]]) -> str:
    table = io.StringIO()
    csv.writer(table).writerows(map(_cell, row) for row in rows)
    return table.getvalue()


def _cell(value: object) -> object:
    """An apostrophe keeps a spreadsheet from running the text as a formula."""
    if not isinstance(value, str):
        return value
    text = printable_lines(value)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
