import json
import re
import socket
import sys
from xml.etree import ElementTree

import pytest

from tests.check.checking import check, command, ours, toy_engine
from tests.support.processes import ROOT, error_line, tetris
from tetris_suite.check.client.cases import CASES as CLIENT_CASES
from tetris_suite.check.engine.cases import CASES as ENGINE_CASES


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


@pytest.mark.parametrize(
    ("cases", "page"),
    [(ENGINE_CASES, "interop.md"), (CLIENT_CASES, "check-client.md")],
    ids=["engine", "client"],
)
def test_each_case_is_in_the_manual_and_follows_those_that_it_needs(cases, page):
    manual = (ROOT / "docs" / page).read_text()
    earlier = set()
    for case in cases:
        assert f"| `{case.id}` | {case.title} |" in manual
        assert earlier >= set(case.needs), case.id
        earlier.add(case.id)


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
