"""Draws a notice as a box."""

from collections.abc import Sequence
from itertools import zip_longest

from tetris_suite.screens.scene import Figures, Notice
from tetris_suite.terminal.console.canvas import EMPTY, Line, Row, centred, width_of, wrapped
from tetris_suite.terminal.console.digits import large_number
from tetris_suite.terminal.console.panels import hint_line, key_lines
from tetris_suite.terminal.console.style import Style
from tetris_suite.terminal.console.tiles import SMALL, USUAL

_ROOMY = 24
"""A box that is wider than this has a blank line inside its top and bottom edges, if it can."""


def notice_box(style: Style, notice: Notice, width: int, height: int) -> list[Row]:
    """`width` is that of the inside. To fit `height`, it loses ornament, and then blank lines."""
    room = width - 2
    head = [centred([(style.alert, style.fitted(notice.title, room))], room)]
    if notice.banner:
        head.append(centred([(f"{style.accent} reverse", f" {notice.banner} ")], room))
    parts = (part for paragraph in notice.lines for part in wrapped(style.text(paragraph), room))
    text = [centred([("", part)], room) for part in parts]
    number = "" if notice.number is None else str(notice.number)
    blocks = [
        large_number(style, number, room),
        _figures(notice.figures, room),
        _table(style, notice.table, room),
        _keys(style, notice, room),
    ]
    below = [line for block in blocks if block for line in ([], *_as_one(block, room))]
    margin: list[Line] = [[]] * (width > _ROOMY)
    large, small = (large_number(style, notice.headline, room, size) for size in (USUAL, SMALL))
    headlines = [[[], *large, []]] * bool(large) + [small] * bool(small) + [[]]
    choices = [[*margin, *head, *_as_one(h, room), *text, *below, *margin] for h in headlines]
    choices.append(head + text + below)
    tightest = [*head, *text, *filter(None, below)]
    lines = next((choice for choice in choices if len(choice) + 2 <= height), tightest)
    title = [(style.accent, style.text(notice.caption))] if notice.caption else []
    return style.boxed(title, [[EMPTY, *line] for line in lines], width, style.alert)


def _as_one(block: Sequence[Line], width: int) -> list[Line]:
    """Centred, with its lines still aligned."""
    margin = " " * ((width - max(map(width_of, block), default=0)) // 2)
    return [[("", margin), *line] for line in block]


def _keys(style: Style, notice: Notice, width: int) -> list[Line]:
    hints = [hint._replace(keys=hint.keys[:1]) for hint in notice.hints]
    if notice.selected is None:
        line = hint_line(style, hints)
        is_inline = hints and notice.is_result and width_of(line) <= width
        return [line] if is_inline else key_lines(style, hints, width)
    lines = key_lines(style, hints, width - 3)
    widest, pointer = max(map(width_of, lines)), ">" if style.ascii else "▶"
    chosen = "".join(text for _, text in lines[notice.selected])
    padding = " " * (widest + 1 - width_of(lines[notice.selected]))
    return [
        [(f"{style.accent} reverse", f"{pointer} {chosen}{padding}")]
        if index == notice.selected
        else [EMPTY, EMPTY, *line]
        for index, line in enumerate(lines)
    ]


def _figures(groups: Sequence[Figures], width: int) -> list[Line]:
    """Each group is a column of labels and values."""
    groups = [group for group in groups if group]
    widths = [max(len(label) + 1 + len(value) for label, value in group) for group in groups]
    spare = min(3, max(0, width - sum(widths)) // (len(groups) + 1))
    gap = " " * max(1, min(4, width - sum(widths) - spare * len(groups)))
    lines: list[Line] = []
    for row in zip_longest(*groups, fillvalue=("", "")):
        spans = [
            span
            for (label, value), own in zip(row, widths, strict=True)
            for span in (("", gap), ("", label), ("bold", value.rjust(own + spare - len(label))))
        ]
        lines.append(spans[1:])
    return lines


def _table(style: Style, rows: Sequence[Sequence[str]], width: int) -> list[Line]:
    """Its first row is the headings. The first column is names, cut to the room that is left."""
    if not rows:
        return []
    names = max(width_of([("", row[0])]) for row in rows)
    widths = [max(map(len, column)) for column in [*zip(*rows, strict=True)][1:]]
    gap = 1 + (names + sum(widths) + 2 * len(widths) <= width)
    widths = [own + gap for own in widths]
    room = min(width - sum(widths), names)
    lines: list[Line] = []
    for name, *values in rows:
        shown = style.fitted(name, room)
        numbers = "".join(map(str.rjust, values, widths))
        text = shown + " " * (room - width_of([("", shown)])) + numbers
        lines.append([("bold" if lines else style.frame, text)])
    return lines
