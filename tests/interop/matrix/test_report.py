import csv
import json
import re
from html import unescape

from tests.interop.matrix.classes import OURS, client, engine, graded, matrix_of
from tetris_suite.interop.matrix import report
from tetris_suite.interop.matrix.results import CheckedProgram
from tetris_suite.interop.matrix.rubric import Rubric

NAME = '=1+1,"<img src=x>\x1b[2J'
SHOWN = NAME.replace("\x1b", "?")
OUTPUT = "@cause\n</pre><script>\n```\n# loud"


def write(out, matrix, *names):
    return report.write(matrix, [graded(matrix, name) for name in names], Rubric(), out)


def odd_matrix():
    engines = [engine(NAME, fails="floor", detail=OUTPUT)]
    return matrix_of(engines, [CheckedProgram("b", "b", OUTPUT)], [(NAME, "b")], detail=OUTPUT)


def rows_of(path):
    with path.open(newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def test_names_and_output_stay_text(tmp_path):
    write(tmp_path, odd_matrix(), NAME, "b")
    page = (tmp_path / "index.html").read_text()
    assert not re.search("<img|<script|<i>|\x1b", page)
    assert f"<th>{SHOWN}</th>" in unescape(page)
    assert unescape(page).count(OUTPUT) == 3
    pair = {"engine": f"'{SHOWN}", "client": "b", "verdict": "fail", "detail": f"'{OUTPUT}"}
    assert rows_of(tmp_path / "results.csv")[-1] == pair
    pair = json.loads((tmp_path / "results.json").read_text())["pairs"][-1]
    assert (pair["engine"], pair["detail"]) == (NAME, OUTPUT)
    assert report.pairs_table(odd_matrix()).splitlines()[2].split()[-2:] == ["direct", "fail"]

    team, _ = rows_of(tmp_path / "teams.csv")
    assert (team["team"], team["feedback"]) == (f"'{SHOWN}", "feedback/1-1-img src-x-2J.md")
    feedback = (tmp_path / team["feedback"]).read_text()
    assert feedback.startswith('# Feedback for =1+1,"\\<img src=x\\>?\\[2J\n')
    assert f"\n````text\n{OUTPUT}\n````\n" in feedback


def test_the_page_opens_with_the_teams_and_each_failure_links_to_its_evidence(tmp_path):
    write(tmp_path, odd_matrix(), NAME, "b")
    page = (tmp_path / "index.html").read_text()
    links = list(dict.fromkeys(re.findall('href="#([^"]*)"', page)))
    assert links == ["team-0", "team-0-engine-floor", "team-1", "pair-3"]
    assert set(links) == set(re.findall(' id="([^"]*)"', page))


def test_a_row_for_each_team_of_the_roster(tmp_path):
    matrix = matrix_of([engine(fails="floor top-row")], [client(fails="diff-split")])
    write(tmp_path, matrix, "red", "only a bot")
    red, other = rows_of(tmp_path / "teams.csv")
    assert red == {
        "team": "red",
        "engine_score": "80",
        "client_score": "90",
        "milestone_1": "not met",
        "milestone_2": "not tried",
        "milestone_3": "not met",
        "faults": "3",
        "engine_faults": "floor top-row",
        "client_faults": "diff-split",
        "cases_not_tried": "0",
        "pairs_played": "3",
        "pairs": "3",
        "notes": "",
        "feedback": "feedback/red.md",
    }
    assert (other["engine_score"], other["client_score"]) == ("no program", "no program")
    assert json.loads((tmp_path / "results.json").read_text())["teams"][0]["engine_score"] == 80


def test_a_class_list_in_the_way_is_kept(tmp_path):
    (tmp_path / "teams.csv").write_text("team,members\n")
    [moved] = write(tmp_path, matrix_of())
    assert moved.read_text() == "team,members\n"
    assert write(tmp_path, matrix_of()) == []


def test_feedback_has_each_fault_and_nothing_of_another_team(tmp_path):
    detail = "It sank.\nRule: It lands.\nAll of its output is in /report/jobs/secret"
    matrix = matrix_of(
        [engine(fails="floor", blocks=0.05, detail=detail), engine("secret", fails="top-row")],
        [client(), client("secret")],
        failing=[("red", "secret"), ("secret", "red"), ("secret", OURS)],
        detail="secret bytes",
    )
    write(tmp_path, matrix, "red", "secret")
    feedback = (tmp_path / "feedback" / "red.md").read_text()
    assert "secret" not in feedback
    for part in (
        "| Engine | 90 of 100 |",
        "### Fault `floor`, 10 points",
        "It sank.\nRule: It lands.\n```",
        "Until this is fixed, grid-size, left-wall",
        "--only floor\n",
        "- Full rows are cleared",
        "Your client plays on your engine.",
    ):
        assert part in feedback
