"""How good a board is for attacking. docs/bot-internals.md defines the features."""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from tetris_suite.bots.bitboard import Grid, without_rows


class Weights(NamedTuple):
    """A row of attack is worth 100. Each field names what it counts."""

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
    back_to_back: float
    held_t: float
    held_i: float
    wasted_t: float
    plain_clear: float
    plain_lines: float
    spin_single: float
    four_lines: float


RateBoard = Callable[[int, int, int, bool], float | None]
_WELL_DEPTH = 4


@lru_cache(16)
def board_rater(grid: Grid, weights: Weights, has_spins: bool) -> RateBoard:
    """It is a closure, as it rates every position and attributes would cost a tenth more."""
    stride, width, w = grid.stride, grid.width, weights
    two_rows = 2 * stride
    left = grid.area(range(1), range(grid.rows))
    spare = left << width
    inside = spare - left
    has_right_neighbour = inside ^ spare >> 1
    walls = left | spare >> 1
    near_walls = left << 1 | spare >> 2
    t_cells = 2 | 7 << stride
    slots = w.slot_0, w.slot_1, w.slot_2
    by_height = [
        w.height * height + w.danger * max(0, height - grid.safe_rows / 2) ** 2
        for height in range(2 * grid.rows + 1)
    ]
    w_holes, w_rows_with_holes, w_hole_depth, w_overhangs, w_transitions, w_steps = w[:6]
    w_deep_steps, w_well_depth, w_at_wall, w_near_wall, w_cells = w[6:11]

    def rate(board: int, profile: int, garbage: int, needs_slot: bool) -> float | None:
        """`garbage` is rows yet to enter. With `needs_slot`, None unless there is a T-slot."""
        height = -(-board.bit_length() // stride)
        rating = by_height[height + garbage] + w_cells * board.bit_count()
        sky = inside ^ profile
        # Where the middle of a T that points down would have both corners beneath it filled.
        notches = has_spins and (sky & board << 1 & board >> 1) << stride
        if notches:
            empty = inside ^ board
            found = notches & (
                empty << 1 & board >> stride - 1 & sky >> 1
                | empty >> 1 & board >> stride + 1 & sky << 1
            )
            if found:
                # The board is rated as it will be after the spin, so the overhang costs nothing.
                needs_slot = False
                board |= t_cells * (found & -found) >> stride + 1
                complete = (board + left) & spare
                lines = complete.bit_count()
                rating += slots[lines]
                if lines == 2:
                    board = without_rows(board, complete, stride)
                profile = grid.profile(board)
                sky = inside ^ profile
            elif notches & sky << 1 & sky >> 1:
                rating += w.notch
        if needs_slot:
            return None

        empty = inside ^ board
        rating += w_transitions * (empty ^ empty << 1).bit_count()
        if holes := profile ^ board:
            above = holes << stride
            above |= above << stride
            rating += (
                w_holes * holes.bit_count()
                + w_rows_with_holes * ((holes + inside) & spare).bit_count()
                + w_hole_depth * ((above | above << two_rows) & board).bit_count()
                + w_overhangs * (holes & (sky << 1 | sky >> 1)).bit_count()
            )
        # Taking 1 from each row removes its first gap, and leaves none in a row that had only one.
        ready = spare ^ ((empty & (empty | spare) - left) + inside) & spare
        if well := sky & ready - (ready >> width):
            rating += w_well_depth * min(well.bit_count(), _WELL_DEPTH)
            rating += w_at_wall if well & walls else w_near_wall if well & near_walls else 0
            profile |= well
        steps = (profile ^ profile >> 1) & has_right_neighbour
        deep = steps & steps >> two_rows
        return rating + w_steps * steps.bit_count() + w_deep_steps * deep.bit_count()

    return rate
