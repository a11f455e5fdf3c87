import csv
import json
import re
from html import unescape

from tetris_suite.interop.matrix import report
from tetris_suite.interop.matrix.results import CheckedProgram, Matrix, Pair

NAME = '=1+1,"<img src=x>\x1b[2J'
SHOWN = NAME.replace("\x1b", "?")
OUTPUT = "@cause\n</pre><script>"


def matrix():
    case = {"id": "floor", "title": "A floor", "verdict": "fail", "detail": OUTPUT}
    rule = {"id": "quiz-3", "text": "It lands", "cases": ["floor"], "applies": True}
    broken = CheckedProgram(
        NAME, "<b>", None, [case], [rule | {"status": "broken", "why": '"><i>'}]
    )
    return Matrix([broken], [CheckedProgram("b", "b", OUTPUT)], [Pair(NAME, "b", "fail", OUTPUT)])


def test_names_and_output_stay_text(tmp_path):
    report.write(matrix(), tmp_path)
    page = (tmp_path / "index.html").read_text()
    assert not re.search("<img|<script|<i>|\x1b", page)
    assert f"<th>{SHOWN}</th>" in unescape(page)
    assert unescape(page).count(OUTPUT) == 3
    with (tmp_path / "results.csv").open(newline="", encoding="utf-8-sig") as file:
        assert list(csv.reader(file)) == [
            ["engine", "client", "verdict", "detail"],
            [f"'{SHOWN}", "b", "fail", f"'{OUTPUT}"],
        ]
    [pair] = json.loads((tmp_path / "results.json").read_text())["pairs"]
    assert (pair["engine"], pair["detail"]) == (NAME, OUTPUT)
    assert report.as_table(matrix()).splitlines()[1] == f"{SHOWN}  fail"


def test_each_failure_links_to_its_evidence(tmp_path):
    report.write(matrix(), tmp_path)
    page = (tmp_path / "index.html").read_text()
    links = re.findall('href="#([^"]*)"', page)
    assert links == ["pair-0", "engine-0", "engine-0-floor", "client-0"]
    assert set(links) == set(re.findall(' id="([^"]*)"', page))
