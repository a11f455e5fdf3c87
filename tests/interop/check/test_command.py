import json
import re
import signal
import socket
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.interop.check.checking import PERIOD, CommandResults, command
from tests.interop.check.engine.simulation import SimulatedEngine, toy
from tests.support.processes import error_line, tetris, tetris_in_process
from tetris_suite.cli.commands import check as check_command
from tetris_suite.cli.dialect_file import read_dialect
from tetris_suite.interop.check.client.cases import CASES as CLIENT_CASES
from tetris_suite.interop.check.client.rules import RULES as CLIENT_RULES
from tetris_suite.interop.check.engine.cases import CASES as ENGINE_CASES
from tetris_suite.interop.check.engine.rules import RULES as ENGINE_RULES


@pytest.fixture(autouse=True)
def _in_an_empty_folder_and_with_our_own_signal_handlers(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(signal, "signal", lambda number, handler: signal.getsignal(number))


@pytest.fixture
def check_toy(monkeypatch):
    """Runs the command on a simulated toy with these variants."""

    def check(variants, *options, period=PERIOD):
        monkeypatch.setattr(
            check_command, "SpawnedEngine", lambda _: SimulatedEngine(toy(variants, period))
        )
        ended = tetris_in_process("check", "engine", "--cmd", "toy", "--json", "r.json", *options)
        return CommandResults(ended, Path("r.json"))

    return check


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
    ],
)
def test_a_check_that_cannot_run_says_why(arguments, cause):
    result = tetris_in_process("check", *arguments)
    assert result.returncode == 2
    assert cause in error_line(result)


@pytest.mark.slow
def test_a_client_that_exits_at_once_cannot_be_checked():
    result = tetris("check", "client", "--cmd", command(sys.executable, "-S", "-c", "", "{port}"))
    assert result.returncode == 2
    assert "before it connected" in error_line(result)


def test_a_port_on_which_nothing_listens_cannot_be_checked():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        result = tetris_in_process("check", "engine", f"127.0.0.1:{reserved.getsockname()[1]}")
    assert result.returncode == 2
    assert "cannot connect" in error_line(result)


def test_reports_agree_and_hold_no_raw_bytes(check_toy):
    results = check_toy("SpeaksSomethingElse", "--only", "speaks,obeys", "--junit", "r.xml")
    assert results.status == 1
    speaks, obeys = results.cases.values()
    assert list(speaks) == ["id", "title", "verdict", "detail", "offered", "cause", "repeat"]
    assert r'"220 \x1b[31m<mail> & \x00\xff ready\r\n"' in speaks["detail"]
    assert re.fullmatch(r"[ -~\n]+", results.text)
    suite = ElementTree.parse("r.xml").getroot()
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


def test_strict_fails_a_rule_that_was_not_judged(check_toy):
    assert check_toy("", "--only", "speed-up", period=0.05).status == 0
    results = check_toy("", "--only", "speed-up", "--strict", period=0.05)
    assert (results.status, results.rules["quiz-8"]) == (1, "not judged")
    assert results.text.startswith("Not judged: speed-up. Its period cannot be timed")
    assert "PASS" not in results.text


@pytest.mark.slow
def test_a_correct_plain_engine_gets_a_few_lines_and_passes_strictly(check_toy):
    results = check_toy("OnlyWordsEnd WaitsForBothSeats", "--strict")
    *notes, verdict, how_to_play = results.text.splitlines()
    assert results.status == 0
    assert re.fullmatch(r"PASS: \d+ cases passed, in \d+ s\.", verdict)
    assert how_to_play.endswith("play --engine-cmd toy --eol lf --chooser keyboard")
    assert len(notes) < 8
    assert len([line for line in notes if "extended" in line]) == 1


def test_a_fault_comes_with_what_it_blocked_and_the_command_that_repeats_it(check_toy):
    results = check_toy("DownDrops", "--only", "speaks,move-down,floor", "--eol", "lf")
    repeat = "tetris check engine --cmd toy --eol lf --only move-down"
    assert results.cases["move-down"]["repeat"] == repeat
    assert results.text.startswith("FAIL move-down: ")
    assert "\n  Until this is fixed, floor cannot be judged.\n" in results.text
    assert f"{repeat}\n" in results.text
    assert "speaks" not in results.text
    assert "pass    speaks" in check_toy("", "--only", "speaks", "--verbose").text


def test_strict_passes_when_every_rule_that_was_asked_for_held(check_toy):
    results = check_toy("", "--only", "speaks", "--strict")
    assert (results.status, results.rules["quiz-18"]) == (0, "held")


def test_the_dialect_that_was_learnt_is_written_with_the_lines_that_it_lacks(check_toy):
    Path("given.toml").write_text('eol = "crlf"\ngreeting = "I AM {role}"\n')
    files = ["--dialect", "given.toml", "--write-dialect", "learnt.toml"]
    results = check_toy("Crlf BottomRow2 Greeted Chatty Talkative", "--only", "floor", *files)
    assert "not understood. The dialect file has them as comments:" in results.text
    assert "\n  Well done ?[1m" in results.text
    assert '# NAME = "Well done ?[1m, 0 so far"' in Path("learnt.toml").read_text().splitlines()
    learnt = read_dialect("learnt.toml")
    assert (learnt.eol, learnt.greeting, learnt.bottom_row) == ("crlf", "I AM {role}", 2)
    assert learnt.lines["next"] == "NEXT {shape}"


@pytest.mark.slow
def test_an_engine_that_crashes_at_once_leaves_its_reports(tmp_path):
    crash = command(sys.executable, "-S", "-c", r"import sys; sys.exit('no \x00 module')", "{port}")
    files = ["--json", "r.json", "--junit", "r.xml"]
    result = tetris_in_process("check", "engine", "--cmd", crash, *files)
    assert result.returncode == 2
    saved = json.loads((tmp_path / "r.json").read_text())
    assert saved["command"] == crash
    assert "\nno ? module\nAll of its output is in " in saved["error"]
    assert {case["verdict"] for case in saved["cases"]} == {"skip"}
    assert {rule["status"] for rule in saved["rules"]} == {"not judged"}
    suite = ElementTree.parse(tmp_path / "r.xml").getroot()
    assert (suite.get("errors"), suite.findtext("testcase/error")) == ("1", saved["error"])
