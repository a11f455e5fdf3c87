"""Draw a notice as a box: a pause, a countdown, a question, a menu or a result."""

from collections.abc import Sequence
from itertools import zip_longest

from tetris_suite.screens.scene import Figures, Notice, TextTable
from tetris_suite.terminal.console.canvas import (
    EMPTY,
    Line,
    Row,
    blanks,
    centred,
    centred_block,
    text_width,
    width_of,
    wrapped,
)
from tetris_suite.terminal.console.panels import FRAME, hint_line, key_lines, short_label
from tetris_suite.terminal.console.pictures import large_number
from tetris_suite.terminal.console.style import Style
from tetris_suite.terminal.console.tiles import SMALL, USUAL

_ROOMY = 24
"""A box that is wider than this has a blank line inside its top and bottom edges, if it can."""
_BESIDE_MENU_ENTRY = 3
_WIDEST_PADDING = 3
"""A figure's value is at most this much further from its label than it has to be."""
_WIDEST_GAP = 4
_LEAST_NAME = 6
"""A table goes on in another part, rather than cut its names to fewer columns than this."""


def notice_box(style: Style, notice: Notice, width: int, height: int) -> list[Row]:
    """Draw a notice. `width` is that of the inside, and `height` is the most that it should take.

    To fit, the box gives up its large headline, then its margins, then its blank lines, and at last
    the parts of a table that was too wide for it.
    """
    room = width - 2  # A blank is kept inside each side.
    head = _head(style, notice, room)
    text = _text(style, notice, room)
    tables = _table_parts(notice.table, room)
    details = _details(style, notice, tables, room)
    margin: list[Line] = [[]] if width > _ROOMY else []

    versions = [
        margin + head + headline + text + details + margin
        for headline in _headlines(style, notice, room)
    ]
    for count in range(max(1, len(tables)), 0, -1):
        lines = head + text + _details(style, notice, tables[:count], room)
        versions.append(_with_fewer_blanks(lines, height - FRAME))
    fitting = [version for version in versions if len(version) + FRAME <= height]
    lines = fitting[0] if fitting else versions[-1]

    title = [(style.accent, style.text(notice.caption))] if notice.caption else []
    return style.boxed(title, [[EMPTY, *line] for line in lines], width, style.alert)


def width_for_table(table: TextTable) -> int:
    """Return the width of the inside of a box that has this table in one part, with whole names."""
    return sum(max(map(text_width, column)) + 2 for column in zip(*table, strict=True))


def _with_fewer_blanks(lines: list[Line], height: int) -> list[Line]:
    """Take blank lines out, from the top, until the rest fit this height or none is left."""
    lines = lines.copy()
    while len(lines) > height and [] in lines:
        lines.remove([])
    return lines


def _head(style: Style, notice: Notice, width: int) -> list[Line]:
    lines = [centred([(style.alert, style.fitted(notice.title, width))], width)]
    if notice.banner:
        lines.append(centred([(f"{style.accent} reverse", f" {notice.banner} ")], width))
    return lines


def _headlines(style: Style, notice: Notice, width: int) -> list[list[Line]]:
    """Return the ways to show the headline, from the largest down to not at all."""
    ways: list[list[Line]] = []
    if large := large_number(style, notice.headline, width, USUAL):
        ways.append([[], *centred_block(large, width), []])
    if small := large_number(style, notice.headline, width, SMALL):
        ways.append(centred_block(small, width))
    return [*ways, []]


def _text(style: Style, notice: Notice, width: int) -> list[Line]:
    lines = []
    for paragraph in (*notice.lines, notice.number_in_words):
        for part in wrapped(style.text(paragraph), width):
            lines.append(centred([("", part)], width))
    return lines


def _details(style: Style, notice: Notice, tables: list[TextTable], width: int) -> list[Line]:
    """Return the blocks under the text, each after a blank line."""
    number = "" if notice.number is None else str(notice.number)
    blocks = (
        large_number(style, number, width),
        _figures(notice.figures, width),
        *(_table(style, table, width) for table in tables),
        _keys(style, notice, width),
    )
    lines: list[Line] = []
    for block in blocks:
        if block:
            lines.append([])
            lines += centred_block(block, width)
    return lines


def _keys(style: Style, notice: Notice, width: int) -> list[Line]:
    hints = [hint._replace(keys=hint.keys[:1]) for hint in notice.hints]
    if notice.selected is not None:
        entries = key_lines(style, hints, width - _BESIDE_MENU_ENTRY)
        return _as_menu(style, entries, notice.selected)
    one_line = hint_line(style, hints)
    if hints and notice.is_result and width_of(one_line) <= width:
        return [one_line]
    return key_lines(style, hints, width)


def _as_menu(style: Style, entries: list[Line], selected: int) -> list[Line]:
    """Indent the entries, and highlight the selected one across the width of them all."""
    lines: list[Line] = [[blanks(2), *entry] for entry in entries]
    chosen = entries[selected]
    padding = " " * (max(map(width_of, entries)) + 1 - width_of(chosen))
    text = "".join(part for _, part in chosen)
    lines[selected] = [(f"{style.accent} reverse", f"{style.symbols.points_right} {text}{padding}")]
    return lines


def _figures(groups: Sequence[Figures], width: int) -> list[Line]:
    """Set the groups side by side, each as a column of labels and values."""
    groups = [group for group in groups if group]
    widths = [_least_width(group) for group in groups]
    padding = min(_WIDEST_PADDING, max(0, width - sum(widths)) // (len(groups) + 1))
    widths = [least + padding for least in widths]
    gap = blanks(max(1, min(_WIDEST_GAP, width - sum(widths))))

    lines: list[Line] = []
    for figures in zip_longest(*groups, fillvalue=("", "")):
        line: Row = []
        for (label, value), column_width in zip(figures, widths, strict=True):
            if line:
                line.append(gap)
            line += [("", label), ("bold", value.rjust(column_width - len(label)))]
        lines.append(line)
    return lines


def _least_width(group: Figures) -> int:
    return max(len(label) + 1 + len(value) for label, value in group)


def _table_parts(table: TextTable, width: int) -> list[TextTable]:
    """Divide a table's columns among parts that fit this width. Each part repeats the names."""
    if not table:
        return []
    if width_for_table(table) > width + FRAME:
        table = (tuple(map(short_label, table[0])), *table[1:])
    names, *columns = zip(*table, strict=True)
    room = width - min(max(map(text_width, names)), _LEAST_NAME)
    parts: list[list[tuple[str, ...]]] = []
    used = room
    for column in columns:
        needed = max(map(len, column)) + 1
        if used + needed > room:
            parts.append([names])
            used = 0
        parts[-1].append(column)
        used += needed
    return [tuple(zip(*part, strict=True)) for part in parts]


def _table(style: Style, rows: Sequence[Sequence[str]], width: int) -> list[Line]:
    """Set a table whose first row is headings, and whose first column is names, cut to fit."""
    names, *value_columns = zip(*rows, strict=True)
    names_width = max(map(text_width, names))
    widths = [max(map(len, column)) for column in value_columns]
    has_room_to_spare = names_width + sum(widths) + 2 * len(widths) <= width
    gap = 2 if has_room_to_spare else 1
    widths = [least + gap for least in widths]
    names_width = min(names_width, width - sum(widths))

    lines: list[Line] = []
    for name, *values in rows:
        text = style.fitted(name, names_width)
        text += " " * (names_width - text_width(text))
        for value, column_width in zip(values, widths, strict=True):
            text += value.rjust(column_width)
        is_headings = not lines
        look = style.frame if is_headings else "bold"
        lines.append([(look, text)])
    return lines
