"""Prediction against the real engine, for any keys, delays and splitting of the stream."""

from random import Random

from hypothesis import given
from hypothesis import strategies as st

from tests.support.distance import DistantPlayer
from tests.support.games import seeds
from tests.support.rooms import FakeServer
from tetris_suite.client.prediction import Predict
from tetris_suite.core.protocol.messages import MOVES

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
