"""How good a placement is: a weighted sum of nine features. docs/bots.md defines them."""

from collections.abc import Iterable
from math import inf
from typing import NamedTuple

from tetris_suite.bots.grid import Grid, Placement


class Weights(NamedTuple):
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


class Outcome(NamedTuple):
    rating: float
    cells: int
    board: int
    """With the piece in it and complete rows gone."""


def best_outcomes(
    grid: Grid, board: int, placements: Iterable[Placement], count: int, weights: Weights = DT_10
) -> list[Outcome]:
    """The `count` best, best first. Wells and hole depth must not have positive weights.

    The features are spelled out in one loop, as a call for each would halve the speed.
    """
    per_height, per_eroded, per_row_edge, per_column_edge, per_hole = weights[:5]
    per_well, per_buried, per_holed_row, per_step = weights[5:]
    stride, bottom_row, fatal, doublings = grid.stride, grid.bottom_row, grid.fatal, grid.doublings
    two_rows, most_for_steps = 2 * stride, 5 * max(per_step, 0)

    # Short integers are quicker, so the rows that no piece can reach are left out.
    rows = min(grid.rows, grid.stack_height(board) + 4)
    left_column = grid.left_column & (1 << rows * stride) - 1
    spare_bits, inside = left_column << grid.width, left_column * bottom_row
    for_empty_rows = per_row_edge * 2 * (grid.rows - rows)
    old_profile = grid.profile(board)

    best: list[Outcome] = []
    to_beat = -inf
    for cells, shadow, landing_height in placements:
        after = board | cells
        rating = for_empty_rows + per_height * landing_height
        # Adding 1 to a complete row carries into its spare bit.
        if complete := (after + left_column) & spare_bits:
            in_complete_rows = cells & (complete - (complete >> grid.width))
            rating += per_eroded * complete.bit_count() * in_complete_rows.bit_count()
            after = _without_rows(after, complete, stride)
            profile = grid.profile(after)
        else:
            profile = old_profile | shadow

        empty = inside ^ after
        edges = empty ^ empty << 1
        rating += per_row_edge * edges.bit_count()
        rating += per_column_edge * (after ^ (after << stride | bottom_row)).bit_count()
        if holes := profile ^ after:
            rating += per_hole * holes.bit_count()
            rating += per_holed_row * ((holes + inside) & spare_bits).bit_count()
        if rating + most_for_steps < to_beat:
            continue

        if holes:
            for shift in doublings:
                holes |= holes << shift
            rating += per_buried * (holes & after).bit_count()

        wells = edges & edges >> 1 & empty
        while (deeper := wells | wells >> stride & empty) != wells:
            wells = deeper
        while wells:
            rating += per_well * wells.bit_count()
            wells &= wells >> stride

        surface = profile ^ (profile << stride | bottom_row)
        beside = surface >> 1
        rating += per_step * (
            (surface & beside != 0)
            + (surface & beside >> stride != 0)
            + (surface & beside >> two_rows != 0)
            + (surface >> stride & beside != 0)
            + (surface >> two_rows & beside != 0)
        )

        if after & fatal:
            rating += LOSS
        if rating >= to_beat:
            best.append(Outcome(rating, cells, after))
            if len(best) >= count:
                best.sort(reverse=True)
                del best[count:]
                to_beat = best[-1].rating
    return sorted(best, reverse=True)


def _without_rows(board: int, spare_bits: int, stride: int) -> int:
    while spare_bits:
        end = spare_bits.bit_length()
        spare_bits ^= 1 << end - 1
        start = end - stride
        board = board >> end << start | board & (1 << start) - 1
    return board
