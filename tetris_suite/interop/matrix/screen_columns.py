"""Tells whether a screen follows a piece's sideways moves, whatever its layout.

It counts what each column of the screen holds, which a falling piece does not change.
"""

from collections import Counter
from collections.abc import Hashable, Sequence

from tetris_suite.interop.check.client.screen import COLUMNS

Counts = Counter[tuple[int, Hashable]]
"""How many times each column has each character, in each colour."""


def column_counts(cells: Sequence[Hashable]) -> Counts:
    return Counter((place % COLUMNS, cell) for place, cell in enumerate(cells))


def tell_apart(here: Sequence[Counts], there: Sequence[Counts]) -> bool:
    """Whether all the screens with the piece here differ alike from all those with it there.

    A move changes two columns at least, and a move back undoes that. A clock, a counter, or a
    client that never erases does not go back.
    """
    columns = set()
    for key, _ in here[0].items() ^ there[0].items():
        first, second = ([counts[key] for counts in side] for side in (here, there))
        if max(first) < min(second) or max(second) < min(first):
            columns.add(key[0])
    return len(columns) >= 2
