from dataclasses import replace

import pytest

from benchmarks.bot_games import view_of
from tetris_suite.bots.tbp_randomizer import RandomizerTracker
from tetris_suite.core.game.dealing import dealer_for
from tetris_suite.core.game.game import Action, Game
from tetris_suite.core.protocol.messages import Seats
from tetris_suite.core.rules.settings import Settings

ALL = "OSZLJIT"


def new_game(**settings):
    return Game(Settings.of({"rules": "modern", "height": 99, **settings}), seed=5)


def randomizer_of(view, tracker=None):
    return (tracker or RandomizerTracker()).randomizer_after(view)


@pytest.mark.parametrize("preview", [0, 1, 5, 6])
def test_the_bag_state_is_what_the_dealer_deals_next_even_after_holds(preview):
    game = new_game(preview=preview)
    dealer = dealer_for(game.settings, seed=5)
    order = []
    for _ in range(49):
        order.append(dealer.deal(level=1).fallback)
        dealer.take(order[-1])

    tracker = RandomizerTracker()
    for step in range(35):
        seen = game.piece_number + preview
        rest_of_bag = order[seen : seen - seen % 7 + 7]
        randomizer = randomizer_of(view_of(game), tracker)
        assert randomizer["type"] == "seven_bag"
        assert sorted(randomizer["bag_state"]) == sorted(rest_of_bag)
        game.advance(0, Action.HOLD if preview and step % 4 == 2 else Action.DROP)


@pytest.mark.parametrize(
    ("settings", "kind"),
    [
        ({"rules": "classic"}, "uniform"),
        ({"rules": "classic", "T.weight": 2}, "unknown"),
        ({"pieces": ALL}, "unknown"),
        ({"I.first-level": 2}, "unknown"),
        ({f"{shape}.weight": 2 for shape in ALL}, "unknown"),
        ({f"{shape}.weight": 0.5 for shape in ALL}, "seven_bag"),
    ],
)
def test_only_a_dealer_that_fits_a_kind_is_called_that(settings, kind):
    assert randomizer_of(view_of(new_game(**settings)))["type"] == kind


def test_a_chooser_makes_it_unknown_for_the_rest_of_that_game():
    view = view_of(new_game())
    next_game = replace(view, status=replace(view.status, game=2))
    tracker = RandomizerTracker()
    views = [view, replace(view, seats=Seats(chooser="bob")), view, next_game]
    kinds = [randomizer_of(each, tracker)["type"] for each in views]
    assert kinds == ["seven_bag", "unknown", "unknown", "seven_bag"]


def test_a_bag_that_was_partly_missed_is_unknown():
    game = new_game(preview=1)
    game.advance(0, Action.DROP)
    assert randomizer_of(view_of(game)) == {"type": "unknown"}
