"""Boards as single integers, so that one operation acts on every cell.

Cell (x, y) is bit `y * stride + x`. Each row ends in a spare bit that is always 0, which keeps a
sideways shift from spilling into the next row.
"""

from collections.abc import Collection, Iterable
from functools import cache
from typing import NamedTuple

from tetris_suite.rules.shapes import TURNS, Cell, outline


class Placement(NamedTuple):
    cells: int
    shadow: int
    """Its cells, and all beneath them."""
    landing_height: float


class Grid:
    """`rows` counts hidden rows too. A cell left above the first `safe_rows` loses the game."""

    def __init__(self, width: int, rows: int, safe_rows: int) -> None:
        self.width = width
        self.rows = rows
        self.stride = width + 1
        self.bottom_row = (1 << width) - 1
        self.left_column = sum(1 << y * self.stride for y in range(rows))
        self.fatal = self.area(range(width), range(safe_rows, rows))
        self.doublings = [self.stride << n for n in range((rows - 1).bit_length())]
        """Shifts by 1, 2, 4... rows, which together spread a cell along its whole column."""
        forms = {
            cells: Form(self, cells) for turns in TURNS.values() for cells in map(outline, turns)
        }
        self.forms = {
            shape: [forms[outline(cells)] for cells in turns] for shape, turns in TURNS.items()
        }
        """By shape and turn. Turns that look alike share one."""
        self._distinct = {shape: list(dict.fromkeys(f)) for shape, f in self.forms.items()}

    def board(self, cells: Iterable[Cell]) -> int:
        width, rows, stride = self.width, self.rows, self.stride
        return sum([1 << y * stride + x for x, y in cells if x < width and 0 <= y < rows])

    def area(self, columns: range, rows: Iterable[int]) -> int:
        row = sum(1 << x for x in columns)
        return sum(row << y * self.stride for y in rows)

    def stack_height(self, board: int) -> int:
        return -(-board.bit_length() // self.stride)

    def profile(self, board: int) -> int:
        """The board with its holes filled in."""
        for shift in self.doublings:
            board |= board >> shift
        return board

    def drops(self, board: int, shape: str) -> list[Placement]:
        """Where the shape lands, within the grid, if dropped straight from above it."""
        profile = self.profile(board)
        placements = []
        for form in self._distinct[shape]:
            placements += form.placements(form.resting(form.fits(profile)))
        return placements


@cache
def grid_of(width: int, rows: int, safe_rows: int) -> Grid:
    return Grid(width, rows, safe_rows)


class Form:
    """One outline of a shape. Its *anchor* is the bottom left corner of the rectangle round it.

    A set of places is an integer too, with a bit at each anchor.
    """

    def __init__(self, grid: Grid, cells: Collection[Cell]) -> None:
        self.width = 1 + max(x for x, _ in cells)
        self.height = 1 + max(y for _, y in cells)
        self.cells = grid.board(cells)
        self._grid = grid
        self._offsets = [y * grid.stride + x for x, y in cells]
        self._in_grid = grid.area(
            range(grid.width - self.width + 1), range(grid.rows - self.height + 1)
        )
        self._placements: dict[int, Placement] = {}

    def fits(self, board: int) -> int:
        a, b, c, d = self._offsets
        return self._in_grid & ~(board >> a | board >> b | board >> c | board >> d)

    def resting(self, anchors: int) -> int:
        """Those with no other of them directly below."""
        return anchors & ~(anchors << self._grid.stride)

    def placements(self, anchors: int) -> list[Placement]:
        found = []
        known = self._placements
        while anchors:
            index = anchors.bit_length() - 1
            anchors ^= 1 << index
            found.append(known.get(index) or self._place(index))
        return found

    def _place(self, index: int) -> Placement:
        cells = self.cells << index
        middle = index // self._grid.stride + (self.height - 1) / 2
        placement = self._placements[index] = Placement(cells, self._grid.profile(cells), middle)
        return placement
