"""Key presses, and the pieces that took more of them than they needed."""

from copy import deepcopy
from itertools import product

import pytest

from tests.support.pictures import new_game, press
from tetris_suite.core.game.game import Action, RepeatedMove
from tetris_suite.core.rules.shapes import SHAPES


def hold_key(game, word, repeats=9, *, is_pressed=True):
    if is_pressed:
        press(game, word)
    for _ in range(repeats):
        game.advance(game.now, RepeatedMove(Action(word), repeat=1))
    return game


def play(game, steps):
    for step in steps:
        if step.startswith("WALL-"):
            hold_key(game, step.removeprefix("WALL-"))
        else:
            press(game, step)
    return game


@pytest.mark.parametrize(
    ("shape", "keys", "fault"),
    [
        ("O", "DROP", None),
        ("O", "LEFT*2 DOWN*5 DROP", None),
        ("O", "LEFT*4 DROP", (3, ("WALL-LEFT", "DROP"))),
        ("O", "RIGHT*3 DROP", (1, ("WALL-RIGHT", "LEFT", "DROP"))),
        ("O", "LEFT RIGHT DROP", (2, ("DROP",))),
        ("O", "ROTATE DROP", (1, ("DROP",))),
        ("T", "ROTATE*3 DROP", (2, ("CCW", "DROP"))),
        ("T", "ROTATE*2 DROP", None),
        ("T", "FLIP DROP", None),
        ("S", "ROTATE LEFT DROP", (1, ("CCW", "DROP"))),
    ],
)
def test_a_fault_comes_with_the_shorter_way(shape, keys, fault):
    game = press(new_game(shape, rules="modern"), keys)
    assert (game.last_fault, game.faults) == (fault, 1 if fault else 0)


@pytest.mark.slow
@pytest.mark.parametrize("rules", ["classic", "modern"])
@pytest.mark.parametrize("shape", SHAPES)
def test_every_way_of_up_to_three_presses_is_judged_by_the_shortest(rules, shape):
    start = new_game(shape, rules=rules)
    steps = ["LEFT", "RIGHT", "WALL-LEFT", "WALL-RIGHT", "ROTATE", "CCW"]
    fewest = {}
    for length in range(4):
        for way in product(steps, repeat=length):
            game = play(new_game(shape, rules=rules), [*way, "DROP"])
            extra = length - fewest.setdefault(game.board, length)
            assert (game.last_fault.extra if game.last_fault else 0) == extra, way
            if extra:
                assert play(deepcopy(start), game.last_fault.shorter).board == game.board


def test_a_held_key_is_one_press():
    game = press(hold_key(hold_key(new_game("O"), "LEFT"), "DOWN"), "DROP")
    assert (game.keys, game.faults) == (3, 0)


def test_a_first_repeat_that_looked_like_a_press_is_taken_back_once():
    game = press(new_game("O"), "LEFT LEFT")
    for _ in range(3):
        game.advance(0, RepeatedMove(Action.LEFT, repeat=2))
    assert (press(game, "DROP").keys, game.faults) == (2, 0)


def test_a_key_that_is_still_held_steers_the_next_piece_with_no_new_press():
    game = press(hold_key(new_game("O"), "LEFT"), "DROP")
    press(hold_key(game, "LEFT", is_pressed=False), "DROP")
    assert (game.keys, game.faults) == (3, 0)
    press(hold_key(game, "LEFT", repeats=1, is_pressed=False), "RIGHT DROP")
    assert game.last_fault == (2, ("DROP",))


def test_presses_before_a_hold_are_not_held_against_the_next_piece():
    assert press(new_game("TO", rules="modern"), "LEFT*3 HOLD DROP").faults == 0


def test_a_tuck_is_not_judged():
    game = new_game("O", on="II.......I .........I .........I")
    press(game, "DOWN*20 LEFT*4 DROP")
    assert (game.board.rows[0], game.faults) == ("OO.......I", 0)


def test_a_shorter_way_that_the_stack_blocks_is_no_fault():
    # Holding LEFT would stop at the tower, and a tap back from there is not this place.
    tower = " ".join(["I........."] * 20)
    assert press(new_game("O", rules="modern", on=tower), "LEFT*3 DROP").faults == 0
