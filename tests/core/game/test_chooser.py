from collections import Counter
from random import Random

import pytest

from tests.support.pictures import SECOND, new_game, only, press, settings_of, wait
from tetris_suite.core.game import dealing


def deals(count, seed=1, level=1, pick=None, **values):
    dealer, dealt = dealing.dealer_for(settings_of(**values), seed), []
    for _ in range(count):
        dealt.append(deal := dealer.deal(level))
        dealer.take(deal.fallback if pick is None else deal.offer[pick])
    return dealt


def fallbacks(count, **keywords):
    return "".join(deal.fallback for deal in deals(count, **keywords))


@pytest.mark.parametrize("values", [{}, {"rules": "modern"}, {"pieces": "JTO"}])
@pytest.mark.parametrize("pick", [None, 0, 2])
def test_an_offer_is_three_different_shapes_with_the_fallback_anywhere(values, pick):
    dealt = deals(100, pick=pick, **values)
    assert all(len(set(deal.offer)) == len(deal.offer) == 3 for deal in dealt)
    assert {deal.offer.index(deal.fallback) for deal in dealt} == {0, 1, 2}


@pytest.mark.parametrize("rules", ["classic", "modern"])
@pytest.mark.parametrize("shapes", ["I", "IT"])
def test_with_few_shapes_an_offer_repeats_some(rules, shapes):
    for deal in deals(30, rules=rules, **only(shapes)):
        assert (len(deal.offer), set(deal.offer)) == (3, set(shapes))


def test_a_seed_gives_the_same_offers_whatever_is_picked():
    assert deals(50) == deals(50, pick=0) == deals(50, pick=2) != deals(50, seed=2)


@pytest.mark.parametrize("rules", ["classic", "modern"])
def test_dealing_draws_on_random_alone(rules, monkeypatch):
    class Bare:
        def __init__(self, seed):
            self.random = Random(seed).random

    expected = deals(30, rules=rules)
    monkeypatch.setattr(dealing, "Random", Bare)
    assert deals(30, rules=rules) == expected


@pytest.mark.parametrize("rules", ["classic", "modern"])
def test_pieces_fixes_the_fallbacks_but_not_the_other_two(rules):
    assert fallbacks(8, pieces="JTO", rules=rules, pick=1) == "JTOJTOJT"
    assert {s for deal in deals(30, pieces="J", rules=rules) for s in deal.offer} == set("OSZLJIT")


@pytest.mark.parametrize("rules", ["classic", "modern"])
def test_weights_set_how_often_a_shape_falls(rules):
    counts = Counter(
        fallbacks(1500, rules=rules, **{"I.weight": 3, "O.weight": 0, "T.weight": 0.5})
    )
    assert counts == pytest.approx({"I": 600, "T": 100, **dict.fromkeys("SZLJ", 200)}, rel=0.25)


@pytest.mark.parametrize("rules", ["classic", "modern"])
def test_a_shape_is_not_even_offered_before_its_first_level(rules):
    values = {"rules": rules, "I.first-level": 3}
    assert not any("I" in deal.offer for deal in deals(50, level=2, **values))
    assert "I" in fallbacks(50, level=3, **values)


def test_modern_deals_shuffled_bags_of_seven():
    dealt = fallbacks(70, rules="modern")
    bags = [dealt[at : at + 7] for at in range(0, 70, 7)]
    assert all(sorted(bag) == sorted("OSZLJIT") for bag in bags)
    assert len(set(bags)) == 10


@pytest.mark.parametrize("seed", range(5))
def test_a_modern_offer_is_what_is_left_in_the_bag_topped_up(seed):
    left = set("OSZLJIT")
    for deal in deals(6, seed, rules="modern", pick=1):
        offer = set(deal.offer)
        assert offer <= left if len(left) >= 3 else offer > left
        left.discard(deal.offer[1])


@pytest.mark.parametrize(("word", "index"), [("ONE", 0), ("TWO", 1), ("THREE", 2)])
def test_the_first_pick_is_final_and_shows_at_once(word, index):
    game = press(new_game(preview=4), "CHOOSER-IN")
    shape = game.offer[index]
    assert game.preview == ()
    assert press(game, f"{word} ONE TWO THREE").preview == (shape,)
    assert (press(game, "DROP").piece.shape, game.preview, game.pick) == (shape, (), None)


def test_the_fallback_shows_only_while_no_chooser_is_active():
    game = new_game("JTO", preview=3)
    assert game.preview == ("T", "O", "J")
    assert press(game, "CHOOSER-IN").preview == ()
    assert press(game, "CHOOSER-OUT").preview == ("T", "O", "J")


def test_a_preview_of_none_hides_the_pick_too():
    assert press(new_game(preview=0), "CHOOSER-IN ONE").preview == ()


def test_without_a_pick_the_fallback_spawns_on_time():
    game = wait(press(new_game("OT"), "CHOOSER-IN DOWN*18"), 1)
    assert game.piece.shape == "T"


def test_after_a_drop_the_spawn_waits_one_period_at_most():
    game = press(wait(new_game("OT"), 0.5), "CHOOSER-IN DROP LEFT DROP")
    assert (wait(game, 0.999999).piece, game.pieces) == (None, 1)
    assert wait(game, 0.000001).piece.shape == "T"


@pytest.mark.parametrize("word", ["TWO", "CHOOSER-OUT"])
def test_the_wait_ends_with_the_pick_or_the_chooser(word):
    game = wait(press(new_game("OT"), "CHOOSER-IN DROP"), 0.25)
    shape = game.offer[1] if word == "TWO" else "T"
    assert (press(game, word).piece.shape, game.deadline) == (shape, game.now + SECOND)
