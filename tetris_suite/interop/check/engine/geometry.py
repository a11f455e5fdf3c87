"""Sets of cells, numbered as on the wire: what the quiz says that they do."""

from collections import Counter
from dataclasses import dataclass
from functools import lru_cache

from tetris_suite.core.rules.shapes import Cell, outline

Cells = frozenset[Cell]
NO_CELLS: Cells = frozenset()
HIGHEST_FLOOR = 1
STEPS = {"LEFT": (-1, 0), "RIGHT": (1, 0), "DOWN": (0, -1)}
_MOST_COLUMNS = 26


def left(cells: Cells) -> int:
    return min(x for x, _ in cells)


def right(cells: Cells) -> int:
    return max(x for x, _ in cells)


def bottom(cells: Cells) -> int:
    return min(y for _, y in cells)


@lru_cache(maxsize=1024)
def top(cells: Cells) -> int:
    return max((y for _, y in cells), default=-1)


@lru_cache(maxsize=8192)
def moved(cells: Cells, dx: int, dy: int) -> Cells:
    return frozenset((x + dx, y + dy) for x, y in cells)


def clockwise(cells: Cells) -> Cells:
    """The outline after a rotation. The quiz names no pivot, so the place is left out."""
    return outline([(y, -x) for x, y in cells])


@lru_cache(maxsize=2048)
def rotations(piece: Cells, word: str, reach: int) -> list[Cells]:
    """Where ROTATE or CCW may put the piece, if its centre moves `reach` half cells at most."""
    form = clockwise(piece) if word == "ROTATE" else outline([(-y, x) for x, y in piece])
    x, y = left(piece) + right(piece) - right(form), bottom(piece) + top(piece) - top(form)
    xs, ys = (range((at - reach + 1) // 2, (at + reach) // 2 + 1) for at in (x, y))
    return [moved(form, dx, dy) for dx in xs for dy in ys]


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


@dataclass
class Grid:
    """What is known of an engine's grid. `ceiling` and `furthest` are the last ever filled."""

    floor: int | None = None
    width: int | None = None
    ceiling: int = 0
    furthest: int = 0

    def may_fit(self, piece: Cells, stack: Cells = NO_CELLS) -> bool:
        return piece.isdisjoint(stack) and _is_inside(
            piece, self.floor or 0, self.width or _MOST_COLUMNS
        )

    def fits(self, piece: Cells, stack: Cells = NO_CELLS) -> bool:
        """Wherever the floor and the right wall turn out to be."""
        floor = HIGHEST_FLOOR if self.floor is None else self.floor
        return piece.isdisjoint(stack) and _is_inside(piece, floor, self.width or self.furthest + 1)

    def dropped(self, piece: Cells, stack: Cells) -> Cells:
        while self.may_fit(lower := moved(piece, 0, -1), stack):
            piece = lower
        return piece

    def contacts(self, piece: Cells, stack: Cells) -> int:
        sides = ((x + dx, y + dy) for x, y in piece for dx, dy in (*STEPS.values(), (0, 1)))
        return sum(not self.may_fit(frozenset([cell]), stack) for cell in sides)

    def full_rows(self, cells: Cells) -> list[int]:
        return _full_rows(cells, self.width or self.furthest + 1)

    def after_clear(self, cells: Cells) -> dict[Cell, Cell]:
        """Where each cell is once the full rows have gone."""
        full = self.full_rows(cells)
        return {(x, y): (x, y - sum(row < y for row in full)) for x, y in cells if y not in full}

    def cleared(self, cells: Cells) -> Cells:
        return frozenset(self.after_clear(cells).values())


@lru_cache(maxsize=64)
def _full_rows(cells: Cells, width: int) -> list[int]:
    counts = Counter(y for _, y in cells)
    return sorted(y for y in counts if counts[y] == width)


@lru_cache(maxsize=8192)
def _is_inside(piece: Cells, floor: int, width: int) -> bool:
    return all(0 <= x < width and y >= floor for x, y in piece)
