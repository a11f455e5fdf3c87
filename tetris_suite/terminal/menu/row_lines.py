"""This module lays out a screen's rows as lines of text, with their cells in columns."""

from collections.abc import Sequence
from itertools import zip_longest

from tetris_suite.terminal.console.canvas import text_width
from tetris_suite.terminal.console.style import Style
from tetris_suite.terminal.menu.screen import MenuRow, TextBox

_WIDEST_CELL = 40
_NARROW_CELL = 16
_VALUE_WIDTH = 13
_TEXT_BOX_WIDTH = 34
_GAP = "  "
"""A gap comes before each column. The one before the first has room for the cursor."""


def row_lines(
    headings: Sequence[str], rows: Sequence[MenuRow], style: Style, width: int
) -> list[str]:
    """Return a line for the headings, and then one for each row. All are equally wide."""
    label_width = max((text_width(row.cells[0]) for row in rows if row.cells), default=0)
    room_for_text_box = width - label_width - 2 * len(_GAP)
    table = [headings, *(_cells_of(row, style, room_for_text_box) for row in rows)]

    columns = list(zip_longest(*table, fillvalue=""))
    widths = [max(map(text_width, column)) for column in columns]
    if headings:
        widths = _narrowed(widths, width)

    lines = [""] * len(table)
    for column, column_width in zip(columns, widths, strict=False):
        is_numeric = all(text.isdigit() for text in column[1:] if text)
        for index, text in enumerate(column):
            fitted = style.fitted(text, column_width)
            lines[index] += _GAP + _padded(fitted, column_width, align_right=is_numeric)
    return lines


def step_arrows(style: Style) -> tuple[str, str]:
    """Return the arrows that stand on the left and the right of a value that can be changed."""
    return ("<", ">") if style.ascii else ("‹", "›")


def _narrowed(widths: list[int], total: int) -> list[int]:
    """Fit a table into a width, by cutting long texts and then dropping the last columns."""
    # In a very narrow window, a cell is cut to about a third of it.
    narrowest = min(_NARROW_CELL, max(total, 3) // 3 + 1)
    limit = _WIDEST_CELL
    while limit > narrowest and _table_width([min(width, limit) for width in widths]) > total:
        limit -= 1
    widths = [min(width, limit) for width in widths]
    while len(widths) > 1 and _table_width(widths) > total:
        widths.pop()
    return widths


def _table_width(widths: list[int]) -> int:
    return sum(widths) + len(_GAP) * len(widths)


def _cells_of(row: MenuRow, style: Style, room_for_text_box: int) -> list[str]:
    cells = list(row.cells)
    if row.on_step:
        left_arrow, right_arrow = step_arrows(style)
        cells[-1] = f"{left_arrow} {cells[-1].center(_VALUE_WIDTH)} {right_arrow}"
    if row.text_box:
        cells.append(_text_box_cell(row.text_box, min(room_for_text_box, _TEXT_BOX_WIDTH)))
    return cells


def _text_box_cell(box: TextBox, width: int) -> str:
    """Return the box's text with a cursor after it. Of a text that is too long, the end shows."""
    text = "*" * len(box.text) if box.is_secret else box.text
    while text and text_width(text) >= width:
        text = text[1:]
    return _padded(f"{text}_", width)


def _padded(text: str, width: int, *, align_right: bool = False) -> str:
    blanks = " " * (width - text_width(text))
    return blanks + text if align_right else text + blanks
