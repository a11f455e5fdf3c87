"""Practice: no gravity, no game over, and pieces that can be taken back."""

from copy import deepcopy
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.games import KEYS, seeds
from tests.support.pictures import new_game, press, settings_of, wait
from tetris_suite.core.game import undo
from tetris_suite.core.game.game import Action, Game

RULES = ["classic", "modern"]


def state(game):
    counts = (game.score, game.lines, game.level, game.pieces, game.keys, game.faults)
    return game.board, game.piece, game.held, game.may_hold, game.preview, game.result, counts


@pytest.mark.parametrize("rules", RULES)
def test_a_piece_falls_only_if_gravity_is_asked_for(rules):
    still = new_game(mode="practice", rules=rules, level=15)
    assert wait(deepcopy(still), 10_000).piece == still.piece
    falling = new_game(mode="practice", rules=rules, gravity=1)
    assert wait(deepcopy(falling), 2).piece == falling.piece.moved(0, -2)


@pytest.mark.parametrize("rules", RULES)
def test_a_piece_that_is_brought_down_locks(rules):
    game = press(new_game(mode="practice", rules=rules), "DOWN*25")
    assert wait(game, 1).pieces == 1


@pytest.mark.parametrize("rules", RULES)
def test_topping_out_empties_the_board_and_can_be_undone(rules):
    game = new_game("O", mode="practice", rules=rules, height=4)
    while game.board.stack_height == 2 * game.pieces:
        before = state(game)
        press(game, "DROP")
    assert (game.ending, game.board.is_empty, bool(game.piece)) == (None, True, True)
    assert state(press(game, "UNDO")) == before


@given(seeds, st.sampled_from(RULES), st.sampled_from([4, 10]))
def test_undo_goes_back_piece_by_piece_and_the_same_pieces_come_again(seed, rules, width):
    random = Random(seed)
    game = Game(settings_of(mode="practice", rules=rules, width=width, rows_per_level=1), seed)
    states, turns = [], []
    for _ in range(15):
        states.append(state(game))
        turns.append(" ".join([*random.choices(KEYS, k=random.randrange(5)), "DROP"]))
        press(game, turns[-1])
    end = state(game)

    press(game, "LEFT HOLD")
    for earlier in reversed(states):
        assert state(press(game, "UNDO")) == earlier
    assert state(press(game, "UNDO")) == states[0]
    assert state(press(game, " ".join(turns))) == end


def test_a_piece_that_is_taken_back_has_a_new_number():
    assert press(new_game(mode="practice"), "DROP UNDO").piece_number == 3


def test_a_choosers_pick_stands():
    game = press(new_game(mode="practice"), "CHOOSER-IN TWO")
    first, picked = game.piece.shape, game.offer[1]
    press(game, "DROP UNDO")
    assert (game.piece.shape, game.preview) == (first, (picked,))
    assert press(game, "DROP").piece.shape == picked


@pytest.mark.parametrize("mode", ["marathon", "sprint", "ultra", "dig"])
def test_undo_does_nothing_in_any_other_mode(mode):
    game = press(new_game(mode=mode), "DROP")
    before = state(game)
    assert state(press(game, "UNDO")) == before


def test_the_history_has_a_limit(monkeypatch):
    monkeypatch.setattr(undo, "MOST_UNDOS", 3)
    assert press(new_game(mode="practice"), "DROP*5 UNDO*5").pieces == 2


def test_a_copy_has_a_history_of_its_own():
    game = press(new_game(mode="practice"), "DROP*3")
    press(deepcopy(game), "UNDO*3")
    assert press(game, "UNDO").pieces == 2


@pytest.mark.parametrize("mode", ["marathon", "sprint", "ultra", "dig"])
def test_a_game_that_turns_into_practice_keeps_its_position_and_loses_its_end(mode):
    game = wait(press(new_game(mode=mode, rules="modern"), "DROP HOLD LEFT"), 2)
    before = state(game)
    game.advance(game.now, Action.PRACTICE)
    assert state(wait(game, 1000)) == before
    assert press(game, "DROP*60").ending is None

    press(game, "UNDO*99")
    assert (game.board, game.held, game.may_hold, game.preview) == before[:1] + before[2:5]
    assert game.piece.shape == before[1].shape


@pytest.mark.parametrize("rules", RULES)
def test_a_piece_that_is_taken_over_at_rest_locks_only_after_a_move(rules):
    game = press(new_game(rules=rules, lock_delay=0.5), "DOWN*25")
    game.advance(game.now, Action.PRACTICE)
    assert wait(game, 60).pieces == 0
    assert wait(press(game, "DOWN"), 1).pieces == 1
