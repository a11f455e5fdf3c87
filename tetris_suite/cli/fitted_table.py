"""Tables that fit the terminal, whatever the names in them."""

import shutil
from collections.abc import Collection, Mapping, Sequence

from wcwidth import wcswidth

from tetris_suite.base.tables import table
from tetris_suite.base.text import printable

_USUAL_WIDTH = 80
_GAP = 2
_NARROWEST = 6
"""No column is cut to less than this, even if the table is then too wide."""
_LONGEST_KEPT_WORD = 8
_MOST_CHARACTERS_IN_A_PLACE = 4
"""A letter and its combining marks take one place on the screen."""


def line_width() -> int:
    """Return the width to lay text out for: the terminal's, but never less than the usual."""
    return max(_USUAL_WIDTH, shutil.get_terminal_size().columns)


def fitted_table(
    headings: Sequence[str],
    rows: Sequence[Sequence[object]],
    shortened: Collection[str],
    optional: str | None = None,
) -> str:
    """Lay rows out in columns, within the line's width if that can be done.

    A table that is too wide first loses its `optional` column. Then the widest of the `shortened`
    columns are cut. Both are named by their headings.
    """
    columns = {}
    for index, heading in enumerate(headings):
        columns[heading] = [row[index] for row in rows]
    widths = {heading: _width_of([heading, *values]) for heading, values in columns.items()}

    if optional and _excess(widths) > 0:
        del columns[optional]
        del widths[optional]

    to_shorten = [heading for heading in shortened if heading in columns]
    widths = _narrowed(widths, to_shorten)
    for heading in to_shorten:
        columns[heading] = [cut(_shown(value), widths[heading]) for value in columns[heading]]

    fitted_rows = list(zip(*columns.values(), strict=True))
    return table(list(columns), fitted_rows)


def _shown(value: object) -> str:
    return printable(str(value))


def _width_of(values: Sequence[object]) -> int:
    return max(wcswidth(_shown(value)) for value in values)


def _excess(widths: Mapping[str, int]) -> int:
    """Return by how much a table with these columns is wider than the line."""
    gaps = _GAP * (len(widths) - 1)
    return sum(widths.values()) + gaps - line_width()


def _narrowed(widths: Mapping[str, int], to_shorten: Sequence[str]) -> dict[str, int]:
    """Take one place at a time from the widest of these columns, until the table fits."""
    narrowed = dict(widths)
    for heading in to_shorten:  # This bounds the work, however long a name is.
        narrowed[heading] = min(narrowed[heading], line_width() + _GAP)

    def gain_from_cutting(heading: str) -> tuple[bool, int]:
        # A heading is never cut, so a column that is no wider than that comes last.
        return narrowed[heading] > len(heading), narrowed[heading]

    for _ in range(_excess(narrowed)):
        widest = max(to_shorten, key=gain_from_cutting)
        if narrowed[widest] > _NARROWEST:
            narrowed[widest] -= 1
    return narrowed


def cut(text: str, width: int) -> str:
    """Shorten text to this width, with an ellipsis in place of what is left out."""
    if wcswidth(text) <= width:
        return text
    end = "…" + _ending_to_keep(text, width)
    start = text[: _MOST_CHARACTERS_IN_A_PLACE * width]
    while wcswidth(start + end) > width:
        start = start[:-1]
    return start.rstrip() + end


def _ending_to_keep(text: str, width: int) -> str:
    """Return the last word with its space, if it is a short one such as `won` or a bot's skill."""
    _, space, last_word = text.rpartition(" ")
    longest = min(_LONGEST_KEPT_WORD, width - _NARROWEST)
    if space and wcswidth(last_word) <= longest:
        return space + last_word
    return ""
