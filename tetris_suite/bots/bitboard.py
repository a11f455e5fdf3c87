"""A bitboard is a whole board in one integer, so that one operation acts on every cell.

A bot rates thousands of boards for each piece. A Python loop over 200 cells is far too slow for
that, but a shift or an `&` on a 200-bit integer costs little more than one on a small integer.

Cell (x, y) is bit `y * stride + x`, where the stride is the width plus one. So each row ends in a
*spare bit*, which is 0 in every board. A grid 4 wide has these bits:

    row 1:   5  6  7  8 | 9
    row 0:   0  1  2  3 | 4

The same few tricks recur throughout the package.

*Shifts move every cell.* `cells << 1` moves them one column right, and `cells >> 1` one left.
`cells << stride` moves them one row up, and `cells >> stride` one down. A cell that is pushed past
a wall lands on a spare bit, and not in another row. So `empty & (board << 1)` is every empty cell
with a filled one to its left, and `bit_count()` says how many those are.

*A carry tests a whole row.* Adding 1 to a row carries into its spare bit only if all its cells are
filled. So `(board + left_column) & spare_bits` marks the full rows. Adding a full row in place of 1
carries unless the row is empty, and so marks the rows that have any cell. A set of rows is always
given like this, by their spare bits.

*The profile shows the holes.* A board's profile is the board with each column filled up to its top
cell. `profile ^ board` is the holes. A piece that falls straight down rests on the profile.

*A set of places is an integer too.* A piece's anchor is the bottom left corner of the rectangle
round its cells. With a bit at each anchor, one shift moves a piece from all its places at once.
"""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from functools import cache, lru_cache

from tetris_suite.core.rules.shapes import ROTATIONS, Cell, outline

TALLEST_PIECE = 4
"""No piece spans more rows than this."""

_COLUMNS_A_BAND = 3
_BANDS_KEPT = 4096


@dataclass(frozen=True, slots=True)
class Placement:
    """A placement is a place where a piece can come to rest, whatever the board."""

    cells: int
    beneath: int
    """The piece adds these to a board's profile: its cells, and all beneath them."""
    rim: int
    """The rim is the cells that touch the piece, and the spare bits of the rows below its top."""
    landing_height: float
    """This is the row of the piece's middle."""
    ceilings: dict[int, float] = field(default_factory=dict, compare=False)
    """`rating` remembers here the most that the piece can earn, by the filled part of its rim."""


class BitGrid:
    """A grid has the masks and the pieces' outlines for all the bitboards of one size.

    `rows` counts hidden rows too. A cell that is left above the first `safe_rows`, or in one of
    the `spawn_cells`, loses the game. Get a grid from `grid_of`, so that its caches are shared.
    """

    def __init__(
        self, width: int, rows: int, safe_rows: int, spawn_cells: Iterable[Cell] = ()
    ) -> None:
        self.width = width
        self.rows = rows
        self.safe_rows = safe_rows
        self.stride = width + 1
        self.bottom_row = (1 << width) - 1
        self.left_column = self.area(range(1), range(rows))
        self.spare_bits = self.left_column << width
        self.fatal = self.area(range(width), range(safe_rows, rows)) | self.board(spawn_cells)
        """A board that has any of these cells has lost."""
        self.outlines = {shape: self._outlines_of(shape) for shape in ROTATIONS}
        """Each shape has an outline for each rotation. Rotations that look alike share one."""
        self._distinct_outlines = {
            shape: list(dict.fromkeys(outlines)) for shape, outlines in self.outlines.items()
        }

    def board(self, cells: Iterable[Cell]) -> int:
        """Return the bitboard of these cells, without any above, below or right of the grid."""
        width = self.width
        rows = self.rows
        stride = self.stride
        return sum([1 << (y * stride + x) for x, y in cells if x < width and 0 <= y < rows])

    def cells(self, board: int) -> tuple[Cell, ...]:
        """Return the filled cells of a bitboard, from the bottom row up."""
        filled = [index for index in range(board.bit_length()) if board >> index & 1]
        return tuple((index % self.stride, index // self.stride) for index in filled)

    def area(self, columns: range, rows: Iterable[int]) -> int:
        """Return the bitboard of all the cells that are in these columns and these rows."""
        one_row = sum(1 << x for x in columns)
        return sum(one_row << (y * self.stride) for y in rows)

    def stack_height(self, board: int) -> int:
        """Return the number of rows up to and including the highest filled cell."""
        return (board.bit_length() + self.width) // self.stride

    def full_rows(self, board: int) -> int:
        """Return the spare bits of the rows that have no gap."""
        return (board + self.left_column) & self.spare_bits

    def without_rows(self, board: int, spare_bits: int) -> int:
        """Return the board once the rows with these spare bits are cleared."""
        while spare_bits:
            # The highest row goes first, so that the others stay where they are.
            end = spare_bits.bit_length()
            start = end - self.stride
            above = board >> end
            below = board & ((1 << start) - 1)
            board = (above << start) | below
            spare_bits ^= 1 << (end - 1)
        return board

    def profile(self, board: int) -> int:
        """Return the board with its holes filled in."""
        while True:
            filled_below = board | (board >> self.stride)
            if filled_below == board:
                return board
            board = filled_below

    def drops(self, board: int, shape: str) -> list[Placement]:
        """Return where the shape can land, within the grid, if dropped straight from above it."""
        return self.drops_on_profile(self.profile(board), shape)

    def drops_on_profile(self, profile: int, shape: str) -> list[Placement]:
        """Return the same as `drops`, for a caller that has the board's profile already."""
        placements = []
        for one in self._distinct_outlines[shape]:
            placements += one.resting(one.fits(profile))
        return placements

    def _outlines_of(self, shape: str) -> list["Outline"]:
        looks = [outline(cells) for cells in ROTATIONS[shape]]
        shared = {cells: Outline(self, cells) for cells in dict.fromkeys(looks)}
        return [shared[cells] for cells in looks]


grid_of = cache(BitGrid)


class Outline:
    """An outline is how a shape looks at one rotation. It finds the places where that fits."""

    def __init__(self, grid: BitGrid, cells: Collection[Cell]) -> None:
        self.width = 1 + max(x for x, _ in cells)
        self.height = 1 + max(y for _, y in cells)
        self.cells = grid.board(cells)
        """The piece covers these cells when its anchor is at bit 0."""
        self._grid = grid
        self._offsets = [y * grid.stride + x for x, y in cells]

        columns = range(grid.width - self.width + 1)
        self._anchors_in_grid = grid.area(columns, range(grid.rows - self.height + 1))
        self._bands = [
            grid.area(columns[first : first + _COLUMNS_A_BAND], range(grid.rows))
            for first in columns[::_COLUMNS_A_BAND]
        ]
        self._placement_at = cache(self._make_placement)
        self._placements_in_band = lru_cache(_BANDS_KEPT)(self._list_placements)

    def fits(self, board: int) -> int:
        """Return the anchors at which the piece is inside the grid and covers no filled cell."""
        # Shifting the board by a cell's offset lines up what that cell would cover with the anchor.
        first, second, third, fourth = self._offsets
        blocked = (board >> first) | (board >> second) | (board >> third) | (board >> fourth)
        return self._anchors_in_grid ^ (self._anchors_in_grid & blocked)

    def resting(self, anchors: int) -> list[Placement]:
        """Return the placements at those of these anchors that have no other directly below."""
        can_fall = anchors & (anchors << self._grid.stride)
        anchors ^= can_fall
        placements: list[Placement] = []
        # A whole surface seldom recurs, but a band of a few columns does, so bands are cached.
        for band in self._bands:
            placements += self._placements_in_band(anchors & band)
        return placements

    def _list_placements(self, anchors: int) -> list[Placement]:
        placements = []
        while anchors:
            highest = anchors.bit_length() - 1
            anchors ^= 1 << highest
            placements.append(self._placement_at(highest))
        return placements

    def _make_placement(self, anchor_index: int) -> Placement:
        grid = self._grid
        cells = self.cells << anchor_index
        touching = (cells << 1) | (cells >> 1) | (cells << grid.stride) | (cells >> grid.stride)
        rows_below_top = grid.spare_bits & ((1 << cells.bit_length()) - 1)
        return Placement(
            cells=cells,
            beneath=grid.profile(cells),
            rim=(touching & ~grid.spare_bits) | rows_below_top,
            landing_height=anchor_index // grid.stride + (self.height - 1) / 2,
        )
