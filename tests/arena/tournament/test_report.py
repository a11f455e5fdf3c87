from tests.arena.tournament.games import forfeited, rounds
from tetris_suite.arena.tournament.report import TournamentReport
from tetris_suite.core.protocol.extended_codec import decode_engine_line, encode
from tetris_suite.web.wall_tables import leaderboard


def test_names_stay_text_in_the_report(tmp_path):
    names = ["<script>", "=1+1"]
    report = TournamentReport("versus", names, rounds(names, names), 2)
    report.write(tmp_path)
    page = (tmp_path / "index.html").read_text()
    assert ("<script>" in page, "1-0-1" in page) == (False, True)
    assert "\n'=1+1,2,1,0,1,0.5," in (tmp_path / "results.csv").read_text()
    assert "<script> and =1+1 cannot be told apart." in report.notes()


def test_a_round_that_both_forfeit_is_no_draw(tmp_path):
    report = TournamentReport("versus", "ab", [forfeited("ab", 1, crashed=[1, 2], idle=[2])], 1)
    report.write(tmp_path)
    page = (tmp_path / "index.html").read_text()
    assert (page.count(">0-0-1<"), page.count("&lt;trace&gt;"), ">nobody<" in page) == (2, 2, True)
    assert report.rows() == [
        [1, "a", 0, 0, 1, "0%", "never finished"],
        [2, "b", 0, 0, 1, "0%", "never played"],
    ]
    assert report.notes() == []


def test_the_wall_has_the_reports_ranks_and_its_draws():
    games = rounds(["a", "b"], [None] * 4) + rounds(["c", "d"], ["c", "d", "d", "d"])
    sent = encode(TournamentReport("versus", "abcd", games, 8).leaderboard(is_final=True))
    [table] = leaderboard([*map(decode_engine_line, sent.splitlines())], [], hosts_room=None)
    assert (table["title"], table["tournament"]) == ("Final standings: won-drawn-lost", "final")
    assert [(row["rank"], row["label"], row["figure"]) for row in table["rows"]] == [
        (1, "d", "3-0-1"),
        (2, "a", "0-4-0"),
        (2, "b", "0-4-0"),
        (4, "c", "1-0-3"),
    ]
