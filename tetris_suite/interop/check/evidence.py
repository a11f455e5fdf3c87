"""What a failure shows: the last bytes, and two boards side by side.

All of it is printable ASCII, so that nothing a program sends can upset the reader's terminal.
"""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from tetris_suite.base.tables import table
from tetris_suite.core.rules.shapes import Cell

Picture = Mapping[Cell, str]
"""A picture gives the glyph of each filled cell."""

_CHUNKS_SHOWN = 6
_SENT_CHUNKS_SHOWN = 3
_BYTES_SHOWN = 120
_ROWS_LEFT_OUT = (" :", " :")


class Chunk(NamedTuple):
    """A chunk is the bytes of one read or one write."""

    time: float
    who: str
    sent: bool
    data: bytes


def quoted(data: bytes, most: int = _BYTES_SHOWN) -> str:
    """Return the bytes in quotes, so that a last blank shows, with control bytes spelt out."""
    text = data[:most].decode("latin-1").encode("unicode_escape").decode()
    if len(data) > most:
        return f'"{text}" and {len(data) - most} more bytes'
    return f'"{text}"'


def transcript(chunks: Iterable[Chunk]) -> str:
    """Return a table of the last chunks, and of the last that we sent, however long ago."""
    ordered = sorted(chunks)
    sent = [chunk for chunk in ordered if chunk.sent]
    shown = sorted({*sent[-_SENT_CHUNKS_SHOWN:], *ordered[-_CHUNKS_SHOWN:]})
    lines = ["Bytes sent and received by the checker:"]
    for chunk in shown:
        seconds = chunk.time - shown[0].time
        direction = "sent" if chunk.sent else "received"
        lines.append(f"  {seconds:7.3f} s  {chunk.who:<9} {direction:<8} {quoted(chunk.data)}")
    if not sent:
        lines.append("  Nothing was sent.")
    if len(sent) == len(ordered):
        lines.append("  Nothing was received.")
    return "\n".join(lines)


def side_by_side(expected: Picture, actual: Picture, width: int = 10) -> str:
    """Draw two boards beside each other. Rows that are far from any filled cell are left out."""
    cells = [(0, 0), *expected, *actual]
    columns_used = max(x for x, _ in cells) + 1
    columns = range(max(width, columns_used))
    rows_used = {y for _, y in cells}

    def draw_row(picture: Picture, y: int) -> str:
        glyphs = "".join(picture.get((x, y), ".") for x in columns)
        return f"{y + 1:02}|{glyphs}|"

    pairs = []
    for y in reversed(range(min(rows_used), max(rows_used) + 1)):
        if rows_used & {y - 1, y, y + 1}:
            pairs.append((draw_row(expected, y), draw_row(actual, y)))
        elif pairs[-1] != _ROWS_LEFT_OUT:
            pairs.append(_ROWS_LEFT_OUT)
    letters = "   " + "".join(chr(ord("A") + x) for x in columns)
    pairs.append((letters, letters))
    return in_columns(pairs)


def in_columns(pairs: Iterable[tuple[str, str]]) -> str:
    """Return pairs of lines as two columns, headed "expected" and "actual"."""
    rows = [("", expected, "", actual) for expected, actual in pairs]
    return table(("", "   expected", "", "   actual"), rows)
