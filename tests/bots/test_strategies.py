from collections import Counter

import pytest

from tests.bots.boards import between_pieces, cells_in, view_of
from tests.support.pictures import new_game, press
from tetris_suite.bots.key_planner import KeyPlanner
from tetris_suite.bots.situation import situation_in
from tetris_suite.bots.strategies import choose_placement, choose_shape, random_for
from tetris_suite.bots.styles import Survive
from tetris_suite.core.protocol.messages import PICKS

WELL = "OOOOOOOOO. " * 4
OVERHANG = "OOOOO..... OOO....... OOO....OOO"


def play(player, chooser=None, pieces=200, seed=1, **settings):
    game, planner = new_game(seed=seed, **settings), KeyPlanner(Survive(player, seed))
    while not game.ending and game.pieces < pieces:
        if chooser:
            random = random_for(seed, game.piece_number)
            press(
                game, PICKS[choose_shape(chooser, situation_in(view_of(game)), game.offer, random)]
            )
        press(game, " ".join(planner.keys(view_of(game))))
    return game


def total_rows(*skills, **settings):
    return sum(play(*skills, seed=seed, **settings).lines for seed in range(3))


@pytest.mark.parametrize(
    "settings",
    [{}, {"rules": "modern"}, {"kicks": True}, {"width": 6}, {"width": 26, "height": 99}],
    ids=str,
)
@pytest.mark.parametrize("skill", ["normal", "hard"])
def test_good_players_keep_the_stack_low_under_any_rules(skill, settings):
    game = play(skill, pieces=60, **settings)
    assert game.pieces == 60
    assert len(game.board.visible_cells()) < 6 * game.board.width


def test_each_player_clears_far_more_than_the_one_below():
    easy, normal, hard = (total_rows(skill, height=6) for skill in ("easy", "normal", "hard"))
    assert 0 < 2 * easy < normal
    assert 1.5 * normal < hard


def test_each_chooser_is_harder_than_the_one_below():
    easy, normal, hard = (total_rows("normal", s, height=8) for s in ("easy", "normal", "hard"))
    assert easy > 3 * normal
    assert normal > 3 * hard


def test_only_the_easy_player_overlooks_a_slide():
    situation = situation_in(view_of(new_game("O", on=OVERHANG)))

    def chosen(skill, seed):
        outcome = choose_placement(skill, situation, None, random_for(seed, 1))
        return cells_in(situation.grid, outcome.cells)

    assert chosen("normal", 1) == {(3, 0), (4, 0), (3, 1), (4, 1)}
    assert not any((4, 0) in chosen("easy", seed) for seed in range(30))


def test_what_each_chooser_gives_a_player_who_waits_for_an_i():
    situation, offer = between_pieces(WELL), ("L", "I", "S")

    def picks(skill):
        lucks = (random_for(1, number) for number in range(100))
        return Counter(offer[choose_shape(skill, situation, offer, random)] for random in lucks)

    assert picks("easy") == {"I": 100}
    assert picks("hard") == {"S": 100}
    assert picks("normal").most_common()[0][0] == "S"
    assert picks("normal").keys() == set(offer)


def test_a_cell_where_the_next_piece_spawns_is_as_fatal_as_one_in_the_top_row():
    grid = situation_in(view_of(new_game(height=10))).grid
    top_row = [(x, 9) for x in range(10)]
    assert grid.fatal == grid.board([*top_row, (3, 8), (4, 8), (5, 8)])
