import pytest

from tetris_suite.bots.attack_rating import AttackWeights, board_rater
from tetris_suite.bots.bitboard import grid_of

GRID = grid_of(10, 26, 20)


def counted(feature, picture):
    rows = enumerate(reversed(picture.split()))
    board = GRID.board((x, y) for y, row in rows for x, cell in enumerate(row) if cell == "#")
    weights = AttackWeights(*(float(name == feature) for name in AttackWeights._fields))
    return board_rater(GRID, weights, True)(board, GRID.profile(board), 0, False)


@pytest.mark.parametrize(
    ("picture", "counts"),
    [
        ("###....... ##...##### ###.######", {"slot_2": 1, "holes": 0, "cells": 19}),
        ("....#..... ##...####. ###.######", {"slot_1": 1, "slot_2": 0, "holes": 0}),
        ("##...##### ###.######", {"notch": 1, "slot_2": 0, "well_depth": 1}),
        ("#########. #########. #########.", {"well_depth": 3, "well_at_wall": 1, "steps": 0}),
        ("#......... #......... ##........ #.........", {"holes": 1, "overhangs": 1, "steps": 4}),
        ("###....... ###....... #.#.......", {"hole_depth": 2, "overhangs": 0, "deep_steps": 1}),
    ],
)
def test_features(picture, counts):
    assert {name: counted(name, picture) for name in counts} == counts
