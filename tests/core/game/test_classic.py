import pytest

from tests.support.pictures import SECOND, draw, names, new_game, press, wait

LEDGE = "....OO.... ....OO...."


@pytest.mark.parametrize(
    ("shape", "width", "columns"),
    [("O", 5, "BC"), ("T", 5, "BCD"), ("T", 4, "ABC"), ("I", 4, "ABCD"), ("I", 7, "BCDE")],
)
def test_a_spawn_is_centred_leaning_left(shape, width, columns):
    cells = new_game(shape, width=width).piece.cells
    assert {chr(65 + x) for x, _ in cells} == set(columns)


@pytest.mark.parametrize("key", ["ROTATE", "CCW"])
@pytest.mark.parametrize("shape", "OSZLJIT")
def test_a_fresh_piece_can_turn_even_on_the_smallest_grid(shape, key):
    game = new_game(shape, width=4, height=4)
    turn = game.piece.rotation
    assert press(game, key).piece.rotation != turn


@pytest.mark.parametrize(
    ("keys", "blocked"),
    [
        ("LEFT*3", "LEFT"),
        ("RIGHT*3", "RIGHT"),
        ("DOWN*19", "DOWN"),
        ("DOWN*19", "ROTATE"),
        ("ROTATE LEFT*5", "ROTATE"),
        ("", "HOLD"),
    ],
)
def test_a_blocked_move_does_nothing(keys, blocked):
    game = press(new_game("I"), keys)
    before = game.piece, game.deadline
    assert (press(game, blocked).piece, game.deadline) == before


def test_kicks_can_be_turned_on():
    game = press(new_game("I", kicks="on"), "ROTATE LEFT*5 ROTATE")
    assert names(game.piece.cells) == "A18 B18 C18 D18"


def test_keys_neither_delay_gravity_nor_make_it_drift():
    game = new_game("O", level=2)
    for beat in range(1, 6):
        press(wait(game, 0.3), "DOWN LEFT RIGHT ROTATE")
        assert game.deadline == beat * 769_231
        game.advance(game.deadline + 1234)
    assert game.piece.bottom == 18 - 10


@pytest.mark.parametrize(("values", "delay"), [({}, 1), ({"lock_delay": 0.25}, 0.25)])
def test_down_starts_a_full_period_and_cannot_hurry_it(values, delay):
    game = press(wait(new_game("O", **values), 0.9), "DOWN*18")
    press(wait(game, delay - 0.000001), "DOWN LEFT RIGHT ROTATE")
    assert game.pieces == 0
    assert wait(game, 0.000001).pieces == 1
    assert game.deadline == game.now + SECOND


def test_a_piece_slid_off_a_ledge_falls_again_and_gets_a_new_period():
    game = press(wait(new_game("O", on=LEDGE), 0.5), "DOWN*16")
    press(wait(game, 0.9), "LEFT*2")
    assert (wait(game, 0.5).pieces, game.piece.bottom) == (0, 2)
    assert wait(game, 0.1).piece.bottom == 1
    assert wait(game, 1.999999).pieces == 0
    assert draw(wait(game, 0.000001).board) == ["..OOOO....", "..OOOO...."]


def test_sliding_off_and_back_restarts_nothing():
    game = press(wait(new_game("O", on=LEDGE), 0.5), "DOWN*16")
    press(wait(game, 0.9), "LEFT*2")
    assert press(wait(game, 0.3), "RIGHT").pieces == 1


def test_a_piece_turned_into_the_air_locks_only_when_it_is_down_again():
    game = press(wait(new_game("T"), 0.5), "DOWN*18")
    press(wait(game, 0.9), "ROTATE*2")
    assert wait(game, 0.5).pieces == 0
    assert draw(wait(game, 0.1).board) == ["....T.....", "...TTT...."]


def test_a_drop_locks_at_once_for_no_extra_points():
    game = press(new_game("OT"), "DOWN*3 DROP")
    assert (game.now, game.score, game.pieces, game.piece.shape) == (0, 2, 1, "T")


def test_a_cell_in_the_top_row_is_forgiven_if_rows_go():
    game = press(new_game("IO", on="OO.O O... OO.O", height=4), "ROTATE DROP")
    assert (game.ending, draw(game.board)) == (None, ["..I.", "O.I."])


def test_a_blocked_spawn_ends_the_game():
    game = press(new_game("IO", on="....O..... " * 3, height=4), "RIGHT*3 ROTATE DROP")
    assert game.ending == "top-out"
    game = press(new_game("IO", on="....O..... " * 19), "RIGHT*3 DROP")
    assert (game.ending, game.piece, game.deadline) == ("blocked", None, None)


def test_nothing_moves_after_the_end():
    game = press(wait(new_game("O"), 2.5), "QUIT")
    wait(press(game, "DROP ONE"), 100)
    assert (game.ending, game.now, game.pieces, game.pick) == ("quit", 2_500_000, 0, None)


def test_the_level_counts_from_the_starting_one():
    game = new_game("I", width=4, level=5, rows_per_level=2)
    assert [press(game, "DROP").level for _ in range(4)] == [5, 6, 6, 7]
    assert game.score == 4 * 6 + 4 * (5 + 5 + 6 + 6)


def test_a_score_factor_multiplies_only_its_own_shape():
    game = new_game("IO", width=4, **{"I.score-factor": 2.5})
    assert [press(game, "DROP").score for _ in range(2)] == [25, 27]


def test_a_sprint_is_finished_by_the_fortieth_row():
    game = press(new_game("I", width=4, mode="sprint"), "DROP*39")
    assert game.ending is None
    assert (press(wait(game, 3), "DROP").ending, game.now) == ("finished", 3 * SECOND)


def test_ultra_lasts_two_minutes():
    game = wait(new_game("I", width=4, mode="ultra", gravity=3600), 119.999999)
    assert game.ending is None
    assert (wait(game, 50).ending, game.now) == ("time-up", 120 * SECOND)


def test_a_marathon_has_neither_limit():
    game = wait(press(new_game("I", width=4, speedup=1), "DROP*50"), 200)
    assert (game.ending, game.lines) == (None, 60)
