"""The quiz's own figures and numbers, in its own glyphs."""

import pytest

from tests.support.pictures import draw, names, new_game, press, wait
from tetris_suite.core.protocol.diffs import diff_between, encode_diff

GLYPHS, LETTERS = "#@%*&+$", "OSZLJIT"


def stack(figure):
    return figure.translate(str.maketrans(GLYPHS, LETTERS))


def figure(game):
    glyphs = str.maketrans(LETTERS, GLYPHS)
    return [row.upper().translate(glyphs) for row in draw(game.board, game.piece)]


def floor_rows(game, count):
    return figure(game)[-count:]


@pytest.mark.parametrize(
    ("shape", "top", "second"),
    [
        ("O", "....##....", "....##...."),
        ("S", "....@@....", "...@@....."),
        ("Z", "...%%.....", "....%%...."),
        ("L", "...***....", "...*......"),
        ("J", "...&&&....", ".....&...."),
        ("I", "...++++...", ".........."),
        ("T", "...$$$....", "....$....."),
    ],
)
def test_the_seven_shapes_enter_a_grid_of_10_by_20(shape, top, second):
    assert figure(new_game(shape)) == [top, second, *[".........."] * 18]


def test_gravity_starts_at_one_space_a_second():
    game = new_game("I")
    assert names(wait(game, 0.999999).piece.cells) == "D20 E20 F20 G20"
    assert names(wait(game, 0.000001).piece.cells) == "D19 E19 F19 G19"


@pytest.mark.parametrize(
    ("key", "cells"),
    [
        ("LEFT", "C19 D19 E18 E19"),
        ("RIGHT", "E19 F19 G18 G19"),
        ("DOWN", "D18 E18 F17 F18"),
        ("ROTATE", "D18 E18 E19 E20"),
        ("CCW", "E18 E19 E20 F20"),
    ],
)
def test_the_players_moves(key, cells):
    assert names(press(new_game("J"), f"DOWN {key}").piece.cells) == cells


def test_there_is_no_limit_to_the_moves_in_one_period():
    game = press(new_game("O"), "LEFT RIGHT " * 500 + "LEFT")
    assert names(game.piece.cells) == "D19 D20 E19 E20"


def test_a_landed_block_can_slide_for_one_more_period():
    game = press(new_game("O", on=stack("&&........ &......... &.........")), "LEFT*2")
    assert floor_rows(wait(game, 18), 3) == [
        "&&........",
        "&.##......",
        "&.##......",
    ]
    press(wait(game, 0.999999), "LEFT")
    assert game.pieces == 0
    assert floor_rows(wait(game, 0.000001), 3) == [
        "&&........",
        "&##.......",
        "&##.......",
    ]
    assert game.pieces == 1


def test_a_complete_row_goes_one_period_after_the_landing():
    game = new_game("J", on=stack("&&........ &##....... &##++++... ++++..++++"))
    assert floor_rows(press(game, "ROTATE*2 RIGHT*4 DOWN*20"), 4) == [
        "&&........",
        "&##....&..",
        "&##++++&&&",
        "++++..++++",
    ]
    assert wait(game, 0.999999).lines == 0
    assert floor_rows(wait(game, 0.000001), 4) == [
        "..........",
        "&&........",
        "&##....&..",
        "++++..++++",
    ]
    assert game.score == 5 + 10


def test_ten_rows_raise_the_level_the_speed_and_the_row_score():
    game, seen = new_game("O"), []
    for _ in range(6):
        before = game.score
        press(game, "LEFT*4 DROP LEFT*2 DROP DROP RIGHT*2 DROP RIGHT*4 DROP")
        seen.append((game.lines, game.level, game.period, game.score - before))
    contacts = 4 + 4 + 4 + 4 + 6
    assert seen[3:] == [
        (8, 1, 1_000_000, contacts + 2 * 20 * 1),
        (10, 2, 769_231, contacts + 2 * 20 * 1),
        (12, 2, 769_231, contacts + 2 * 20 * 2),
    ]


def test_the_finished_game():
    game = new_game("IOJIJIZ")
    press(game, "DROP DROP ROTATE DROP ROTATE LEFT DROP CCW DROP ROTATE LEFT DROP ROTATE")
    assert game.ending is None
    assert wait(game, 1).ending == "top-out"
    assert figure(game) == [
        ".....%....",
        "....%%....",
        "....%.....",
        "....+.....",
        "....+.....",
        "....+.....",
        "....+.....",
        "....&&....",
        "....&.....",
        "....&.....",
        "....+.....",
        "....+.....",
        "....+.....",
        "....+.....",
        "....&.....",
        "....&.....",
        "...&&.....",
        "....##....",
        "....##....",
        "...++++...",
    ]


def test_the_contact_scores():
    game = press(new_game("JTO"), "ROTATE*2 LEFT*3 DROP")
    assert game.score == 5
    assert press(game, "ROTATE LEFT DROP").score == 5 + 3
    assert floor_rows(game, 3) == [
        "...$......",
        "&.$$......",
        "&&&$......",
    ]


def test_the_diff():
    game = new_game("O", on=stack("&&........ &......... &......... ++++......"))
    before = dict.fromkeys(press(game, "LEFT*2 DOWN*20").piece.cells, "O")
    after = dict.fromkeys(press(game, "LEFT").piece.cells, "O")
    assert encode_diff(diff_between(before, after)) == b"D03 D02 B03#B02#"
