from itertools import permutations

import pytest

from tests.arena.tournament.games import forfeited, rounds, solo
from tetris_suite.arena.tournament.standings import round_robin_standings, solo_standings


def test_solo_teams_are_compared_seed_by_seed():
    games = solo("b", [100, 500, 900]) + solo("a", [110, 511, 912]) + solo("c", [900, 100, 440])
    a, b, c = solo_standings("bca", games)
    assert [(s.rank, s.name, s.tied_with) for s in (a, b, c)] == [
        (1, "a", ["c"]),
        (2, "b", ["c"]),
        (3, "c", ["a", "b"]),
    ]
    assert (b.value, b.low, b.high) == (
        500,
        0,
        pytest.approx(500 + 4.303 * 400 / 3**0.5, rel=0.001),
    )


def test_one_game_tells_nothing():
    first, _ = solo_standings("ab", solo("a", [9000]) + solo("b", [1]))
    assert (first.low, first.tied_with) == (None, ["b"])


@pytest.mark.parametrize(
    ("winners", "low", "high", "is_tied"),
    [
        (["a"] * 2, 0.342, 1, True),
        (["a"] * 4, 0.510, 1, False),
        (["a"] * 7 + [None] * 2 + ["b"], 0.490, 0.943, True),
    ],
)
def test_a_share_of_wins_has_wilsons_interval(winners, low, high, is_tied):
    a, b = round_robin_standings("ba", rounds(["a", "b"], winners))
    assert (a.name, a.low, a.high) == (
        "a",
        pytest.approx(low, abs=0.001),
        pytest.approx(high, abs=0.001),
    )
    assert (a.tied_with, b.losses) == (["b"] * is_tied, winners.count("a"))


def test_a_seed_played_from_both_boards_counts_once_in_the_interval():
    games = rounds(["a", "b"], ["a"] * 2) + rounds(["b", "a"], ["a"] * 2)
    a, _ = round_robin_standings("ab", games)
    assert (a.wins, a.low, a.tied_with) == (4, pytest.approx(0.342, abs=0.001), ["b"])


def test_a_bot_that_works_is_told_apart_from_broken_ones_and_ranks_above_them():
    games = solo("works", [1500, 1804]) + solo("poor", [0, 0])
    games += [forfeited(["late"], seed, crashed=[1], idle=[]) for seed in (0, 1)]
    games += [forfeited(["early"], seed, crashed=[1], idle=[1]) for seed in (0, 1)]
    games += [
        each._replace(result=each.result._replace(idle_boards=[1]))
        for each in solo("still", [30, 40])
    ]
    standings = solo_standings(["still", "early", "late", "poor", "works"], games)
    assert [(s.rank, s.name, s.showing, s.tied_with) for s in standings] == [
        (1, "works", "played", ["poor"]),
        (2, "poor", "played", ["works"]),
        (3, "late", "never-finished", []),
        (4, "early", "never-played", ["still"]),
        (4, "still", "never-played", ["early"]),
    ]


def test_teams_that_all_crash_all_lose_whatever_their_order():
    for names in permutations("abc"):
        games = [forfeited(pair, 1, crashed=[1, 2], idle=[1, 2]) for pair in permutations(names, 2)]
        standings = round_robin_standings(names, games)
        assert [(s.name, s.rank, s.wins, s.draws, s.losses) for s in standings] == [
            (name, 1, 0, 0, 4) for name in "abc"
        ]


def test_a_team_that_has_clearly_beaten_another_is_told_apart_from_it():
    games = rounds(["a", "b"], ["a"] * 4) + rounds(["a", "c"], ["c"] * 2 + [None] * 2)
    games += rounds(["b", "c"], ["b"] * 4)
    a, b, _ = round_robin_standings("abc", games)
    assert a.low < b.high
    assert (a.name, a.tied_with) == ("a", ["c"])
