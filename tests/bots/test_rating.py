from dataclasses import fields
from itertools import pairwise
from random import Random

import pytest

from tests.bots.boards import cells_in, rough_cells
from tetris_suite.bots.bitboard import grid_of
from tetris_suite.bots.rating import DT_10, LOSS, Rater, SurvivalWeights, best_rated
from tetris_suite.core.rules.shapes import SHAPES

SIZES = [(10, 20), (10, 10), (4, 4), (5, 9), (26, 6)]
FEATURES = [field.name for field in fields(SurvivalWeights)]


def plain_features(width, height, board, piece):
    """The nine features cell by cell, and the cells that are left."""
    both = board | piece
    gone = [y for y in range(height) if all((x, y) in both for x in range(width))]
    left = {(x, y - sum(g < y for g in gone)) for x, y in both if y not in gone}

    def full(x, y):
        return x < 0 or x >= width or y < 0 or (x, y) in left

    tops = [max((y + 1 for c, y in left if c == x), default=0) for x in range(width)]
    holes = {(x, y) for x in range(width) for y in range(tops[x]) if not full(x, y)}
    wells = 0
    for x in range(width):
        depth = 0
        for y in reversed(range(height)):
            if full(x, y):
                depth = 0
            elif depth or (full(x - 1, y) and full(x + 1, y)):
                depth += 1
                wells += depth
    rows = [y for _, y in piece]
    return {
        "landing_height": (min(rows) + max(rows)) / 2,
        "eroded_cells": len(gone) * sum(y in gone for y in rows),
        "row_transitions": sum(
            full(x, y) != full(x + 1, y) for y in range(height) for x in range(-1, width)
        ),
        "column_transitions": sum(
            full(x, y) != full(x, y + 1) for x in range(width) for y in range(-1, height)
        ),
        "holes": len(holes),
        "wells": wells,
        "hole_depth": sum(any((x, below) in holes for below in range(y)) for x, y in left),
        "rows_with_holes": len({y for _, y in holes}),
        "diversity": len({b - a for a, b in pairwise(tops) if abs(b - a) <= 2}),
    }, left


def cases(width, height, count):
    """Boards, each with every place where some shape could rest, sealed caves included."""
    grid, random = grid_of(width, height, height), Random(width * height)
    for _ in range(count):
        board, shape = grid.board(rough_cells(random, width, height)), random.choice(SHAPES)
        forms = dict.fromkeys(grid.outlines[shape])
        if placements := [place for form in forms for place in form.resting(form.fits(board))]:
            yield grid, board, placements


@pytest.mark.slow
@pytest.mark.parametrize(("width", "height"), SIZES)
def test_each_feature_equals_a_count_cell_by_cell(width, height):
    raters = {
        name: Rater(
            grid_of(width, height, height), height, SurvivalWeights(*(name == f for f in FEATURES))
        )
        for name in FEATURES
    }
    seen = set()
    rows = [(1 << width) - 1 << y * (width + 1) for y in range(height)]
    for grid, board, placements in cases(width, height, 40):
        completing = [p for p in placements if any(row & ~(board | p.cells) == 0 for row in rows)]
        for place in placements[:: 2 * width] + completing[:1]:
            piece = cells_in(grid, place.cells)
            expected, left = plain_features(width, height, cells_in(grid, board), piece)
            rated = {n: r.rate(board, grid.profile(board), place) for n, r in raters.items()}
            assert {name: rating for name, (rating, _) in rated.items()} == expected
            assert cells_in(grid, rated["wells"][1]) == left
            seen |= {name for name, value in expected.items() if value}
    assert seen == set(FEATURES)


@pytest.mark.slow
@pytest.mark.parametrize(("width", "height"), SIZES)
def test_ceilings_never_rule_out_one_of_the_best(width, height):
    rater = Rater(grid_of(width, height, height), height, DT_10)
    for grid, board, placements in cases(width, height, 100):
        profile = grid.profile(board)
        ratings = sorted((rater.rate(board, profile, p)[0] for p in placements), reverse=True)
        for count in (1, 3):
            best = best_rated(grid, board, placements, count)
            assert [outcome.rating for outcome in best] == pytest.approx(ratings[:count])


def test_a_losing_placement_comes_after_all_others():
    grid = grid_of(10, 4, 3)
    outcomes = best_rated(grid, 0, grid.drops(0, "I"), 99)
    assert [outcome.rating < LOSS for outcome in outcomes] == [False] * 7 + [True] * 10
