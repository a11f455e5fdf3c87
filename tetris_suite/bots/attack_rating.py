"""Rate a board by how well it is set up to attack.

A good board is low and even, has no holes, and is ready for one of the two big attacks. A *well*
is a column that is open from above and is the only gap in its rows, where an I can clear four
lines. A *T-slot* is a *notch* with an overhang, into which a T can only get by rotating:

    a notch     # . . . #       a T-slot     # # . . .
                # # . # #                    # . . . #
                                             # # . # #

A T-slot's overhang makes a hole, which would be rated as bad. So a board with a slot is rated as it
will be once the T is in it.

The features are counted with the tricks that `bitboard` explains. The *sky* is the empty cells that
have no filled one above them. docs/reference/bot-internals.md defines each feature.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from tetris_suite.bots.bitboard import BitGrid


class AttackWeights(NamedTuple):
    """Each weight is what one unit of that feature adds to a rating. A row of attack adds 100."""

    # These are counted on the board that a line of play ends with.
    holes: float
    rows_with_holes: float
    hole_depth: float
    overhangs: float
    row_transitions: float
    steps: float
    deep_steps: float
    well_depth: float
    well_at_wall: float
    well_near_wall: float
    cells: float
    height: float
    danger: float
    notch: float
    slot_0: float
    slot_1: float
    slot_2: float
    # `attack_search` counts these: what is in hand at the end, and what happened on the way.
    back_to_back: float
    held_t: float
    held_i: float
    wasted_t: float
    plain_clear: float
    plain_lines: float
    spin_single: float
    four_lines: float


# `python -m benchmarks.tuning` tunes the modern, classic and dig sets by self-play.
MODERN_WEIGHTS = AttackWeights(
    holes=-72.3,
    rows_with_holes=-153.4,
    hole_depth=-13.6,
    overhangs=24.6,
    row_transitions=-22.7,
    steps=-6.2,
    deep_steps=-13.2,
    well_depth=23.6,
    well_at_wall=-13.8,
    well_near_wall=-7.7,
    cells=-1.2,
    height=-7.0,
    danger=-16.5,
    notch=15.9,
    slot_0=3.3,
    slot_1=62.2,
    slot_2=408.1,
    back_to_back=120.4,
    held_t=8.5,
    held_i=8.0,
    wasted_t=-108.9,
    plain_clear=15.5,
    plain_lines=-53.1,
    spin_single=-46.2,
    four_lines=-43.4,
)
CLASSIC_WEIGHTS = AttackWeights(
    holes=-109.5,
    rows_with_holes=-90.7,
    hole_depth=-12.5,
    overhangs=9.0,
    row_transitions=-6.7,
    steps=-4.0,
    deep_steps=-27.4,
    well_depth=46.7,
    well_at_wall=40.2,
    well_near_wall=-16.4,
    cells=0.0,
    height=4.4,
    danger=-8.4,
    notch=0.0,
    slot_0=0.0,
    slot_1=0.0,
    slot_2=0.0,
    back_to_back=0.0,
    held_t=0.0,
    held_i=0.0,
    wasted_t=0.0,
    plain_clear=-58.0,
    plain_lines=-45.7,
    spin_single=0.0,
    four_lines=0.0,
)
"""The classic weights also serve modern rules, when too few pieces are known to plan a spin."""

_NO_WEIGHTS = AttackWeights._make([0.0] * len(AttackWeights._fields))
DIG_WEIGHTS = _NO_WEIGHTS._replace(
    holes=-20.7,
    rows_with_holes=-130.5,
    hole_depth=-40.0,
    overhangs=7.8,
    row_transitions=-15.9,
    steps=-6.4,
    deep_steps=-8.0,
    well_depth=5.4,
    cells=-4.1,
    height=-14.6,
    danger=-6.0,
    plain_lines=16.9,
)
"""Each row of garbage but the top one has a hole, so these weights reward clearing such rows."""
TIDY_WEIGHTS = _NO_WEIGHTS._replace(
    holes=-40.0,
    rows_with_holes=-110.0,
    hole_depth=-10.0,
    overhangs=30.0,
    row_transitions=-8.0,
    steps=-5.0,
    deep_steps=-14.0,
    well_depth=15.0,
    height=-3.0,
    danger=-4.0,
    slot_1=10.0,
    slot_2=20.0,
    four_lines=70.0,
)
"""These weights ask only for a sound stack. A well or a T-slot is neither a fault nor a duty."""

RateBoard = Callable[[int, int, int, bool], float | None]
"""The function `rate` in `board_rater` has this type."""

_DEEPEST_USEFUL_WELL = 4


@lru_cache(maxsize=16)
def board_rater(grid: BitGrid, weights: AttackWeights, has_spins: bool) -> RateBoard:
    """Return a function that rates the boards of this grid.

    That function runs for every position of a search. It is a closure, and is not split further,
    because each attribute that it looked up and each call that it made would slow the whole bot.
    """
    width = grid.width
    stride = grid.stride
    two_rows = 2 * stride
    left_column = grid.left_column
    spare_bits = grid.spare_bits
    inside = spare_bits - left_column
    right_column = spare_bits >> 1
    all_but_right_column = inside ^ right_column
    at_walls = left_column | right_column
    near_walls = (left_column << 1) | (right_column >> 1)
    t_pointing_down = grid.board([(0, 1), (1, 1), (2, 1), (1, 0)])

    for_height = [_height_rating(grid, weights, height) for height in range(2 * grid.rows + 1)]
    for_slot = (weights.slot_0, weights.slot_1, weights.slot_2)
    per_cell = weights.cells
    per_transition = weights.row_transitions
    per_hole = weights.holes
    per_row_with_holes = weights.rows_with_holes
    per_cell_over_hole = weights.hole_depth
    per_overhang = weights.overhangs
    per_step = weights.steps
    per_deep_step = weights.deep_steps

    def with_t_in_slot(board: int, slots: int) -> tuple[int, float]:
        """Return the board after a T-spin in the lowest slot, and what that slot is worth."""
        lowest = slots & -slots
        # Multiplying by a single bit shifts the T there. Its middle is a row and a column in.
        board |= (t_pointing_down * lowest) >> (stride + 1)
        full_rows = (board + left_column) & spare_bits
        lines = full_rows.bit_count()
        if lines == 2:
            board = grid.without_rows(board, full_rows)
        return board, for_slot[lines]

    def rate(board: int, profile: int, garbage: int, needs_slot: bool) -> float | None:
        """Return the board's rating, with `garbage` rows yet to enter.

        With `needs_slot`, return None at once for a board that has no T-slot.
        """
        height = (board.bit_length() + width) // stride
        rating = for_height[height + garbage] + per_cell * board.bit_count()
        sky = inside ^ profile

        # Notches and slots are given by the cell for the T's middle, above a gap one cell wide.
        if has_spins:
            notches = (sky & (board << 1) & (board >> 1)) << stride
            if notches:
                empty = inside ^ board
                overhang_at_left = (empty << 1) & (board >> (stride - 1)) & (sky >> 1)
                overhang_at_right = (empty >> 1) & (board >> (stride + 1)) & (sky << 1)
                slots = notches & (overhang_at_left | overhang_at_right)
                if slots:
                    needs_slot = False
                    board, worth = with_t_in_slot(board, slots)
                    rating += worth
                    profile = grid.profile(board)
                    sky = inside ^ profile
                elif notches & (sky << 1) & (sky >> 1):
                    rating += weights.notch
        if needs_slot:
            return None

        empty = inside ^ board
        rating += per_transition * (empty ^ (empty << 1)).bit_count()

        holes = profile ^ board
        if holes:
            rows_with_holes = (holes + inside) & spare_bits
            two_above = (holes << stride) | (holes << two_rows)
            four_above = two_above | (two_above << two_rows)
            open_to_one_side = holes & ((sky << 1) | (sky >> 1))
            rating += (
                per_hole * holes.bit_count()
                + per_row_with_holes * rows_with_holes.bit_count()
                + per_cell_over_hole * (four_above & board).bit_count()
                + per_overhang * open_to_one_side.bit_count()
            )

        # `n & (n - 1)` is `n` without its lowest bit, and here it drops each row's first gap. The
        # spare bits are set so that no row borrows from the next. A row with none left had one.
        later_gaps = empty & ((empty | spare_bits) - left_column)
        rows_with_one_gap = spare_bits ^ ((later_gaps + inside) & spare_bits)
        well = sky & (rows_with_one_gap - (rows_with_one_gap >> width))
        if well:
            rating += weights.well_depth * min(well.bit_count(), _DEEPEST_USEFUL_WELL)
            if well & at_walls:
                rating += weights.well_at_wall
            elif well & near_walls:
                rating += weights.well_near_wall
            # The well is wanted, so its sides do not count as steps.
            profile |= well

        steps = (profile ^ (profile >> 1)) & all_but_right_column
        deep_steps = steps & (steps >> two_rows)
        return rating + per_step * steps.bit_count() + per_deep_step * deep_steps.bit_count()

    return rate


def _height_rating(grid: BitGrid, weights: AttackWeights, height: int) -> float:
    rows_above_half = max(0, height - grid.safe_rows / 2)
    return weights.height * height + weights.danger * rows_above_half**2
