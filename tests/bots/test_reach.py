from random import Random

import pytest

from benchmarks.bot_games import view_of
from tests.bots.boards import cells_in, rough_cells
from tests.support.pictures import cells_of, new_game, piece_of, press
from tetris_suite.bots.bitboard import grid_of
from tetris_suite.bots.reach import RotationRule, reachable, route, t_spins
from tetris_suite.bots.situation import situation_in
from tetris_suite.core.rules.board import Board
from tetris_suite.core.rules.rotation import rotated
from tetris_suite.core.rules.rule_sets import RULE_SETS
from tetris_suite.core.rules.shapes import SHAPES

SHIFTS = {"LEFT": (-1, 0), "RIGHT": (1, 0), "DOWN": (0, -1)}
ROTATIONS = {"ROTATE": 1, "CCW": -1}


def pressed(board, piece, key, kicks):
    """By the game's own rules."""
    if key in SHIFTS:
        return moved if board.fits(moved := piece.moved(*SHIFTS[key])) else piece
    return (rotated(board, piece, ROTATIONS[key], kicks) or [piece])[0]


def every_position(board, start, kicks):
    found, pending = {start}, [start]
    while pending:
        piece = pending.pop()
        new = {pressed(board, piece, key, kicks) for key in SHIFTS | ROTATIONS} - found
        found |= new
        pending += new
    return found


@pytest.mark.slow
@pytest.mark.parametrize("kicks", [False, True])
@pytest.mark.parametrize(
    ("rules", "width", "height"),
    [("classic", 10, 10), ("classic", 4, 8), ("classic", 6, 4), ("modern", 7, 6)],
)
def test_placements_are_just_those_that_keys_reach_and_routes_get_there(
    rules, width, height, kicks
):
    random, rows = Random(width), height + RULE_SETS[rules].hidden_rows
    grid, rule = grid_of(width, rows, height), RotationRule.KICKS if kicks else RotationRule.PLAIN
    checked = 0
    for _ in range(15):
        cells = rough_cells(random, width, height - 1)
        lines = ("".join(".O"[(x, y) in cells] for x in range(width)) for y in range(rows))
        board, bits = Board(width, height, tuple(lines)), grid.board(cells)
        if not (start := RULE_SETS[rules].spawn(board, random.choice(SHAPES))):
            continue
        for key in random.choices([*SHIFTS, *ROTATIONS], k=random.choice((0, 6))):
            start = pressed(board, start, key, kicks)

        placements = reachable(grid, bits, start, rule)
        rests = {grid.board(board.dropped(p).cells) for p in every_position(board, start, kicks)}
        assert sorted(place.cells for place in placements) == sorted(rests)
        for place in placements:
            piece = start
            for key in route(grid, bits, start, rule, place.cells):
                piece = pressed(board, piece, key, kicks)
            assert set(board.dropped(piece).cells) == cells_in(grid, place.cells)
            checked += 1
    assert checked > 40


def route_in(picture, target, rule=RotationRule.PLAIN):
    rows = picture.split()
    grid = grid_of(len(rows[0]), len(rows), len(rows))
    board = grid.board(cell for cell, letter in cells_of(picture).items() if letter.isupper())
    return route(grid, board, piece_of(picture), rule, grid.board(cells_of(target)))


def test_a_piece_slides_under_an_overhang():
    keys = route_in("..oo ..oo II.. .... ....", "oo.. oo..")
    assert keys == ("DOWN", "DOWN", "DOWN", "LEFT", "LEFT")


def test_there_is_no_route_into_a_sealed_cave():
    assert route_in("..oo ..oo III. .... ....", "oo.. oo..") is None


def test_with_unknown_pivots_a_piece_leaves_the_wall_and_rotates_clockwise():
    picture, target = "...... ...ttt ....t. ...... ...... ......", "...t.. ...tt. ...t.."
    assert route_in(picture, target) == ("CCW", "LEFT")
    assert route_in(picture, target, RotationRule.UNKNOWN) == ("LEFT", "ROTATE", "ROTATE", "ROTATE")
    assert route_in(picture, target, RotationRule.NONE) is None


@pytest.mark.slow
def test_every_spin_that_is_found_is_one_by_the_rules_with_the_keys_that_are_found():
    kinds = []
    for seed in range(150):
        random = Random(seed)
        rows = ["".join(random.choices("O.", (3, 2), k=9)) + "." for _ in range(4)]
        if seed % 2:
            rows = [row[::-1] for row in rows]
        start = {"on": " ".join(reversed(rows)), "rules": "modern", "kicks": seed % 5 > 0}
        at = situation_in(view_of(new_game("T", **start)))
        for cells, kind in t_spins(at.grid, at.board, at.piece, at.rule).items():
            game = press(new_game("T", **start), " ".join(at.spin_route_to(cells)))
            assert at.grid.board(game.piece.cells) == cells
            press(game, "DROP")
            assert game.last_clear.award.spin in (kind, "full")  # The last kick makes it full.
            kinds.append(kind)
    assert min(kinds.count("full"), kinds.count("mini")) > 5
