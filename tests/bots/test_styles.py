from dataclasses import replace

import pytest

from benchmarks.bot_games import BotGame, view_of
from tests.bots.boards import cells_in, play, total_lines
from tests.support.pictures import board_of, new_game
from tetris_suite.bots import attack_search
from tetris_suite.bots.attack_rating import board_rater
from tetris_suite.bots.situation import situation_in
from tetris_suite.bots.styles import AttackStyle, DigStyle, SurviveStyle
from tetris_suite.client import Status

OVERHANG = "OOOOO..... OOO....... OOO....OOO"


@pytest.mark.slow
@pytest.mark.parametrize(
    "settings",
    [{}, {"rules": "modern"}, {"kicks": True}, {"width": 6}, {"width": 26, "height": 99}],
    ids=str,
)
@pytest.mark.parametrize("skill", ["normal", "hard"])
def test_good_players_keep_the_stack_low_under_any_rules(skill, settings):
    game = play(skill, pieces=40, **settings)
    assert game.pieces == 40
    assert len(game.board.visible_cells()) < 6 * game.board.width


@pytest.mark.slow
def test_each_player_clears_far_more_than_the_one_below():
    easy, normal, hard = (total_lines(skill, height=6) for skill in ("easy", "normal", "hard"))
    assert 0 < 2 * easy < normal
    assert 1.5 * normal < hard


def test_only_the_easy_player_overlooks_a_slide():
    view = view_of(new_game("O", on=OVERHANG))
    situation = situation_in(view)

    def chosen(skill, seed):
        return cells_in(situation.grid, SurviveStyle(skill, seed).choose(view, situation).cells)

    assert chosen("normal", 1) == {(3, 0), (4, 0), (3, 1), (4, 1)}
    assert not any((4, 0) in chosen("easy", seed) for seed in range(30))


@pytest.mark.slow
def test_attack_holds_spins_and_plays_the_same_game_for_a_seed_on_any_machine():
    bot = BotGame(AttackStyle("normal"), 3).play(45)
    assert bot.game.garbage.attack >= 22
    assert bot.game.result.spins >= 3
    assert bot.keys["HOLD"] > 6
    assert (bot.game.score, bot.game.lines) == (9341, 13)


@pytest.mark.slow
def test_under_classic_rules_attack_plays_for_four_lines():
    game = BotGame(AttackStyle("normal"), 1, "classic").play(100).game
    assert game.ending is None
    assert game.result.clears[3] >= 3


@pytest.mark.slow
def test_attack_digs_out_of_garbage():
    bot = BotGame(AttackStyle("normal"), 2)
    for _ in range(5):
        bot.place(garbage=3)
    assert bot.game.garbage_rows >= 9
    while bot.game.garbage_rows > 3:
        bot.place()
        assert bot.game.ending is None
        assert bot.game.pieces <= 60


def test_attack_cancels_garbage_that_would_knock_it_out():
    bot = BotGame(AttackStyle("normal"), 1, pieces="I")
    bot.game.board = board_of("OOOOOOOOO. " * 15, hidden_rows=6)
    bot.place(garbage=4)
    assert (bot.game.garbage.cancelled, bot.game.garbage.entered) == (4, 0)


@pytest.mark.slow
def test_effort_is_counted_in_positions_and_shrinks_with_fast_gravity(monkeypatch):
    view = BotGame(AttackStyle("easy"), 1).play(5).view

    def positions_rated(period):
        rated = []

        def counting_rater(*settings):
            def rate(*position):
                rated.append(position)
                return board_rater(*settings)(*position)

            return rate

        monkeypatch.setattr(attack_search, "board_rater", counting_rater)
        hurried = replace(view, status=Status("playing", period=period))
        AttackStyle("hard").choose(hurried, situation_in(hurried))
        return len(rated)

    at_leisure = positions_rated(period=1000)
    assert 4000 < at_leisure < 25_000
    assert positions_rated(period=1) < at_leisure / 8


@pytest.mark.slow
@pytest.mark.parametrize(
    "settings", [{"width": 4}, {"width": 26, "height": 4}, {"preview": 0}], ids=str
)
@pytest.mark.parametrize("rules", ["classic", "modern"])
def test_attack_can_play_any_game(rules, settings):
    game = BotGame(AttackStyle("normal"), 1, rules, **settings).play(12).game
    assert game.pieces == 12 or (game.ending and game.pieces >= 4)


@pytest.mark.slow
@pytest.mark.parametrize(("rules", "most_pieces"), [("modern", 35), ("classic", 70)])
def test_the_digger_clears_ten_rows_with_few_pieces(rules, most_pieces):
    game = BotGame(DigStyle("normal"), 1, rules, mode="dig").play(most_pieces).game
    assert game.ending == "finished"
