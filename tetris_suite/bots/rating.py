"""How good a placement is: a weighted sum of nine features. See docs/bot-internals.md."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from math import inf
from typing import NamedTuple

from tetris_suite.bots.bitboard import Grid, Placement, without_rows


@dataclass(frozen=True)
class Weights:
    landing_height: float
    eroded_cells: float
    row_transitions: float
    column_transitions: float
    holes: float
    wells: float
    hole_depth: float
    rows_with_holes: float
    diversity: float


DT_10 = Weights(-2.18, 2.42, -2.17, -3.31, 0.95, -2.22, -0.81, -9.65, 1.27)
"""From Scherrer, Ghavamzadeh, Gabillon, Lesner and Geist, "Approximate Modified Policy Iteration
and its Application to the Game of Tetris", JMLR 16 (2015)."""

LOSS = -1e6
"""Added to the rating of a placement that ends the game."""

# Five kinds of step are all there are. The rest allows for rounding.
_MOST_FOR_SURFACE = 5 * DT_10.diversity + 1e-6


class Outcome(NamedTuple):
    """A placement's rating, its cells, and the board once it has locked and lines are cleared."""

    rating: float
    cells: int
    board: int


def best_outcomes(
    grid: Grid, board: int, placements: Sequence[Placement], count: int
) -> list[Outcome]:
    """The `count` that DT-10 rates highest, best first.

    Each placement has a ceiling, which its rating cannot pass and which costs one look-up. They
    are rated from the highest ceiling down, and after two or three the rest cannot win.
    """
    rater = _rater(grid, min(grid.rows, grid.stack_height(board) + 4))
    profile = grid.profile(board)
    holes = profile ^ board
    spare_bits, plus_one = rater.spare_bits, board + rater.left_column
    marked = board | rater.rows_with(holes) if holes else board
    # There is no ceiling for a piece that completes a row or fills a hole.
    ceilings = [
        inf
        if (plus_one + place.cells) & spare_bits or (holes and holes & place.cells)
        else place.ceilings.get(marked & place.rim) or _learn_ceiling(grid, place, marked)
        for place in placements
    ]
    base = rater.body(board, profile) + _MOST_FOR_SURFACE

    best: list[Outcome] = []
    to_beat = -inf
    for ceiling in sorted(ceilings, reverse=True):
        if base + ceiling < to_beat:
            break
        index = ceilings.index(ceiling)
        ceilings[index] = -inf
        rating, after = rater.rate(board, profile, placements[index])
        if rating >= to_beat:
            best.append(Outcome(rating, placements[index].cells, after))
            best.sort(reverse=True)
            if len(best) >= count:
                del best[count:]
                to_beat = best[-1].rating
    return best


class Rater:
    """The features, for boards that stay within the lowest `rows`. Short integers are quicker."""

    def __init__(self, grid: Grid, rows: int, weights: Weights) -> None:
        self.left_column = grid.area(range(1), range(rows))
        self.spare_bits = self.left_column << grid.width
        self._inside = grid.area(range(grid.width), range(rows))
        self._doublings = [grid.stride << n for n in range((rows - 1).bit_length())]
        self._grid = grid
        self._weights = weights
        self._for_empty_rows = weights.row_transitions * 2 * (grid.rows - rows)

    def rate(self, board: int, profile: int, placement: Placement) -> tuple[float, int]:
        """The rating, and the board with the piece in it and its lines cleared."""
        grid, weights = self._grid, self._weights
        board |= placement.cells
        rating = weights.landing_height * placement.landing_height
        # Adding 1 to a complete row carries into its spare bit.
        if complete := (board + self.left_column) & self.spare_bits:
            eroded = placement.cells & (complete - (complete >> grid.width))
            rating += weights.eroded_cells * complete.bit_count() * eroded.bit_count()
            board = without_rows(board, complete, grid.stride)
            profile = grid.profile(board)
        else:
            profile |= placement.beneath
        rating += self.body(board, profile) + self._surface(board, profile)
        return rating + LOSS if board & grid.fatal else rating, board

    def body(self, board: int, profile: int) -> float:
        """The terms for transitions and holes."""
        grid, weights = self._grid, self._weights
        empty = self._inside ^ board
        across = empty ^ empty << 1
        upward = board ^ (board << grid.stride | grid.bottom_row)
        rating = (
            self._for_empty_rows
            + weights.row_transitions * across.bit_count()
            + weights.column_transitions * upward.bit_count()
        )
        if profile != board:
            holes = profile ^ board
            rating += weights.holes * holes.bit_count()
            rating += weights.rows_with_holes * self.rows_with(holes).bit_count()
            for shift in self._doublings:
                holes |= holes << shift
            rating += weights.hole_depth * (holes & board).bit_count()
        return rating

    def rows_with(self, cells: int) -> int:
        """The spare bits of the rows that have any of these cells."""
        return (cells + self._inside) & self.spare_bits

    def _surface(self, board: int, profile: int) -> float:
        """The terms for wells and diversity."""
        stride = self._grid.stride
        empty = self._inside ^ board
        wells = empty ^ (empty & (empty << 1 | empty >> 1))
        while wells and (deeper := wells | wells >> stride & empty) != wells:
            wells = deeper
        depths = 0
        while wells:
            depths += wells.bit_count()
            wells &= wells >> stride

        tops = profile ^ (profile << stride | self._grid.bottom_row)
        beside = tops >> 1
        steps = 1 if tops & beside else 0
        for rise in (stride, 2 * stride):
            if tops & beside >> rise:
                steps += 1
            if tops >> rise & beside:
                steps += 1
        return self._weights.wells * depths + self._weights.diversity * steps


@cache
def _rater(grid: Grid, rows: int) -> Rater:
    return Rater(grid, rows, DT_10)


def _learn_ceiling(grid: Grid, placement: Placement, marked: int) -> float:
    """The most that a piece can add to the board's `body`, judging by its rim alone.

    `marked` is the board, with the spare bit set in each row that has a hole.
    """
    rater, cells, rim = _rater(grid, grid.rows), placement.cells, marked & placement.rim
    holed_rows = rim & grid.spare_bits
    around = rim ^ holed_rows
    # With each board as its own profile there are no holes, which leaves the transitions.
    ceiling = rater.body(around | cells, around | cells) - rater.body(around, around)
    ceiling += DT_10.landing_height * placement.landing_height

    # A gap under the piece is a new hole, with maybe more below it. Those earn their weight in
    # rows that had a hole already, and in any other row they cost more than they earn.
    gaps = cells >> grid.stride & ~(cells | around)
    new_rows = (rater.rows_with(gaps) & ~holed_rows).bit_count()
    for_each_gap = DT_10.hole_depth + DT_10.holes * (holed_rows.bit_count() + new_rows)
    ceiling += for_each_gap * gaps.bit_count() + DT_10.rows_with_holes * new_rows
    placement.ceilings[rim] = ceiling
    return ceiling
