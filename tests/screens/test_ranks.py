from tetris_suite.core.protocol import messages as m
from tetris_suite.screens.ranks import ranked_standings, ranked_tables


def game(score=0, *, time_ms=1000, reason="top-out", pieces=50, bot=None):
    return m.Score("2026-12-25", score, 0, 1, pieces, time_ms, reason, seed="1", bot=bot)


def ranks_in(mode, *games):
    (table,) = ranked_tables([m.Table(mode, "classic", mode, "none"), *games])
    return [rank for rank, _ in table.games]


def test_equal_scores_share_a_rank_and_a_game_that_was_quit_early_has_none():
    early = game(1, reason="quit", pieces=9)
    games = (game(9), game(7), game(7, time_ms=5), game(2, reason="quit", pieces=10), early)
    assert ranks_in("marathon", *games) == [1, 2, 2, 4, None]


def test_a_race_is_ranked_by_the_time_that_is_shown_and_only_if_it_was_finished():
    finished = [game(ms, time_ms=ms, reason="finished") for ms in (60_001, 60_002, 61_000)]
    assert ranks_in("sprint", *finished, game(999)) == [1, 1, 3, None]


def test_a_title_names_bots_and_leaves_out_that_nobody_chose():
    table = m.Table("classic ultra, no chooser, width 8", "classic", "ultra", "none")
    titles = [each.title for each in ranked_tables([table, game(), table, game(bot="hard"), table])]
    assert titles == ["classic ultra, width 8", "bots: classic ultra, width 8"]


def test_equal_records_in_matches_share_a_rank():
    standings = [m.Standing(2, 0, 5, 0, 0), m.Standing(2, 0, 4, 1, 0), m.Standing(2, 1, 4, 2, 0)]
    assert [rank for rank, _ in ranked_standings(standings)] == [1, 1, 3]
