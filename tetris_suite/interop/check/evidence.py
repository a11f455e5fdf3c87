"""What a failure shows: bytes, and boards side by side. All of it is printable ASCII."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from tetris_suite.base.tables import table
from tetris_suite.core.rules.shapes import Cell

Picture = Mapping[Cell, str]

_CHUNKS_SHOWN = 12
_BYTES_SHOWN = 120


class Chunk(NamedTuple):
    """One read or write."""

    time: float
    who: str
    sent: bool
    data: bytes


def quoted(data: bytes) -> str:
    """In quotes, so that a last blank shows, and with control bytes spelt out."""
    text = data[:_BYTES_SHOWN].decode("latin-1").encode("unicode_escape").decode()
    more = len(data) - _BYTES_SHOWN
    return f'"{text}"' + (f" and {more} more bytes" if more > 0 else "")


def transcript(chunks: Iterable[Chunk]) -> str:
    """The last chunks, and the last that were sent however long ago that was."""
    ordered = sorted(chunks)
    last_sent = [chunk for chunk in ordered if chunk.sent][-3:]
    shown = sorted({*last_sent, *ordered[-_CHUNKS_SHOWN:]})
    lines = [
        f"  {chunk.time - shown[0].time:7.3f} s  {chunk.who:<9} "
        f"{'sent' if chunk.sent else 'received':<8} {quoted(chunk.data)}"
        for chunk in shown
    ]
    if not last_sent:
        lines.append("  Nothing was sent.")
    if all(chunk.sent for chunk in ordered):
        lines.append("  Nothing was received.")
    return "\n".join(["Bytes sent and received by the checker:", *lines])


def side_by_side(expected: Picture, actual: Picture, width: int = 10) -> str:
    cells = [(0, 0), *expected, *actual]
    columns = range(max(width - 1, *(x for x, _ in cells)) + 1)
    used = {y for _, y in cells}

    def row(picture: Picture, y: int) -> str:
        return f"{y + 1:02}|" + "".join(picture.get((x, y), ".") for x in columns) + "|"

    letters = "   " + "".join(chr(65 + x) for x in columns)
    pairs = []
    for y in range(max(used), min(used) - 1, -1):
        if used & {y - 1, y, y + 1}:
            pairs.append((row(expected, y), row(actual, y)))
        elif pairs[-1:] != [(" :", " :")]:
            pairs.append((" :", " :"))
    return in_columns([*pairs, (letters, letters)])


def in_columns(pairs: Iterable[tuple[str, str]]) -> str:
    return table(("", "   expected", "", "   actual"), [("", a, "", b) for a, b in pairs])
