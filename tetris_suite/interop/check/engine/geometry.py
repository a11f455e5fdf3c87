"""Sets of cells, and what the quiz says that they do.

A cell is a column and a row, each counted from 0 at A01. A piece, a stack and a whole board are all
just sets of cells, as that is all that a diff shows. The model asks the same questions of the same
sets many times over, so the commonest answers are cached.
"""

from collections import Counter
from dataclasses import dataclass
from functools import lru_cache

from tetris_suite.core.protocol.enums import Word
from tetris_suite.core.rules.shapes import Cell, outline

Cells = frozenset[Cell]
NO_CELLS: Cells = frozenset()
PIECE_SIZE = 4
MOST_COLUMNS = 26
STEPS: dict[str, Cell] = {Word.LEFT: (-1, 0), Word.RIGHT: (1, 0), Word.DOWN: (0, -1)}
OPPOSITE: dict[str, str] = {Word.LEFT: Word.RIGHT, Word.RIGHT: Word.LEFT}
SIDEWAYS = (Word.LEFT, Word.RIGHT)

_HIGHEST_FLOOR = 1
"""The quiz's example lets an engine call its bottom row 02."""
_NEIGHBOURS = ((-1, 0), (1, 0), (0, -1), (0, 1))


def left(cells: Cells) -> int:
    """Return the leftmost column."""
    return min(x for x, _ in cells)


def right(cells: Cells) -> int:
    """Return the rightmost column."""
    return max(x for x, _ in cells)


@lru_cache(maxsize=1024)
def bottom(cells: Cells) -> int:
    """Return the lowest row."""
    return min(y for _, y in cells)


@lru_cache(maxsize=1024)
def top(cells: Cells) -> int:
    """Return the highest row, or -1 if no cell is given."""
    return max((y for _, y in cells), default=-1)


@lru_cache(maxsize=8192)
def columns_of(cells: Cells) -> frozenset[int]:
    """Return the columns that the cells are in."""
    return frozenset(x for x, _ in cells)


@lru_cache(maxsize=8192)
def moved(cells: Cells, dx: int, dy: int) -> Cells:
    """Return the cells, moved this far to the right and up."""
    return frozenset((x + dx, y + dy) for x, y in cells)


def fallen(cells: Cells, rows: int = 1) -> Cells:
    """Return the cells, moved down."""
    return moved(cells, 0, -rows)


def stepped(cells: Cells, word: str) -> Cells:
    """Return the cells after LEFT, RIGHT or DOWN."""
    dx, dy = STEPS[word]
    return moved(cells, dx, dy)


def rotated_outline(cells: Cells, word: str = Word.ROTATE) -> Cells:
    """Return the outline after ROTATE or CCW. The quiz names no pivot, so the place is left out."""
    if word == Word.ROTATE:
        return outline([(y, -x) for x, y in cells])
    return outline([(-y, x) for x, y in cells])


def orientations(cells: Cells) -> list[Cells]:
    """Return the different outlines that the piece has as it rotates, from its present one on."""
    found = []
    form = outline(cells)
    while form not in found:
        found.append(form)
        form = rotated_outline(form)
    return found


@lru_cache(maxsize=2048)
def rotations(piece: Cells, word: str, reach: int) -> list[Cells]:
    """Return where ROTATE or CCW may put the piece, if its centre moves `reach` half cells at most.

    A centre can lie between two cells. Counting in half cells keeps every number whole.
    """
    form = rotated_outline(piece, word)
    # Moved by this many half cells, the form would have the piece's own centre.
    centred_x = left(piece) + right(piece) - right(form)
    centred_y = bottom(piece) + top(piece) - top(form)
    return [
        moved(form, dx, dy)
        for dx in _whole_cells_near(centred_x, reach)
        for dy in _whole_cells_near(centred_y, reach)
    ]


def _whole_cells_near(half_cells: int, reach: int) -> range:
    lowest = (half_cells - reach + 1) // 2
    highest = (half_cells + reach) // 2
    return range(lowest, highest + 1)


def airborne(cells: Cells) -> Cells:
    """Return the cells above the highest empty row. A stack has no such row: they are the piece."""
    rows = {y for _, y in cells}
    lowest = top(cells)
    while lowest - 1 in rows:
        lowest -= 1
    if lowest <= _HIGHEST_FLOOR:
        return NO_CELLS
    return frozenset((x, y) for x, y in cells if y >= lowest)


@dataclass
class KnownGrid:
    """A known grid is what we have seen of an engine's grid, which the quiz lets its user change.

    Until the floor and the right wall have been found, a piece near them may or may not have room.
    That is the difference between `may_fit` and `fits`.
    """

    floor: int | None = None
    width: int | None = None
    ceiling: int = 0
    """The ceiling is the highest row that was ever filled."""
    furthest: int = 0
    """The furthest column is the rightmost that was ever filled."""

    @property
    def least_width(self) -> int:
        """Return the width if it has been measured, and otherwise the columns seen so far."""
        return self.width or self.furthest + 1

    @property
    def rows_used(self) -> int:
        """Return the height of the grid, as far as pieces have shown it."""
        return self.ceiling + 1 - (self.floor or 0)

    def widen_to(self, board: Cells) -> None:
        """Note that the grid has all of these cells."""
        self.ceiling = max(self.ceiling, top(board))
        if board:
            self.furthest = max(self.furthest, right(board))

    def may_fit(self, piece: Cells, stack: Cells = NO_CELLS) -> bool:
        """Return whether the piece has room on some grid that this could turn out to be."""
        width = self.width or MOST_COLUMNS
        return piece.isdisjoint(stack) and _is_inside(piece, self.floor or 0, width)

    def fits(self, piece: Cells, stack: Cells = NO_CELLS) -> bool:
        """Return whether the piece has room on every grid that this could turn out to be."""
        floor = _HIGHEST_FLOOR if self.floor is None else self.floor
        return piece.isdisjoint(stack) and _is_inside(piece, floor, self.least_width)

    def dropped(self, piece: Cells, stack: Cells) -> Cells:
        """Return where the piece lands if it falls straight down."""
        if not piece:
            return piece
        while self.may_fit(fallen(piece), stack):
            piece = fallen(piece)
        return piece

    def contacts(self, piece: Cells, stack: Cells) -> int:
        """Count the piece's edges that touch the stack, a wall or the floor."""
        count = 0
        for x, y in piece:
            for dx, dy in _NEIGHBOURS:
                if not self.may_fit(frozenset([(x + dx, y + dy)]), stack):
                    count += 1
        return count

    def full_rows(self, cells: Cells) -> list[int]:
        """Return the rows that these cells fill, from the bottom up."""
        return _full_rows(cells, self.least_width)

    def after_clear(self, cells: Cells) -> dict[Cell, Cell]:
        """Return where each cell is once the full rows have gone. Their own cells are left out."""
        full = self.full_rows(cells)
        if not full:
            return {cell: cell for cell in cells}
        places = {}
        for x, y in cells:
            if y not in full:
                full_below = sum(row < y for row in full)
                places[x, y] = x, y - full_below
        return places

    def cleared(self, cells: Cells) -> Cells:
        """Return the cells after the full rows have gone, and those above them have dropped."""
        return frozenset(self.after_clear(cells).values())


@lru_cache(maxsize=64)
def _full_rows(cells: Cells, width: int) -> list[int]:
    counts = Counter([y for _, y in cells])
    return sorted(y for y in counts if counts[y] == width)


@lru_cache(maxsize=8192)
def _is_inside(piece: Cells, floor: int, width: int) -> bool:
    return all(0 <= x < width and y >= floor for x, y in piece)
