import pytest

from tests.support.pictures import board_of, draw, new_game, piece_of, press, wait
from tetris_suite.core.rules.falling_piece import FallingPiece
from tetris_suite.core.rules.rotation import HALF_TURN, LAST_KICK, rotated
from tetris_suite.core.rules.rule_sets import RULE_SETS


@pytest.mark.parametrize("rules", ["classic", "modern"])
@pytest.mark.parametrize("shape", "OSZLJIT")
def test_in_the_open_it_is_two_rotations(rules, shape):
    flipped, rotated_twice = (
        press(new_game(shape, rules=rules), f"DOWN*5 {keys}") for keys in ("FLIP", "ROTATE*2")
    )
    assert flipped.piece == rotated_twice.piece


def test_it_needs_no_room_for_the_rotation_between():
    board = board_of("OOOOOO O....O O....O")
    piece = piece_of("...... .iiii. ......", turn=0)
    assert rotated(board, piece, 1, kicks=False) is None
    flipped, _ = rotated(board, piece, HALF_TURN, kicks=False)
    assert draw(board, flipped) == ["OOOOOO", "O....O", "OiiiiO"]


@pytest.mark.parametrize(
    ("kicks", "picture"), [(False, [".t..", "ttt."]), (True, ["ttt.", ".t.."])]
)
def test_on_the_floor_it_needs_a_kick(kicks, picture):
    game = press(new_game("T", rules="modern", width=4, kicks=kicks), "DOWN*25 FLIP")
    assert draw(game.board, game.piece) == picture


def test_it_resets_the_lock_timer_under_modern_rules():
    game = wait(press(new_game("T", rules="modern"), "DOWN*25"), 0.4)
    assert wait(press(game, "FLIP"), 0.4).pieces == 0
    assert wait(game, 0.1).pieces == 1


def test_it_can_make_a_t_spin():
    game = new_game("T", rules="modern", on="O... ...O O.OO")
    game._falling = FallingPiece(
        game.board, piece_of(".t.. ttt. ...."), 0, game.period, 1, game.rules
    )
    assert press(game, "FLIP DROP").last_clear.award.spin == "full"


def test_its_fourth_kick_is_not_the_one_that_makes_a_full_t_spin():
    picture = "OOtOO Ottt. OOO.O"
    board, piece = board_of(picture), piece_of(picture)
    assert rotated(board, piece, HALF_TURN, kicks=True)[1] == LAST_KICK
    falling = FallingPiece(board, piece, 0, 1, 1, RULE_SETS["modern"])
    falling.move("FLIP", True, 0)
    assert (falling.piece.rotation, falling.kick) == (2, 0)
