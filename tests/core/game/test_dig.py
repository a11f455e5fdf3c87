"""The mode in which rows of garbage are cleared against the clock."""

from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.games import seeds, timed_inputs
from tests.support.pictures import new_game, press, settings_of
from tetris_suite.core.game.game import Game
from tetris_suite.core.rules.match_settings import MatchSettings


def holes(game):
    return [row.index(".") for row in game.board.rows[: game.garbage_rows]]


def fill_top_hole(game):
    """Stand an I in the highest hole, on a board that has nothing else above that."""
    press(game, "ROTATE LEFT*9")
    press(game, f"RIGHT*{holes(game)[-1]} DROP")


def dig_game(**values):
    return new_game("I", mode="dig", gravity=3600, **values)


@pytest.mark.parametrize("rules", ["classic", "modern"])
def test_it_starts_with_ten_rows_that_have_one_hole_each(rules):
    game = dig_game(rules=rules)
    assert (game.garbage_rows, game.left_to_dig, game.board.stack_height) == (10, 10, 10)
    assert all(row.count(".") == 1 for row in game.board.rows[:10])
    assert all(below != above for below, above in pairwise(holes(game)))


@pytest.mark.parametrize("rules", ["classic", "modern"])
def test_it_is_finished_when_the_last_row_is_cleared(rules):
    game = dig_game(rules=rules, dig=1)
    fill_top_hole(game)
    assert (game.ending, game.left_to_dig, game.lines) == ("finished", 0, 1)


def test_lines_above_the_garbage_do_not_count():
    game = press(new_game("I", mode="dig", dig=2, width=4), "DROP DROP DROP")
    assert (game.ending, game.lines, game.left_to_dig) == (None, 3, 2)


def test_more_rows_rise_after_a_piece_that_clears_none():
    game = dig_game(dig=12, height=40)
    fill_top_hole(game)
    assert (game.left_to_dig, game.garbage_rows) == (11, 9)
    press(game, "DROP")
    assert (game.left_to_dig, game.garbage_rows) == (11, 10)


def test_a_low_board_is_half_filled():
    assert dig_game(height=9).garbage_rows == 4


def test_the_boards_of_a_race_have_the_same_holes_and_send_no_garbage():
    settings = settings_of(mode="dig", pieces="I", gravity=3600)
    first, second = (Game(settings, 7, MatchSettings(boards=2)) for _ in range(2))
    assert holes(first) == holes(second) != holes(Game(settings, 8))
    fill_top_hole(first)
    assert (first.left_to_dig, first.garbage.sent) == (9, [])


@given(seeds, st.integers(1, 12), st.sampled_from(["classic", "modern"]))
def test_what_is_left_is_on_the_board_or_still_to_come(seed, rows, rules):
    game = Game(settings_of(mode="dig", dig=rows, width=4, height=12, rules=rules), seed)
    for time, action in timed_inputs(seed):
        game.advance(time, action)
        assert game.garbage_rows <= game.left_to_dig <= rows
        assert (game.garbage_rows == 0) == (game.ending == "finished")


def test_the_rows_split_only_this_modes_score_table():
    assert settings_of(mode="dig", dig=18).changes() == {"dig": 18}
    assert settings_of(mode="dig", dig=10).changes() == {}
    assert settings_of(mode="sprint", dig=18).changes() == {}
