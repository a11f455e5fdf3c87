import json
import re
import socket
import sys
from xml.etree import ElementTree

import pytest

from tests.interop.check.checking import PERIOD, check, command, ours, toy_engine
from tests.support.processes import error_line, tetris
from tetris_suite.interop.check.client.cases import CASES as CLIENT_CASES
from tetris_suite.interop.check.client.rules import RULES as CLIENT_RULES
from tetris_suite.interop.check.engine.cases import CASES as ENGINE_CASES
from tetris_suite.interop.check.engine.rules import RULES as ENGINE_RULES


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["engine"], "either HOST:PORT or --cmd"),
        (["engine", "127.0.0.1:x"], "'x' is not a port"),
        (["engine", "--cmd", "./engine"], "has no {port}"),
        (["engine", "--cmd", "./absent {port}"], "cannot start the engine"),
        (["engine", "--cmd", "x {port}", "--only", "gravty"], "did you mean gravity?"),
        (["engine", "--cmd", "x {port}", "--json", "absent/a.json"], "cannot write"),
        (["engine", "--cmd", "x {port}", "--json", "-"], "a file, not -"),
        (["engine", "--cmd", "x {port}", "--dialect", "absent.toml"], "absent.toml"),
        (["client", "--cmd", "./absent {host} {port}"], "cannot start the client"),
        (["client", "--cmd", command(sys.executable, "-c", "", "{port}")], "before it connected"),
    ],
)
def test_a_check_that_cannot_run_says_why(tmp_path, arguments, cause):
    result = tetris("check", *arguments, cwd=tmp_path)
    assert result.returncode == 2
    assert cause in error_line(result)


def test_a_port_on_which_nothing_listens_cannot_be_checked():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        result = tetris("check", "engine", f"127.0.0.1:{reserved.getsockname()[1]}")
    assert result.returncode == 2
    assert "cannot connect" in error_line(result)


def test_an_engine_that_is_started_stores_nothing_and_gets_no_password(home, monkeypatch):
    monkeypatch.setenv("TETRIS_PASSWORD", "sesame")
    engine = ours("engine", "--port", "{port}")
    result = tetris("check", "engine", "--cmd", engine, "--only", "left")
    assert re.search(r"pass +left", result.stdout), result.stdout
    assert not list(home.iterdir())


def test_reports_agree_and_hold_no_raw_bytes(tmp_path):
    junit = tmp_path / "report.xml"
    engine = toy_engine("SpeaksSomethingElse")
    report = check(tmp_path, "engine", "--cmd", engine, "--only", "speaks,obeys", "--junit", junit)
    speaks, obeys = json.loads((tmp_path / "report.json").read_text())["cases"]
    assert list(speaks) == ["id", "title", "verdict", "detail"]
    assert r'"220 \x1b[31m<mail> & \x00\xff ready\r\n"' in speaks["detail"]
    assert re.fullmatch(r"[ -~\n]+", report.text)
    suite = ElementTree.parse(junit).getroot()
    assert [suite.get(count) for count in ("tests", "failures", "skipped")] == ["2", "1", "1"]
    assert suite.findtext("testcase[@name='speaks']/failure") == speaks["detail"]
    assert suite.findtext("testcase[@name='obeys']/skipped") == obeys["detail"]


@pytest.mark.parametrize("cases", [ENGINE_CASES, CLIENT_CASES], ids=["engine", "client"])
def test_each_case_follows_those_that_it_needs(cases):
    earlier = set()
    for case in cases:
        assert earlier >= set(case.needs), case.id
        earlier.add(case.id)


def test_each_case_judges_a_rule():
    for cases, rules in ((ENGINE_CASES, ENGINE_RULES), (CLIENT_CASES, CLIENT_RULES)):
        assert {name for rule in rules for name in rule.cases} == {case.id for case in cases}


def test_strict_fails_a_rule_that_was_not_judged(tmp_path):
    options = ["engine", "--cmd", toy_engine(""), "--only", "preview"]
    assert check(tmp_path, *options).status == 0
    report = check(tmp_path, *options, "--strict")
    assert (report.status, report.rules["quiz-12"]) == (1, "not judged")
    assert re.search(r"not judged:\n  quiz-12 .*\n    No preview .* `next #`", report.text)


def test_an_engine_that_allows_one_copy_of_itself_is_checked_alone(tmp_path):
    file = f"open({str(tmp_path / 'lock')!r}, 'w')"
    lock = f"import fcntl; fcntl.flock(held := {file}, fcntl.LOCK_EX | fcntl.LOCK_NB)"
    start = "import runpy; runpy.run_module('tests.interop.check.engine.honest_engines', run_name='__main__')"
    engine = command(sys.executable, "-c", f"{lock}; {start}", "{port}", PERIOD)
    check(tmp_path, "engine", "--cmd", engine, "--only", "stacking,rotate").assert_judged_all_but()


def test_an_engine_that_crashes_at_once_leaves_its_reports(tmp_path):
    crash = command(sys.executable, "-c", r"import sys; sys.exit('no \x00 module')", "{port}")
    files = ["--json", "r.json", "--junit", "r.xml"]
    result = tetris("check", "engine", "--cmd", crash, *files, cwd=tmp_path)
    assert result.returncode == 2
    saved = json.loads((tmp_path / "r.json").read_text())
    assert saved["command"] == crash
    assert saved["error"].endswith("no ? module")
    assert {case["verdict"] for case in saved["cases"]} == {"skip"}
    assert {rule["status"] for rule in saved["rules"]} == {"not judged"}
    suite = ElementTree.parse(tmp_path / "r.xml").getroot()
    assert (suite.get("errors"), suite.findtext("testcase/error")) == ("1", saved["error"])
