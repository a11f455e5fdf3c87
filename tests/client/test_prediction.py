"""What a player at a distance sees before the engine answers, and what the engine then does."""

import re
from copy import deepcopy
from itertools import groupby, pairwise
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.distance import DistantPlayer
from tests.support.games import seeds
from tests.support.rooms import FakeServer
from tetris_suite.client.prediction import REPEATING_KEY, Predict
from tetris_suite.core.protocol.messages import MOVES, Command

STILL = {"gravity": 3600, "speedup": 1}


RULES = pytest.mark.parametrize("rules", ["classic", "modern"])


def left_of(view):
    return min(x for x, _ in view.cells)


def bottom_of(view):
    return min(y for _, y in view.cells)


@RULES
def test_a_move_shows_at_once_and_the_view_stays_the_engines(rules):
    player = DistantPlayer(FakeServer(rules=rules, pieces="T", **STILL))
    before = player.view
    shown = player.press("LEFT LEFT DOWN ROTATE")
    assert (player.view, shown.piece.turn) == (before, (before.piece.turn + 1) % 4)
    assert player.wait(0.2).piece == player.view.piece == shown.piece


def test_a_drop_shows_its_lines_and_the_next_piece_but_not_its_score():
    player = DistantPlayer(FakeServer(width=4, pieces="IT", **STILL))
    shown = player.press("DROP")
    assert (shown.board, shown.clear.rows, shown.piece.shape, shown.next) == ({}, (1,), "T", ())
    assert (shown.status.score, shown.status.rows, shown.clear.points) == (0, 0, None)
    assert (player.wait(0.2).status.rows, player.predicted.next) == (1, ("I",))


def test_a_hold_shows_the_next_piece_and_then_the_held_one():
    player = DistantPlayer(FakeServer(rules="modern", pieces="IOT", **STILL))
    assert player.press("HOLD").piece.shape == "O"
    assert player.press("HOLD").piece.shape == "O"
    shown = player.press("DROP HOLD LEFT")
    assert (shown.piece.shape, shown.held.shape) == ("I", "T")
    assert (player.wait(0.2).piece, player.view.held) == (shown.piece, shown.held)


def test_the_end_of_the_game_is_left_to_the_engine():
    player = DistantPlayer(FakeServer(height=4, pieces="O", preview=3, **STILL))
    shown = player.press("DROP DROP")
    assert (shown.status.phase, shown.piece) == ("playing", None)
    assert player.wait(0.2).status.phase == "over"


@pytest.mark.parametrize(("predict", "pieces"), [(Predict.KEYS_AND_FALLS, 1), (Predict.NOTHING, 2)])
def test_a_drop_that_comes_after_the_lock_spares_the_next_piece(predict, pieces):
    player = DistantPlayer(FakeServer(rules="modern", gravity=0.2, height=6), predict=predict)
    player.wait_until(lambda _: player.true_view.status.pieces == 1)
    assert player.predicted.piece.n == 1
    player.press("DROP")
    assert player.wait(0.2).status.pieces == pieces


@pytest.mark.parametrize("preview", [0, 1])
def test_a_quick_key_after_a_drop_moves_the_next_piece(preview):
    player = DistantPlayer(FakeServer(pieces="O", preview=preview, **STILL))
    left = left_of(player.view)
    player.press("DROP LEFT DROP RIGHT")
    assert player.sent[-4:] == ["DROP n=1", "LEFT n=2", "DROP n=2", "RIGHT n=3"]
    view = player.wait(0.2)
    assert (min(view.board)[0], left_of(view)) == (left - 1, left + 1)


@pytest.mark.parametrize("round_trip", [0.05, 0.15, 0.3])
def test_a_slide_under_an_overhang_ends_where_it_was_seen_to(round_trip):
    """The gap is one row high, and the piece falls past it in a tenth of a second."""
    server = FakeServer(width=8, height=40, gravity=0.1, pieces="OIOI", preview=3)
    player = DistantPlayer(server, round_trip)
    player.wait(1)
    player.press("LEFT LEFT LEFT DROP LEFT LEFT DROP LEFT LEFT LEFT DROP")
    player.wait(0.8)
    assert {(3, 2), (1, 3)} <= player.view.board.keys()
    player.press("RIGHT RIGHT")
    player.wait_until(lambda view: bottom_of(view) == 1)
    shown = player.press("LEFT LEFT DROP")
    assert {(2, 0), (5, 0)} <= shown.board.keys()
    assert player.wait(0.8).board == shown.board


@pytest.mark.slow
@RULES
@pytest.mark.parametrize("round_trip", [0.05, 0.15, 0.3])
def test_with_gravity_and_jitter_pieces_lock_where_they_were_shown(rules, round_trip):
    server = FakeServer(rules=rules, level=5, seed=1, height=60, preview=3)
    player, random = DistantPlayer(server, round_trip, jitter=0.2), Random(1)
    player.wait(1.5)
    for _ in range(12):
        for word in random.choices(["LEFT", "RIGHT", "ROTATE", "DOWN", "DOWN"], k=12):
            player.send(*[word] * random.choice([1, 3]))
            player.wait(random.uniform(0, 0.1))
        shown = player.press("DROP").board
        player.wait(round_trip)
        assert player.true_view.board == shown


def test_a_falling_piece_is_shown_where_a_key_would_find_it_and_never_goes_back_up():
    player = DistantPlayer(FakeServer(gravity=0.1, height=40), round_trip=0.3, jitter=0.05)
    player.wait(1)
    del player.shown[:]
    player.wait(2)
    assert bottom_of(player.view) - bottom_of(player.predicted) in (3, 4)
    assert {bottom_of(a) - bottom_of(b) for a, b in pairwise(player.shown)} <= {0, 1}


@RULES
def test_without_gravity_the_piece_is_never_shown_to_fall(rules):
    player = DistantPlayer(FakeServer(rules=rules, mode="practice"))
    shown = player.press("DROP DOWN DOWN LEFT")
    player.wait(10)
    assert player.predicted.piece == player.view.piece == shown.piece


@RULES
def test_keys_straight_after_an_undo_reach_the_piece_that_returns(rules):
    player = DistantPlayer(FakeServer(rules=rules, mode="practice", pieces="OT", preview=3))
    left = left_of(player.view)
    for _ in range(5):
        player.press("DROP")
        player.wait(0.05)
        player.press("UNDO LEFT")
        view = player.wait(0.3)
        assert (view.board, view.piece.shape, left_of(view)) == ({}, "O", left - 1)
    shown = player.press("LEFT DROP RIGHT")
    assert (len(shown.board), shown.piece) == (4, player.wait(0.2).piece)


def test_an_undo_that_the_engine_ignores_does_not_stop_prediction():
    player = DistantPlayer(FakeServer(**STILL))
    assert left_of(player.press("UNDO LEFT")) == left_of(player.view) - 1


@RULES
def test_boards_that_practice_empties_do_not_count_against_the_rules(rules):
    player = DistantPlayer(FakeServer(rules=rules, mode="practice", pieces="O", height=5))
    for _ in range(20):
        was_empty = not player.view.board
        assert player.press("DROP").board != player.view.board or not was_empty
        player.wait(0.2)


@RULES
def test_a_digs_rows_are_shown_to_rise_and_only_their_holes_come_late(rules):
    settings = {"mode": "dig", "dig": 20, "height": 30, "pieces": "I", "preview": 2, "seed": 1}
    player = DistantPlayer(FakeServer(rules=rules, **settings, **STILL))
    for _ in range(3):
        view = player.view
        (hole,) = [x for x in range(10) if (x, view.garbage - 1) not in view.board]
        upright_at_hole = "DOWN DOWN ROTATE" + " LEFT" * 5 + " RIGHT" * hole + " DROP"
        cleared = player.press(upright_at_hole)
        assert (cleared.garbage, cleared.board) == (9, player.wait(0.2).board)
        risen = player.press(upright_at_hole)
        after = player.wait(0.2)
        assert (risen.garbage, risen.piece) == (10, after.piece)
        assert [y for _, y in risen.board.keys() ^ after.board.keys()] == [0]


def test_no_piece_is_shown_after_the_last_row_of_a_dig():
    player = DistantPlayer(FakeServer(mode="dig", dig=1, pieces="I", **STILL))
    (hole,) = [x for x in range(10) if (x, 0) not in player.view.board]
    assert player.press("DOWN DOWN ROTATE" + " LEFT" * 5 + " RIGHT" * hole + " DROP").piece is None
    assert player.wait(0.2).status.reason == "finished"


def with_other_pivots(data):
    """An upright piece is a column further right."""

    def moved(line):
        return re.sub(rb"[A-Z](?=\d)", lambda column: bytes([column[0][0] + 1]), line[0])

    return re.sub(rb"PIECE (?=.*turn=[13]).*", moved, data)


def with_other_spawns(data):
    return data.replace(b"rules=classic", b"rules=modern")


@pytest.mark.parametrize(
    ("word", "alter"), [("ROTATE", with_other_pivots), ("DROP", with_other_spawns)]
)
def test_what_an_engine_keeps_contradicting_is_no_longer_predicted(word, alter):
    player = DistantPlayer(FakeServer(pieces="T", height=30, **STILL), alter=alter)
    player.press("DOWN DOWN")
    player.wait(0.2)
    jumps = []
    for _ in range(6):
        before, shown = player.view.piece, player.press(word).piece
        jumps.append(shown not in (None, before, player.wait(0.2).piece))
    assert jumps == [True] * 2 + [False] * 4
    left = left_of(player.view)
    assert left_of(player.press("LEFT")) == left - 1


def test_no_next_piece_is_shown_where_it_may_have_to_wait():
    player = DistantPlayer(FakeServer(max_pps=1, pieces="O", **STILL))
    shown = player.press("DROP")
    assert (len(shown.board), shown.piece) == (4, None)


def test_in_a_stall_prediction_stops_after_a_second_and_then_catches_up():
    player = DistantPlayer(FakeServer(pieces="O", width=20, **STILL))
    player.wait(1)
    left, player.stalled_until = left_of(player.view), player.now + 2
    player.press("LEFT")
    assert not player.wait(1).stalled
    player.press("LEFT")
    assert player.wait(0.3).stalled
    assert left_of(player.press("LEFT")) == left - 2
    assert (left_of(player.wait(1.5)), player.predicted.stalled) == (left - 3, False)


def test_a_long_stall_takes_no_drop_back_and_ends_when_the_keys_are_answered():
    player = DistantPlayer(FakeServer(pieces="O", preview=3, level=3))
    player.wait(1)
    player.stalled_until = player.now + 1.3
    player.press("DROP LEFT LEFT DROP")
    del player.shown[:]
    player.wait(2.5)
    assert {len(view.board) for view in player.shown} == {8}
    assert [s for s, _ in groupby(view.stalled for view in player.shown)] == [False, True, False]


@pytest.mark.parametrize("level", range(1, 6))
def test_a_stall_leaves_nothing_overdue(level):
    """Or a console would spin."""
    player = DistantPlayer(FakeServer(pieces="O", level=level))
    for stall in (0.3, 2.5):
        player.wait(1)
        player.stalled_until = player.now + stall
        player.press("LEFT")
        for _ in range(300):
            player.wait(0.01)
            assert player.core.deadline > player.now - 0.001


@pytest.mark.slow
def test_a_hiccup_does_not_hold_up_later_keys():
    player = DistantPlayer(FakeServer(pieces="O"), round_trip=0.05)
    player.wait(1)
    player.stalled_until = player.now + 0.7
    for count in range(1, 200):
        player.press("LEFT" if count % 2 else "RIGHT")
        player.wait(0.03)
        assert len(player.sent) == 1 + count


def test_a_held_key_carries_over_to_a_piece_that_is_not_yet_shown():
    player = DistantPlayer(FakeServer(pieces="O", gravity=0.2, height=8))
    left = left_of(player.view)
    player.send("RIGHT", piece=REPEATING_KEY)
    player.wait_until(lambda _: player.true_view.status.pieces == 1)
    player.send("LEFT", piece=REPEATING_KEY)
    player.press("LEFT")
    assert player.sent[-3:] == ["RIGHT n=1", "LEFT", "LEFT n=1"]
    assert left_of(player.wait(0.2)) == left - 1


def test_the_piece_does_not_jump_up_at_a_new_level():
    player = DistantPlayer(FakeServer(width=4, pieces="IO", level=8, rows_per_level=1), 0.3)
    player.wait(0.7)
    player.press("DROP")
    del player.shown[:]
    assert player.wait(0.8).status.level == 9
    assert {bottom_of(a) - bottom_of(b) for a, b in pairwise(player.shown)} == {0, 1}


def test_a_drop_that_a_new_round_overtakes_is_no_sign_of_other_rules():
    server = FakeServer(pieces="O", boards=2, countdown=0, first_to=9, **STILL)
    player, rival = DistantPlayer(server), server.hello("player", name="bob")
    for _ in range(3):
        player.wait(4)
        assert len(player.press("DROP").board) == 4
        player.wait(0.3)
        player.press("DROP")
        rival.say("DROP\n" * 10)


@pytest.mark.parametrize(("lost", "gravity"), [(rb"PONG k.*\n", 3600), (rb"PONG.*\n", 0.5)])
def test_an_engine_that_leaves_pings_unanswered_is_shown_as_it_is(lost, gravity):
    server = FakeServer(gravity=gravity, pieces="O")
    player = DistantPlayer(server, alter=lambda data: re.sub(lost, b"", data))
    player.press("DROP")
    player.wait(2.5)
    assert player.predicted == player.view
    player.press("DROP DROP")
    assert player.wait(0.2).status.pieces == 3


def test_a_restart_is_not_predicted_and_the_keys_after_it_count():
    player = DistantPlayer(FakeServer(pieces="O", **STILL))
    left = left_of(player.view)
    player.press("DROP DROP")
    player.wait(0.2)
    player.press("RESTART LEFT")
    assert (player.wait(0.2).board, left_of(player.predicted)) == ({}, left - 1)


# For any keys, delays and splitting of the stream.


WORDS = [*MOVES, "LEFT", "RIGHT", "DROP"]


games = st.fixed_dictionaries(
    {
        "rules": st.sampled_from(["classic", "modern"]),
        # Narrow grids, so that chance alone completes rows.
        "width": st.sampled_from([4, 5, 10]),
        "height": st.sampled_from([6, 12, 20]),
        "kicks": st.booleans(),
        "preview": st.sampled_from([0, 1, 5]),
        "pieces": st.sampled_from(["OSZLJIT", "IOI", "TIL"]),
        "seed": seeds,
    }
)


links = st.fixed_dictionaries(
    {
        "round_trip": st.sampled_from([0.001, 0.05, 0.15, 0.3]),
        "jitter": st.sampled_from([0, 0.2, 1]),
        "longest_part": st.sampled_from([None, 40, 5]),
        "seed": seeds,
    }
)


def facts(view):
    return view.board, view.piece, view.held


@pytest.mark.slow
@settings(max_examples=settings().max_examples // 3)
@given(games, links, st.sampled_from([0.02, 0.2, 1, 3600]), seeds)
def test_once_all_is_answered_the_predicted_view_is_the_engines(game, link, gravity, seed):
    player = DistantPlayer(FakeServer(gravity=gravity, **game), predict=Predict.KEYS, **link)
    random = Random(seed)
    for _ in range(4):
        for _ in range(random.randint(1, 10)):
            player.send(random.choice([*WORDS * 3, "PAUSE", "RESUME", "RESUME", "RESTART"]))
            player.wait(random.choice([0, 0, 0.01, 0.1]))
        player.wait(0.8)
        # Gravity's lines may be half read just now, so stop them, and let the last arrive.
        player.longest_part, part = None, player.longest_part
        player.wait(0.4)
        assert player.predicted == player.view
        player.longest_part = part


@pytest.mark.slow
@settings(max_examples=settings().max_examples // 3)
@given(games, links, st.sampled_from([0.02, 0.2, 3600]), seeds)
def test_a_forecast_comes_true_until_it_ends_or_the_engine_speaks(game, link, gravity, seed):
    player = DistantPlayer(FakeServer(gravity=gravity, lock_delay=0.2, **game), **link)
    random = Random(seed)
    for word in random.choices(WORDS, k=30):
        forecast = player.core.foresee(word)
        pressed_at = player.now + random.choice([0, 0.01, 0.1, 0.3])
        if forecast and pressed_at < forecast.until:
            twin = deepcopy(player.core)
            twin.send(Command(word), pressed_at)
            assert twin.predicted == forecast.view
        player.send(word)
        player.wait(random.choice([0, 0.01, 0.1, 0.3]))


@pytest.mark.slow
@settings(max_examples=settings().max_examples // 3)
@given(games, links, seeds)
def test_without_gravity_all_that_is_shown_comes_true(game, link, seed):
    game |= {"gravity": 3600, "lock_delay": 3600, "speedup": 1}
    player = DistantPlayer(FakeServer(**game), **link)
    # A second game gets each key at once, so it has what the engine will say of it.
    near = DistantPlayer(FakeServer(**game), round_trip=0, predict=Predict.NOTHING)
    random, truths = Random(seed), [near.view]
    for word in random.choices(WORDS, k=30):
        knows_piece = player.predicted.piece is not None
        predicted = player.send(word)
        near.send(word)
        truths.append(truth := near.wait(0.001))
        if knows_piece and predicted.piece and truth.status.phase == "playing":
            assert facts(predicted) == facts(truth)
            assert predicted.next == truth.next[: len(predicted.next)]
        player.wait(random.choice([0, 0, 0.01, 0.1]))
    assert player.wait(0.9) == player.view
    assert facts(player.view) == facts(truths[-1])

    # No frame in between is torn, or goes back. One may lack a piece that is not yet known.
    for shown in (view for view in player.shown if view.status.phase == "playing"):
        while facts(shown) not in (facts(truths[0]), (truths[0].board, None, truths[0].held)):
            truths.pop(0)
            assert truths, shown
