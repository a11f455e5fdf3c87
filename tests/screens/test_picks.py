import pytest

from tests.screens.views import solo
from tetris_suite.client import Offer, Piece, Status
from tetris_suite.screens.picks import Picks
from tetris_suite.screens.scene import Scene


def chooser(offer, shape="O", row=0, **changes):
    """The piece whose successor is on offer is this many rows from landing."""
    piece = Piece(offer, shape, cells=((0, row),))
    status = Status("playing", period=1000, game=1)
    offered = Offer(offer, ("S", "T", "I"))
    return solo(role="chooser", piece=piece, offer=offered, status=status, **changes)


def shown(picks, view, now):
    return picks.apply(Scene(view, ""), view, now)


@pytest.mark.parametrize(
    ("view", "text"),
    [
        (chooser(1, row=4), "5 s"),
        (chooser(1, row=1, rules="modern"), "1.5 s"),
        (chooser(1, row=1, lock_delay=0.2), "1.2 s"),
        (chooser(1, row=1, lock_delay=600), "99+ s"),
    ],
)
def test_the_time_left_is_the_fall_and_the_lock_delay(view, text):
    assert shown(Picks(), view, now=10).pick_time.text == text


@pytest.mark.parametrize(
    ("word", "notes", "result"),
    [
        ("TWO", (), "Picked 1 of 1"),
        ("ONE", ("Too late: your pick missed its piece",), "Picked 0 of 1"),
        (None, ("Too late: a piece came unpicked",), "Picked 0 of 1"),
    ],
)
def test_a_pick_is_judged_by_the_piece_that_came(word, notes, result):
    picks = Picks()
    shown(picks, chooser(1), now=10)
    if word:
        picks.note(chooser(1), word)
    assert shown(picks, chooser(2, shape="T"), now=11).notes == notes
    assert picks.result == (result,)
    assert shown(picks, chooser(2, shape="T"), now=13).notes == ()
