"""Sets of cells, numbered as on the wire: what the quiz says that they do."""

from collections import Counter
from collections.abc import Iterator

from tetris_suite.rules.shapes import Cell, outline

Cells = frozenset[Cell]
HIGHEST_FLOOR = 1


def left(cells: Cells) -> int:
    return min(x for x, _ in cells)


def right(cells: Cells) -> int:
    return max(x for x, _ in cells)


def bottom(cells: Cells) -> int:
    return min(y for _, y in cells)


def top(cells: Cells) -> int:
    return max((y for _, y in cells), default=-1)


def moved(cells: Cells, dx: int, dy: int) -> Cells:
    return frozenset((x + dx, y + dy) for x, y in cells)


def clockwise(cells: Cells) -> Cells:
    """The outline after a rotation. The quiz names no pivot, so the place is left out."""
    return outline([(y, -x) for x, y in cells])


def orientations(cells: Cells) -> list[Cells]:
    found = [outline(cells)]
    while (rotated := clockwise(found[-1])) not in found:
        found.append(rotated)
    return found


def airborne(cells: Cells) -> Cells:
    """The cells with an empty row beneath them. A stack has none, so they are the piece."""
    rows = {y for _, y in cells}
    lowest = top(cells)
    while lowest - 1 in rows:
        lowest -= 1
    return frozenset(c for c in cells if c[1] >= lowest > HIGHEST_FLOOR)


def dropped(piece: Cells, stack: Cells, floor: int) -> Cells:
    while bottom(piece) > floor and not moved(piece, 0, -1) & stack:
        piece = moved(piece, 0, -1)
    return piece


def drops(form: Cells, stack: Cells, floor: int, width: int) -> Iterator[Cells]:
    """Where this outline lands, from above each column."""
    for x in range(width - right(form)):
        yield dropped(moved(form, x, max(floor, top(stack) + 1)), stack, floor)


def full_rows(cells: Cells, width: int) -> list[int]:
    return [y for y, count in Counter(y for _, y in cells).items() if count == width]


def cleared(cells: Cells, width: int) -> Cells:
    full = full_rows(cells, width)
    return frozenset((x, y - sum(row < y for row in full)) for x, y in cells if y not in full)
