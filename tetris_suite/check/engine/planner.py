"""Where to put a piece so that it shows the most: each piece costs a second of the check."""

from collections import Counter
from collections.abc import Callable, Iterable

from tetris_suite.check.engine.geometry import Cells, full_rows, top
from tetris_suite.rules.shapes import Cell

Planner = Callable[[Iterable[Cells], Cells, int, int], Cells]
"""Picks one of the places where a piece could land, given the stack, the floor and the width."""


def best_place(places: Iterable[Cells], stack: Cells, floor: int, width: int) -> Cells:
    """Where it helps to fill a row."""
    return min(places, key=lambda place: _cost(place, stack | place, floor, width))


def tightest_place(places: Iterable[Cells], stack: Cells, floor: int, width: int) -> Cells:
    """Where it would rotate into the stack about the most pivots, as the engine's is unknown."""

    def meets_stack(piece: Cells, pivot: Cell) -> bool:
        px, py = pivot
        for _ in range(3):
            piece = frozenset((px + y - py, py - x + px) for x, y in piece)
            if not all(0 <= x < width and y >= floor for x, y in piece):
                return False
            if piece & stack:
                return True
        return False

    return max(places, key=lambda place: sum(meets_stack(place, pivot) for pivot in place))


def _cost(place: Cells, board: Cells, floor: int, width: int) -> float:
    roofs = dict.fromkeys(range(width), floor - 1) | dict(sorted(board))
    holes = [(x, y) for x in roofs for y in range(floor, roofs[x]) if (x, y) not in board]
    open_rows = set(range(floor, top(board) + 2)) - {y for _, y in holes}
    filled = Counter(y for _, y in board)
    row = max(open_rows, key=lambda y: (filled[y], -y))
    # A gap one cell wide between two towers takes few shapes.
    wells = sum(
        min(roofs.get(x - 1, row + 2), roofs.get(x + 1, row + 2), row + 2) - row
        for x in range(width)
        if (x, row) not in board and all(roofs.get(x + dx, row) >= row for dx in (-1, 1))
    )
    height = sum(y for _, y in place)
    gaps = width - filled[row]
    return 4 * gaps + 2 * wells + height + 2 * len(holes) - 100 * len(full_rows(board, width))
