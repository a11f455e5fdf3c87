"""Rate placements for survival, and find the best few without rating them all.

A rating is a weighted sum of nine features, which docs/reference/bot-internals.md defines. They are
counted with the tricks that `bitboard` explains. The *body* terms count transitions and holes, and
the *surface* terms count wells and steps.

A piece has about 34 placements, and most are plainly bad. What a placement can add to the body
terms is limited by the cells that touch it, its *rim*, and the same rims come up again and again.
So each placement remembers that limit, its *ceiling*, for each rim that it has met. `best_rated`
rates placements in full from the highest ceiling down, and stops when no other could win, which is
usually after two or three. The result is the same as if it had rated them all.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from math import inf
from typing import NamedTuple

from tetris_suite.bots.bitboard import TALLEST_PIECE, BitGrid, Placement


@dataclass(frozen=True)
class SurvivalWeights:
    """Each weight is what one unit of that feature adds to a rating."""

    landing_height: float
    eroded_cells: float
    row_transitions: float
    column_transitions: float
    holes: float
    wells: float
    hole_depth: float
    rows_with_holes: float
    diversity: float


DT_10 = SurvivalWeights(
    landing_height=-2.18,
    eroded_cells=2.42,
    row_transitions=-2.17,
    column_transitions=-3.31,
    holes=0.95,
    wells=-2.22,
    hole_depth=-0.81,
    rows_with_holes=-9.65,
    diversity=1.27,
)
"""DT-10 is from Scherrer, Ghavamzadeh, Gabillon, Lesner and Geist, "Approximate Modified Policy
Iteration and its Application to the Game of Tetris", JMLR 16 (2015)."""

LOSS = -1e6
"""A placement that ends the game has this added to its rating."""

_KINDS_OF_STEP = 5
_ROUNDING = 1e-6
_MOST_FOR_SURFACE = _KINDS_OF_STEP * DT_10.diversity + _ROUNDING


class RatedPlacement(NamedTuple):
    """A rated placement is where a piece goes, how good that is, and the board that results."""

    rating: float
    cells: int
    board: int
    """The piece has locked in this board, and its lines are cleared."""


def best_rated(
    grid: BitGrid, board: int, placements: Sequence[Placement], count: int = 1
) -> list[RatedPlacement]:
    """Return the `count` placements that DT-10 rates highest, best first."""
    rater = _rater(grid, min(grid.rows, grid.stack_height(board) + TALLEST_PIECE))
    profile = grid.profile(board)
    ceilings = rater.ceilings(board, profile, placements)
    base = rater.body(board, profile) + _MOST_FOR_SURFACE

    best: list[RatedPlacement] = []
    to_beat = -inf
    for ceiling in sorted(ceilings, reverse=True):
        if base + ceiling < to_beat:
            break
        # Sorting bare numbers and looking up the few that matter is quicker than sorting pairs.
        index = ceilings.index(ceiling)
        ceilings[index] = -inf
        placement = placements[index]
        rating, after = rater.rate(board, profile, placement)
        if rating >= to_beat:
            best.append(RatedPlacement(rating, placement.cells, after))
            best.sort(reverse=True)
            if len(best) >= count:
                del best[count:]
                to_beat = best[-1].rating
    return best


class Rater:
    """A rater counts the features of boards that stay within the lowest `rows` of a grid.

    It leaves out the empty rows above, because shorter integers are quicker.
    """

    def __init__(self, grid: BitGrid, rows: int, weights: SurvivalWeights) -> None:
        self._grid = grid
        self._weights = weights
        self._left_column = grid.area(range(1), range(rows))
        self._spare_bits = self._left_column << grid.width
        self._inside = grid.area(range(grid.width), range(rows))
        # Shifts by 1, 2, 4... rows spread a cell to the top of its column in a few steps.
        self._shifts_to_top = [grid.stride << n for n in range((rows - 1).bit_length())]
        # A row that is left out still has a transition at each wall.
        self._for_rows_left_out = weights.row_transitions * 2 * (grid.rows - rows)

    def rate(self, board: int, profile: int, placement: Placement) -> tuple[float, int]:
        """Return the rating, and the board with the piece in it and its lines cleared."""
        grid = self._grid
        weights = self._weights
        board |= placement.cells
        rating = weights.landing_height * placement.landing_height
        full_rows = (board + self._left_column) & self._spare_bits
        if full_rows:
            # Taking a row's first bit from its spare bit gives all the cells between them.
            cleared_cells = full_rows - (full_rows >> grid.width)
            eroded = placement.cells & cleared_cells
            rating += weights.eroded_cells * full_rows.bit_count() * eroded.bit_count()
            board = grid.without_rows(board, full_rows)
            profile = grid.profile(board)
        else:
            profile |= placement.beneath
        rating += self.body(board, profile) + self._surface(board, profile)
        if board & grid.fatal:
            rating += LOSS
        return rating, board

    def ceilings(self, board: int, profile: int, placements: Sequence[Placement]) -> list[float]:
        """Return, for each placement, the most that it can add to the board's `body`."""
        holes = profile ^ board
        marked = board
        if holes:
            marked |= self.rows_with(holes)
        ready_to_carry = board + self._left_column
        spare_bits = self._spare_bits

        ceilings = []
        for place in placements:
            # A piece that clears a line or fills a hole changes cells far from its rim.
            if (ready_to_carry + place.cells) & spare_bits or (holes and holes & place.cells):
                ceilings.append(inf)
                continue
            try:
                ceilings.append(place.ceilings[marked & place.rim])
            except KeyError:
                ceilings.append(_learn_ceiling(self._grid, place, marked & place.rim))
        return ceilings

    def body(self, board: int, profile: int) -> float:
        """Return the sum of the terms for transitions and holes."""
        grid = self._grid
        weights = self._weights
        # A spare bit is never empty, so it counts as the walls. The floor is shifted in from below.
        empty = self._inside ^ board
        unlike_left = empty ^ (empty << 1)
        unlike_below = board ^ ((board << grid.stride) | grid.bottom_row)
        rating = (
            self._for_rows_left_out
            + weights.row_transitions * unlike_left.bit_count()
            + weights.column_transitions * unlike_below.bit_count()
        )
        if profile != board:
            holes = profile ^ board
            rating += weights.holes * holes.bit_count()
            rating += weights.rows_with_holes * self.rows_with(holes).bit_count()
            above_holes = holes
            for shift in self._shifts_to_top:
                above_holes |= above_holes << shift
            rating += weights.hole_depth * (above_holes & board).bit_count()
        return rating

    def rows_with(self, cells: int) -> int:
        """Return the spare bits of the rows that have any of these cells."""
        return (cells + self._inside) & self._spare_bits

    def _surface(self, board: int, profile: int) -> float:
        """Return the sum of the terms for wells and diversity."""
        stride = self._grid.stride
        empty = self._inside ^ board

        # A well opens at an empty cell with no empty one beside it, and goes down to a filled cell.
        wells = empty ^ (empty & ((empty << 1) | (empty >> 1)))
        while wells:
            deeper = wells | ((wells >> stride) & empty)
            if deeper == wells:
                break
            wells = deeper
        # Each pass takes the top cell off every well, so a well 3 deep counts 3 + 2 + 1.
        depths = 0
        while wells:
            depths += wells.bit_count()
            wells &= wells >> stride

        # Diversity is how many of the steps from -2 to 2 occur between neighbouring columns.
        tops = profile ^ ((profile << stride) | self._grid.bottom_row)
        tops_to_the_right = tops >> 1
        kinds_of_step = 0
        if tops & tops_to_the_right:
            kinds_of_step += 1
        for rise in (stride, 2 * stride):
            if tops & (tops_to_the_right >> rise):
                kinds_of_step += 1
            if (tops >> rise) & tops_to_the_right:
                kinds_of_step += 1
        return self._weights.wells * depths + self._weights.diversity * kinds_of_step


@cache
def _rater(grid: BitGrid, rows: int) -> Rater:
    return Rater(grid, rows, DT_10)


def _learn_ceiling(grid: BitGrid, placement: Placement, rim: int) -> float:
    """Work out the placement's ceiling from its rim alone, and remember it.

    `rim` has the filled cells that touch the piece, and the spare bits of the rows below its top
    that have a hole.
    """
    rater = _rater(grid, grid.rows)
    rows_with_holes = rim & grid.spare_bits
    before = rim ^ rows_with_holes
    after = before | placement.cells
    # A board that is given as its own profile has no holes, so only the transitions count here.
    ceiling = rater.body(after, profile=after) - rater.body(before, profile=before)
    ceiling += DT_10.landing_height * placement.landing_height

    # A gap under the piece is a new hole, and more may lie unseen below it. DT-10 gives a hole a
    # positive weight, but charges more than that for a row's first hole. So at best, each gap has
    # one more hole below it in every row that has a hole anyway.
    gaps = (placement.cells >> grid.stride) & ~after
    new_rows = (rater.rows_with(gaps) & ~rows_with_holes).bit_count()
    for_each_gap = DT_10.hole_depth + DT_10.holes * (rows_with_holes.bit_count() + new_rows)
    ceiling += for_each_gap * gaps.bit_count() + DT_10.rows_with_holes * new_rows
    placement.ceilings[rim] = ceiling
    return ceiling
