"""Tables that fit the terminal, whatever the names in them."""

import shutil
from collections.abc import Collection, Sequence

from wcwidth import wcswidth

from tetris_suite.base.tables import table
from tetris_suite.base.text import printable

_USUAL_WIDTH = 80
_GAP = 2
_NARROWEST = 6
_SHORT_WORD = 8


def line_width() -> int:
    return max(_USUAL_WIDTH, shutil.get_terminal_size().columns)


def fitted_table(
    headings: Sequence[str],
    rows: Sequence[Sequence[object]],
    shortened: Collection[str],
    optional: str | None = None,
) -> str:
    """The `optional` column goes first, and then the widest of the `shortened` are cut."""
    columns = {heading: values for heading, *values in zip(headings, *rows, strict=True)}
    widths = {
        heading: max(wcswidth(printable(str(value))) for value in (heading, *values))
        for heading, values in columns.items()
    }
    room = line_width() + _GAP
    if optional and sum(widths.values()) + _GAP * len(widths) > room:
        del columns[optional], widths[optional]
    limits = {heading: min(widths[heading], room) for heading in shortened if heading in widths}
    for _ in range(sum((widths | limits).values()) + _GAP * len(widths) - room):
        widest = max(limits, key=lambda heading: (limits[heading] > len(heading), limits[heading]))
        limits[widest] = max(limits[widest] - 1, min(limits[widest], _NARROWEST))
    for heading, limit in limits.items():
        columns[heading] = [_cut(printable(str(value)), limit) for value in columns[heading]]
    return table(list(columns), list(zip(*columns.values(), strict=True)))


def _cut(text: str, width: int) -> str:
    """It keeps a short last word, such as `won` or a bot's skill."""
    if wcswidth(text) <= width:
        return text
    last_word = text[text.rfind(" ") :] if " " in text else ""
    keeps_word = wcswidth(last_word) <= min(_SHORT_WORD + 1, width - _NARROWEST + 1)
    end = "…" + last_word * keeps_word
    start = text[: 4 * width]  # Enough for combining marks, and a bound on the work.
    while wcswidth(start + end) > width:
        start = start[:-1]
    return start.rstrip() + end
