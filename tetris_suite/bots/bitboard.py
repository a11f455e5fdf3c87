"""Boards as single integers, so that one operation acts on every cell.

Cell (x, y) is bit `y * stride + x`. Each row ends in a spare bit that is always 0, which keeps a
sideways shift from spilling into the next row.
"""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from functools import cache, lru_cache, partial

from tetris_suite.core.rules.shapes import ROTATIONS, Cell, outline

_COLUMNS_A_BAND = 3
_BANDS_KEPT = 4096


@dataclass(frozen=True, slots=True)
class Placement:
    """A place where a piece can come to rest."""

    cells: int
    beneath: int
    """Its cells, and all beneath them."""
    rim: int
    """The cells that touch it, and the spare bits of the rows below its top one."""
    landing_height: float
    ceilings: dict[int, float] = field(default_factory=dict, compare=False)
    """What `rating` has worked out for it so far, by the filled part of the rim."""


class Grid:
    """`rows` counts hidden rows too.

    A cell left above the first `safe_rows`, or in the `spawn_cells`, loses the game.
    """

    def __init__(
        self, width: int, rows: int, safe_rows: int, spawn_cells: Iterable[Cell] = ()
    ) -> None:
        self.width = width
        self.rows = rows
        self.safe_rows = safe_rows
        self.stride = width + 1
        self.bottom_row = (1 << width) - 1
        self.spare_bits = self.area(range(width, width + 1), range(rows))
        self.fatal = self.area(range(width), range(safe_rows, rows)) | self.board(spawn_cells)
        form_of = cache(partial(Form, self))
        self.forms = {s: [form_of(outline(cells)) for cells in ROTATIONS[s]] for s in ROTATIONS}
        """By shape and rotation. Rotations that look alike share one."""
        self._distinct = {shape: list(dict.fromkeys(f)) for shape, f in self.forms.items()}

    def board(self, cells: Iterable[Cell]) -> int:
        width, rows, stride = self.width, self.rows, self.stride
        return sum([1 << y * stride + x for x, y in cells if x < width and 0 <= y < rows])

    def area(self, columns: range, rows: Iterable[int]) -> int:
        row = sum(1 << x for x in columns)
        return sum(row << y * self.stride for y in rows)

    def stack_height(self, board: int) -> int:
        return -(-board.bit_length() // self.stride)

    def full_rows(self, board: int) -> int:
        """Their spare bits, into which adding 1 carries."""
        return (board + (self.spare_bits >> self.width)) & self.spare_bits

    def profile(self, board: int) -> int:
        """The board with its holes filled in."""
        while (lower := board | board >> self.stride) != board:
            board = lower
        return board

    def drops(self, board: int, shape: str) -> list[Placement]:
        """Where the shape lands, within the grid, if dropped straight from above it."""
        return self.drops_on(self.profile(board), shape)

    def drops_on(self, profile: int, shape: str) -> list[Placement]:
        placements = []
        for form in self._distinct[shape]:
            placements += form.resting(form.fits(profile))
        return placements


grid_of = cache(Grid)


def without_rows(board: int, spare_bits: int, stride: int) -> int:
    """The rows are given by their spare bits."""
    while spare_bits:
        end = spare_bits.bit_length()
        spare_bits ^= 1 << end - 1
        start = end - stride
        board = board >> end << start | board & (1 << start) - 1
    return board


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
        columns = range(grid.width - self.width + 1)
        self._in_grid = grid.area(columns, range(grid.rows - self.height + 1))
        self._bands = [
            grid.area(columns[x : x + _COLUMNS_A_BAND], range(grid.rows))
            for x in columns[::_COLUMNS_A_BAND]
        ]
        self._placement = cache(self._make_placement)
        self._in_band = lru_cache(_BANDS_KEPT)(self._list_placements)

    def fits(self, board: int) -> int:
        a, b, c, d = self._offsets
        return self._in_grid ^ self._in_grid & (board >> a | board >> b | board >> c | board >> d)

    def resting(self, anchors: int) -> list[Placement]:
        """The placements at those anchors that have no other directly below."""
        anchors ^= anchors & anchors << self._grid.stride
        placements: list[Placement] = []
        # The anchors of a few columns recur often enough to be looked up together.
        for band in self._bands:
            placements += self._in_band(anchors & band)
        return placements

    def _list_placements(self, anchors: int) -> list[Placement]:
        placements = []
        while anchors:
            index = anchors.bit_length() - 1
            anchors ^= 1 << index
            placements.append(self._placement(index))
        return placements

    def _make_placement(self, index: int) -> Placement:
        grid, cells = self._grid, self.cells << index
        touching = cells << 1 | cells >> 1 | cells << grid.stride | cells >> grid.stride
        rim = touching & ~grid.spare_bits | grid.spare_bits & (1 << cells.bit_length()) - 1
        middle = index // grid.stride + (self.height - 1) / 2
        return Placement(cells, grid.profile(cells), rim, middle)
