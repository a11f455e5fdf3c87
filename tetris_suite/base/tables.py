"""Tables for the terminal."""

from collections.abc import Sequence

from wcwidth import wcswidth

from tetris_suite.base.text import printable


def table(headings: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    """Columns of numbers are aligned right. Control characters are shown as `?`."""
    columns = []
    for heading, *values in zip(headings, *rows, strict=True):
        texts = [printable(str(value)) for value in (heading, *values)]
        width = max(map(wcswidth, texts))
        align = str.rjust if all(isinstance(v, int | float) for v in values) else str.ljust
        columns.append([align(text, width + len(text) - wcswidth(text)) for text in texts])
    return "\n".join("  ".join(line).rstrip() for line in zip(*columns, strict=True))
