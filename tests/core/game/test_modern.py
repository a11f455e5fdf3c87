import pytest

from tests.support.pictures import draw, names, new_game, press, wait


def modern(pieces=None, **keywords):
    return new_game(pieces, rules="modern", **keywords)


@pytest.mark.parametrize(
    ("shape", "cells"),
    [
        ("O", "E20 E21 F20 F21"),
        ("S", "D20 E20 E21 F21"),
        ("Z", "D21 E20 E21 F20"),
        ("L", "D20 E20 F20 F21"),
        ("J", "D20 D21 E20 F20"),
        ("I", "D20 E20 F20 G20"),
        ("T", "D20 E20 E21 F20"),
    ],
)
def test_a_piece_spawns_flat_side_down_and_one_row_in(shape, cells):
    assert names(modern(shape).piece.cells) == cells


def test_a_piece_stays_above_the_grid_if_the_top_row_is_in_the_way():
    game = modern("O", on="....I..... " * 20)
    assert (names(game.piece.cells), game.ending) == ("E21 E22 F21 F22", None)
    assert press(game, "DROP").ending == "top-out"


def test_a_piece_partly_above_the_grid_ends_the_game_only_by_blocking_the_next():
    assert press(modern("O", on="I...I..... " * 19), "LEFT*4 DROP").ending is None
    assert press(modern("O", on="I...I..... " * 19), "DROP").ending == "blocked"


def test_hidden_cells_come_down_when_rows_go():
    game = press(modern("I", on="OOOOOOOOO. " + ".OOOOOOOOO " * 3, height=4), "ROTATE RIGHT*4 DROP")
    assert draw(game.board) == [".........I"] * 3 + [".OOOOOOOOO"] * 3


def test_the_five_previews_are_what_falls():
    game = modern()
    preview = game.preview
    assert preview == tuple(press(game, "DROP").piece.shape for _ in range(5))


def test_hold_works_once_a_piece():
    game = press(modern("TIOS"), "ROTATE LEFT DOWN HOLD")
    assert (game.held, game.piece.shape, game.piece_number, game.may_hold) == ("T", "I", 2, False)
    assert (press(game, "HOLD").held, game.piece.shape) == ("T", "I")
    assert press(game, "DROP").may_hold
    assert (press(game, "HOLD").held, game.piece_number, game.preview[0]) == ("O", 3, "S")
    assert names(game.piece.cells) == "D20 E20 E21 F20"


def test_a_first_hold_takes_no_time_from_the_chooser():
    game = press(modern("TI"), "CHOOSER-IN HOLD")
    assert game.piece is None
    shape = game.offer[2]
    assert press(game, "THREE").piece.shape == shape


@pytest.mark.parametrize("keys", [["LEFT", "RIGHT"], ["ROTATE", "CCW"]])
def test_moves_restart_the_lock_delay_fifteen_times(keys):
    game = press(modern("O"), "DOWN*19")
    for count in range(16):
        press(wait(game, 0.4), keys[count % 2])
    assert wait(game, 0.099999).pieces == 0
    assert wait(game, 0.000001).pieces == 1


def test_a_blocked_move_does_not_restart_the_lock_delay():
    game = press(modern("O"), "LEFT*4 DOWN*19")
    assert wait(press(wait(game, 0.4), "LEFT DOWN"), 0.1).pieces == 1


def test_a_new_lowest_row_restarts_the_count():
    game = press(modern("O", on="...OOOO..."), "DOWN*18 " + "LEFT RIGHT " * 10 + "LEFT*4 DOWN")
    for count in range(15):
        press(wait(game, 0.4), ["RIGHT", "LEFT"][count % 2])
    assert wait(game, 0.499999).pieces == 0
    assert wait(game, 0.000001).pieces == 1


def test_soft_and_hard_drops_score_by_the_cell_and_gravity_does_not():
    game = modern("O", level=2, speedup=1)
    assert press(wait(game, 2), "DOWN*3").score == 3
    assert press(game, "DROP").score == 3 + 2 * 14


SLOT = """
    ...O......
    OOO...OOOO
    OOOO.OOOOO"""


@pytest.mark.parametrize(
    ("keys", "spin", "points"),
    [
        ("ROTATE DOWN*20 ROTATE DROP", "full", 1200),
        ("ROTATE DOWN*20 ROTATE LEFT DOWN DROP", "full", 1200),
        ("ROTATE DROP", None, 100),
    ],
)
def test_a_t_spin_needs_a_rotation_as_its_last_move(keys, spin, points):
    award = press(modern("T", on=SLOT), keys).last_clear.award
    assert (award.spin, award.points) == (spin, points)


def test_a_t_spin_triple_played_out():
    stack = """
        .OO.......
        .O........
        OO.OOOOOOO
        OO..OOOOOO
        OO.OOOOOOO"""
    game = press(modern("T", on=stack), "RIGHT DOWN*20 LEFT*2 ROTATE")
    event = wait(game, 0.5).last_clear
    assert (event.rows, event.award.spin, event.award.points) == ((0, 1, 2), "full", 1600)


def test_kicks_lift_a_piece_32_times_at_most():
    game = press(modern("T"), "DOWN*19 " + "ROTATE CCW RIGHT DOWN " * 31)
    assert press(game, "ROTATE").piece.rotation == 1
    assert press(game, "CCW RIGHT DOWN ROTATE").piece.rotation == 0


@pytest.mark.parametrize(("resets_used", "seconds_left"), [(0, 0.5), (15, 0.3)])
def test_the_lock_timer_stops_while_a_kick_holds_the_piece_in_the_air(resets_used, seconds_left):
    game = press(modern("T"), "ROTATE DOWN*19" + " LEFT RIGHT" * 8 * bool(resets_used))
    press(wait(game, 0.2), "CCW")
    assert game.piece.bottom == 1
    assert wait(game, 0.8).piece.bottom == 0
    assert wait(game, seconds_left - 0.000001).pieces == 0
    assert wait(game, 0.000001).pieces == 1


def test_under_classic_rules_the_lock_timer_runs_on_in_the_air():
    game = press(new_game("T", kicks=True, lock_delay=0.5), "CCW DOWN*19 CCW")
    assert game.piece.bottom == 1
    assert wait(game, 1).pieces == 1
