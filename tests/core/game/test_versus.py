"""One board in a match: garbage, the level, the live duel's offers, and the limit on pace."""

import pytest

from tests.support.pictures import SECOND, draw, press, settings_of, wait
from tetris_suite.core.game.game import Game
from tetris_suite.core.game.garbage import GarbageAttack
from tetris_suite.core.rules.match_settings import SOLO

DOUBLE = "LEFT DROP RIGHT DROP"


def board(match=None, seed=1, **values):
    settings = settings_of(**{"width": 4, "pieces": "O", "gravity": 3600, **values})
    return Game(settings, seed, SOLO.updated({"boards": 2, **(match or {})}))


def attacked(game, *attacks):
    for rows in attacks:
        game.advance(game.now, GarbageAttack(rows))
    return game


def holes(game):
    return [row.index(".") for row in game.board.rows[: game.garbage_rows]]


def test_garbage_enters_from_below_once_it_has_waited_and_a_piece_locks():
    game = press(wait(attacked(board(), 2), 0.499), "DROP")
    assert (draw(game.board), game.garbage.waiting) == ([".OO."] * 2, 2)
    assert draw(wait(game, 5).board) == [".OO."] * 2
    assert draw(press(game, "DROP").board) == [".OO."] * 4 + [".OOO"] * 2
    assert (game.garbage.waiting, game.garbage_rows) == (0, 2)


def test_a_piece_that_clears_a_line_lets_none_in():
    game = press(wait(attacked(board(pieces="I"), 3), 1), "DROP")
    assert (game.lines, draw(game.board), game.garbage.waiting) == (1, [], 3)


def test_eight_rows_at_most_enter_for_one_piece_and_an_attack_keeps_its_hole():
    game = press(wait(attacked(board(width=26), 5, 6), 1), "DROP")
    first, second = holes(game)[-1], holes(game)[0]
    assert first != second
    assert (holes(game), game.garbage.waiting) == ([second] * 3 + [first] * 5, 3)
    assert holes(press(game, "DROP")) == [second] * 6 + [first] * 5


def test_the_holes_come_from_the_seed():
    def drawn(seed):
        return holes(press(wait(attacked(board(seed=seed, width=10), *[1] * 8), 1), "DROP"))

    assert drawn(1) == drawn(1) != drawn(2)


def test_an_attack_cancels_the_oldest_garbage_first():
    game = attacked(wait(attacked(press(board(), "LEFT DROP"), 1), 1), 1)
    press(game, "RIGHT DROP")
    assert (game.garbage.sent, game.garbage.waiting) == ([], 1)
    assert press(game, "DROP").garbage_rows == 0, "the one that is left has yet to wait"


def test_what_cancelling_leaves_is_sent():
    game = press(attacked(board(rules="modern", pieces="I"), 3), "DROP")
    assert (game.garbage.attack, game.garbage.sent, game.garbage.waiting) == (10, [(0, 7)], 0)


def test_clearing_a_garbage_row_leaves_one_fewer():
    game = press(wait(attacked(board(pieces="OI"), 2), 1), "RIGHT DROP")
    assert draw(game.board) == ["..OO", "..OO", ".OOO", ".OOO"]
    press(game, "ROTATE LEFT*3 DROP")
    assert (draw(game.board), game.garbage_rows) == (["I.OO", "I.OO"], 0)


@pytest.mark.parametrize(
    ("rules", "rows", "ending"),
    [
        ("classic", 3, None),
        ("classic", 4, "top-out"),
        ("classic", 8, "top-out"),
        ("modern", 4, None),
        ("modern", 8, "blocked"),
    ],
)
def test_garbage_that_lifts_the_stack_too_far_knocks_the_board_out(rules, rows, ending):
    game = wait(attacked(board(rules=rules, width=10, height=6), rows), 1)
    assert press(game, "LEFT*4 DROP").ending == ending


def test_cells_pushed_out_of_the_hidden_rows_knock_the_board_out():
    game = wait(attacked(press(board(rules="modern", width=10, height=4), "LEFT*4 DROP"), 8), 1)
    assert press(game, "LEFT*4 DROP").ending == "top-out"


@pytest.mark.parametrize(
    "values", [{"mode": "sprint"}, {"mode": "ultra"}, {"match": {"duel": "turns"}}]
)
def test_races_and_turns_have_no_attacks(values):
    game = press(board(**values), DOUBLE)
    assert (game.lines, game.garbage.sent) == (2, [])


def test_the_level_rises_every_30_seconds_and_not_with_lines():
    game = press(board(rows_per_level=1, level=3), DOUBLE)
    assert [game.level, wait(game, 29.999).level, wait(game, 0.001).level] == [3, 3, 4]
    assert wait(game, 60).level == 6
    assert press(board({"duel": "turns"}, rows_per_level=1), DOUBLE).level == 3


def test_a_falling_piece_speeds_up_with_the_level():
    game = wait(board(gravity=100, speedup=10), 39.9)
    top = game.piece.top
    assert (top, wait(game, 0.1).piece.top) == (19, 18)


@pytest.mark.parametrize("rules", ["classic", "modern"])
def test_a_slow_board_and_a_quick_one_get_the_same_pieces(rules):
    def shapes(pause):
        settings = settings_of(
            rules=rules, height=99, width=26, gravity=3600, speedup=1, **{"I.first-level": 2}
        )
        game, seen = Game(settings, 5, SOLO.updated({"boards": 2})), []
        for number in range(70):
            seen.append(game.piece.shape)
            press(wait(game, pause), f"{'LEFT' if number % 2 else 'RIGHT'}*{number % 11} DROP")
        return seen

    assert shapes(0) == shapes(10)
    assert "I" in shapes(0)[30:]
    assert "I" not in shapes(0)[:30]


@pytest.mark.parametrize("rules", ["classic", "modern"])
def test_in_a_live_duel_a_pick_decides_the_piece_after_the_preview(rules):
    game = press(board({"duel": "live"}, rules=rules, pieces="TS", width=10), "CHOOSER-IN")
    picked = next(shape for shape in game.offer if shape != "T")
    press(game, ("ONE", "TWO", "THREE")[game.offer.index(picked)])
    assert (game.piece.shape, game.preview) == ("T", ("S",))
    assert (press(game, "DROP").piece.shape, game.preview) == ("S", (picked,))
    assert press(game, "DROP").piece.shape == picked, "nobody waits for a pick"


def test_max_pps_delays_the_next_piece_and_no_pick_hurries_it():
    game = press(wait(board(max_pps=2, width=10), 0.1), "DROP CHOOSER-IN ONE CHOOSER-OUT")
    assert (game.piece, game.deadline) == (None, SECOND // 2)
    assert wait(game, 0.4).piece_number == 2
    assert press(wait(game, 0.5), "DROP").piece_number == 3, "a slow player does not wait"
