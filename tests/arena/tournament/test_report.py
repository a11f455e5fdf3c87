from tests.arena.tournament.games import rounds
from tetris_suite.arena.tournament.report import TournamentReport


def test_names_stay_text_in_the_report(tmp_path):
    names = ["<script>", "=1+1"]
    report = TournamentReport("versus", names, rounds(names, names), 2)
    report.write(tmp_path)
    page = (tmp_path / "index.html").read_text()
    assert ("<script>" in page, "1-0-1" in page) == (False, True)
    assert "\n'=1+1,2,1,0,1,0.5," in (tmp_path / "results.csv").read_text()
    assert "<script> and =1+1 cannot be told apart." in report.lines()
