from tetris_suite.arena.tournament.schedule import fixtures
from tetris_suite.launcher.team import Team


def test_each_seed_is_played_from_both_boards_by_every_pair():
    found = [
        (*each.names, each.seed) for each in fixtures([Team(n, None) for n in "abc"], "duel", 4, 7)
    ]
    assert sorted(found) == [
        (a, b, seed) for a in "abc" for b in "abc" if a != b for seed in (7, 8)
    ]
