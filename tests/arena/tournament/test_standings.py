import pytest

from tetris_suite.arena.tournament.report import Report
from tetris_suite.arena.tournament.schedule import fixtures
from tetris_suite.arena.tournament.standings import Game, round_robin_standings, solo_standings
from tetris_suite.launcher.team import Team


def solo(name, scores):
    return [Game([name], seed, None, "", "", [n], [0], [0], None) for seed, n in enumerate(scores)]


def rounds(teams, winners):
    zeros = [0, 0]
    return [
        Game(teams, seed, w, "", "", zeros, zeros, zeros, None) for seed, w in enumerate(winners)
    ]


def test_each_seed_is_played_from_both_boards_by_every_pair():
    found = [
        (*each.names, each.seed) for each in fixtures([Team(n, None) for n in "abc"], "duel", 4, 7)
    ]
    assert sorted(found) == [
        (a, b, seed) for a in "abc" for b in "abc" if a != b for seed in (7, 8)
    ]


def test_solo_teams_are_compared_seed_by_seed():
    games = solo("b", [100, 500, 900]) + solo("a", [110, 511, 912]) + solo("c", [900, 100, 440])
    a, b, c = solo_standings("bca", games)
    assert [(s.rank, s.name, s.tied_with) for s in (a, b, c)] == [
        (1, "a", ["c"]),
        (2, "b", ["c"]),
        (3, "c", ["b", "a"]),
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


def test_names_stay_text_in_the_report(tmp_path):
    names = ["<script>", "=1+1"]
    report = Report("versus", names, rounds(names, names), 2)
    report.write(tmp_path)
    page = (tmp_path / "index.html").read_text()
    assert ("<script>" in page, "1-0-1" in page) == (False, True)
    assert "\n'=1+1,2,1,0,1,0.5," in (tmp_path / "results.csv").read_text()
    assert "<script> and =1+1 cannot be told apart." in report.lines()
