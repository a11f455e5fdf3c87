"""Lays out a screen's rows in columns."""

from collections.abc import Sequence
from itertools import accumulate, zip_longest

from tetris_suite.terminal.console.canvas import width_of
from tetris_suite.terminal.console.style import Style
from tetris_suite.terminal.menu.screen import Field, Row

_WIDEST_CELL, _USUAL_CELL = 40, 16
_VALUE_WIDTH, _FIELD_WIDTH = 13, 34
_GAP = "  "


def row_lines(headings: Sequence[str], rows: Sequence[Row], style: Style, width: int) -> list[str]:
    """The headings, and then each row, all equally wide. Each begins with room for the cursor."""
    label_width = max(_width(row.cells[0]) if row.cells else 0 for row in rows)
    texts = [headings, *(_cells(row, style, width - label_width - 2 * len(_GAP)) for row in rows)]
    columns = list(zip_longest(*texts, fillvalue=""))
    widths = [max(map(_width, column)) for column in columns]
    if headings:
        widths = _narrowed(widths, width)
    padded = [
        [_GAP + _padded(style.fitted(text, own), own, _is_numeric(column)) for text in column]
        for column, own in zip(columns, widths, strict=False)
    ]
    return ["".join(line) for line in zip(*padded, strict=True)]


def _narrowed(widths: list[int], total: int) -> list[int]:
    """Long texts are cut first, and then columns are left out, from the right."""
    for widest in range(_WIDEST_CELL, min(_USUAL_CELL, max(total, 3) // 3 + 1) - 1, -1):
        widths = [min(own, widest) for own in widths]
        ends = list(accumulate(own + len(_GAP) for own in widths))
        if ends[-1] <= total:
            break
    return widths[: max(1, sum(end <= total for end in ends))]


def _cells(row: Row, style: Style, room: int) -> list[str]:
    cells = list(row.cells)
    if row.step:
        before, after = "<>" if style.ascii else "‹›"
        cells[-1] = f"{before} {cells[-1].center(_VALUE_WIDTH)} {after}"
    return [*cells, _typed(row.field, min(room, _FIELD_WIDTH))] if row.field else cells


def _typed(field: Field, width: int) -> str:
    """Its end, if it is too long."""
    text = "*" * len(field.text) if field.is_secret else field.text
    while text and _width(text) >= width:
        text = text[1:]
    return _padded(f"{text}_", width)


def _is_numeric(column: Sequence[str]) -> bool:
    return all(text.isdigit() for text in column[1:] if text)


def _padded(text: str, width: int, on_left: bool = False) -> str:
    blanks = " " * (width - _width(text))
    return blanks + text if on_left else text + blanks


def _width(text: str) -> int:
    return width_of([("", text)])
