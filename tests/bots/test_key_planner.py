from dataclasses import replace

import pytest

from benchmarks.bot_games import view_of
from tests.support.pictures import new_game, press
from tetris_suite.bots.key_planner import KeyPlanner
from tetris_suite.bots.styles import SurviveStyle
from tetris_suite.client import Piece

DEEP_WELL = "OOOOOOOOO. " * 4


def test_it_keeps_to_its_place_while_gravity_pulls():
    game, planner = new_game("I", on=DEEP_WELL), KeyPlanner(SurviveStyle("normal", 1))
    while not game.pieces:
        press(game, planner.keys(view_of(game))[0] + " DOWN")
    assert game.lines == 4


def test_it_chooses_again_when_its_place_is_out_of_reach():
    game, planner = (
        new_game("O", on="......I... ......I... OOOOOOOO.. OOOOOOOO.."),
        KeyPlanner(SurviveStyle("normal", 1)),
    )
    assert planner.keys(view_of(game)) == ["RIGHT"] * 4 + ["DROP"]
    press(game, "DOWN*16")
    assert "RIGHT" not in planner.keys(view_of(game))


def test_a_key_that_does_nothing_is_tried_again_lower_and_then_given_up():
    game, planner = new_game("I", on=DEEP_WELL), KeyPlanner(SurviveStyle("normal", 1))
    pressed = []
    while not game.pieces:
        view = view_of(game)
        key = planner.keys(view)[0]
        pressed.append("turn" if key in ("ROTATE", "CCW") else key)
        if pressed[-1] != "turn":
            press(game, key)
        planner.note(view, [key], had_effect=pressed[-1] != "turn")
    assert pressed[:6] == ["turn", "DOWN"] * 3
    assert "turn" not in pressed[6:]


def test_it_stops_sliding_on_a_quiz_engine_that_gave_it_no_time_to():
    view = view_of(new_game("O", on="OOOOO..... OOO....... OOO....OOO"))
    planner = KeyPlanner(SurviveStyle("normal", 1))

    def keys(number):
        piece = replace(view.piece, n=number, turn=None)
        return planner.keys(replace(view, extended=False, width_known=True, piece=piece))

    assert keys(1)[-3:] == ["DOWN", "LEFT", "LEFT"]
    assert "DOWN" not in keys(2)[1:]


@pytest.mark.parametrize(
    "cells",
    [
        ((0, 9), (1, 9)),
        ((0, 9), (1, 9), (2, 9), (4, 9)),
        ((8, 9), (9, 9), (10, 9), (11, 9)),
        ((0, 0), (1, 0), (2, 0), (3, 0)),
    ],
    ids=["too few", "no shape", "past the wall", "in the stack"],
)
def test_it_waits_out_a_piece_that_cannot_be(cells):
    view = replace(view_of(new_game("I", on=DEEP_WELL)), piece=Piece(1, "I", cells, 0))
    assert KeyPlanner(SurviveStyle("normal", 1)).keys(view) == []
