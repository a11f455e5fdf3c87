"""Draws a notice as a box."""

from collections.abc import Sequence

from tetris_suite.ui.canvas import Line, Row, centred, width_of, wrapped
from tetris_suite.ui.panels import key_lines
from tetris_suite.ui.scene import Notice
from tetris_suite.ui.style import Style

_WIDTH = 18
_DIGITS = (
    "### .#. ### ### #.# ### ### ### ### ###",
    "#.# ##. ..# ..# #.# #.. #.. ..# #.# #.#",
    "#.# .#. ### ### ### ### ### ..# ### ###",
    "#.# .#. #.. ..# ..# ..# #.# ..# #.# ..#",
    "### ### ### ### ..# ### ### ..# ### ###",
)


def notice_box(style: Style, notice: Notice, width: int = _WIDTH) -> list[Row]:
    """`width` is that of the inside."""
    lines = [centred([(style.alert, style.fitted(notice.title, width))], width)]
    for text in notice.lines:
        lines += [centred([("", part)], width) for part in wrapped(style.text(text), width)]
    keys = key_lines(style, [hint._replace(keys=hint.keys[:1]) for hint in notice.hints], width)
    for block in (_big_number(style, notice.number), _table(style, notice.table, width), keys):
        margin = " " * ((width - max(map(width_of, block), default=0)) // 2)
        lines += [[], *([("", margin), *line] for line in block)] if block else []
    return style.boxed([], lines, width, style.alert)


def _big_number(style: Style, number: int | None) -> list[Line]:
    if number is None or number > 99:
        return []
    rows = [".".join(row.split()[int(digit)] for digit in str(number)) for row in _DIGITS]
    block = "HH" if style.ascii else "██"
    return [[(style.accent, row.replace(".", "  ").replace("#", block))] for row in rows]


def _table(style: Style, rows: Sequence[Sequence[str]], width: int) -> list[Line]:
    """Its first row is the headings. The first column is names, cut to the room that is left."""
    if not rows:
        return []
    gap = 1 + (width > 40)
    widths = [gap + max(map(len, column)) for column in [*zip(*rows, strict=True)][1:]]
    room = min(width - sum(widths), max(width_of([("", row[0])]) for row in rows))
    lines: list[Line] = []
    for name, *values in rows:
        shown = style.fitted(name, room)
        numbers = "".join(map(str.rjust, values, widths))
        text = shown + " " * (room - width_of([("", shown)])) + numbers
        lines.append([("bold" if lines else style.frame, text)])
    return lines
