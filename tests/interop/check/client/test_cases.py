"""The client checker's verdicts: on toys with a simulated clock, and on a few real processes."""

import socket
import subprocess
import sys
from pathlib import Path

import pytest

from tests.interop.check.checking import check, command, ours, toy_client
from tests.interop.check.client.simulated import SimulatedCheck
from tests.interop.check.toy_clients import FAULTS, KEYS
from tests.support.processes import ROOT, TETRIS
from tetris_suite.cli.dialect_file import read_dialect
from tetris_suite.core.protocol.dialect import Dialect
from tetris_suite.interop.check.client.cases import CASES

pytestmark = pytest.mark.slow

CONSOLE = ours("ui", "--host", "{host}", "--port", "{port}")
EXAMPLE = command(sys.executable, ROOT / "examples" / "client.py", "{host}", "{port}")

MOVES = {"key-left", "key-right", "key-down", "key-rotate"}
EXTENDED = {case.id for case in CASES if case.id.startswith("ext-")}
EXTENDED -= {"ext-no-hello", "ext-marker"}
# Only a real process can crash or keep a processor busy.
OF_A_PROCESS = [name for name in FAULTS if FAULTS[name].caught_by == "end-of-stream"]
UNREAD = "skip", "Its screen could not be read"


@pytest.mark.parametrize("name", [name for name in FAULTS if name not in OF_A_PROCESS])
def test_each_fault_is_caught_by_its_case(name):
    case = FAULTS[name].caught_by
    found = SimulatedCheck(name, only=f"{case},{getattr(FAULTS[name], 'spares', case)}")
    assert found.having("fail") == {case}, found.results


@pytest.mark.parametrize("name", OF_A_PROCESS)
def test_a_process_that_takes_the_end_of_the_stream_badly_is_caught(tmp_path, name):
    report = check(tmp_path, "client", "--cmd", toy_client(name), "--only", "end-of-stream")
    assert (report.status, report.having("fail")) == (1, {"end-of-stream"}), report.text
    if name == "CrashesAtEnd":
        assert "Traceback (most recent call last)" in report.text
        assert "EOFError" in Path(report.text.split("output is in ")[1].split("\n")[0]).read_text()


@pytest.mark.parametrize(
    ("variants", "dialects", "skipped", "learnt"),
    [
        (
            "NoLineEnding Strict",
            {"line-ending"},
            {"key-picks", "text-lines", "row-21", *EXTENDED},
            Dialect("none", 1),
        ),
        (
            "Crlf BottomRow2 Strict NeedsAGame",
            {"line-ending", "row-01"},
            {"key-picks", "text-lines", *EXTENDED},
            Dialect("crlf", 2),
        ),
        (
            "Greets BottomRow2 CountsFrames Scrolls",
            {"greeting", "row-01"},
            {"key-picks", "text-lines", *EXTENDED},
            Dialect("lf", 2, "I AM {role}"),
        ),
        (
            "GreetsAsChooser Extended CountsFrames Chooser",
            {"greeting"},
            {"row-21", *MOVES},
            Dialect("lf", 1, "I AM {role}"),
        ),
    ],
)
def test_an_honest_toy_never_fails_and_its_dialect_is_learnt(variants, dialects, skipped, learnt):
    found = SimulatedCheck(variants)
    assert found.having("fail") == set(), found.results
    assert (found.having("dialect"), found.having("skip")) == (dialects, skipped), found.results
    assert found.dialect == learnt
    assert not any(result.offered for result in found.results if result.id in skipped)


@pytest.mark.parametrize(
    ("variants", "flags"),
    [
        ("BareWords", []),
        ("LfWords NoLineEnding SlicesDiffs", ["--eol", "none"]),
        ("BottomRow2 SlicesDiffs", ["--bottom-row", "2"]),
        ("GreetsWithHello", ["--dialect", "FILE"]),
    ],
)
def test_the_flags_are_those_with_which_it_draws(variants, flags):
    found = SimulatedCheck(variants, only="diff-drawn,row")
    assert (found.having("fail"), found.flags) == (set(), flags), found.results


def test_two_slips_fail_two_cases_and_a_crash_is_shown_once():
    found = SimulatedCheck("SaysTurn StripsLines SlicesDiffs", only="key,diff-last-blank,ext")
    results = {result.id: result for result in found.results}
    assert found.having("fail") == {"key-rotate", "diff-last-blank"}, found.results
    assert results["diff-last-blank"].detail.startswith("It crashed: IndexError")
    assert results["ext-marker"].cause == "diff-last-blank"
    assert not results["ext-hello"].offered


def test_a_client_that_waits_for_a_processor_is_given_the_time():
    found = SimulatedCheck("", only="key-left,diff-drawn", starved_for=2.5)
    assert found.having("pass") == {"key-left", "diff-drawn"}, found.results


@pytest.mark.parametrize(
    ("client", "skipped"),
    [(CONSOLE, {"row-21", "ext-offer"}), (EXAMPLE, {"key-picks", "row-21", "ext-offer"})],
    ids=["console", "example"],
)
def test_our_own_clients_pass(tmp_path, client, skipped):
    report = check(tmp_path, "client", "--cmd", client, "--write-dialect", tmp_path / "learnt")
    assert (report.status, report.having("fail") | report.having("dialect")) == (0, set()), (
        report.text
    )
    assert report.having("skip") == skipped, report.text
    assert read_dialect(str(tmp_path / "learnt")) == Dialect("lf", 1)


def test_our_console_shows_a_chooser_the_offer(tmp_path):
    chooser = f"{CONSOLE} --role chooser"
    report = check(tmp_path, "client", "--cmd", chooser, "--eol", "lf", "--only", "ext-offer")
    assert report.having("pass") == {"ext-offer"}, report.text


@pytest.mark.parametrize(
    ("variants", "cases", "verdict", "why"),
    [
        ("Mute", "speaks", "fail", "No key sent a word. Keys pressed: z Z x X 1 z Z"),
        ("DrawsNothing", "diff-drawn,diff-every-cell,diff-split,text-lines", *UNREAD),
        ("DrawsNothing Extended", "ext-welcome,ext-next,ext-no-rank", *UNREAD),
        ("LogsBesideItsWindow", "diff-drawn,row-01", *UNREAD),
        ("CountsBesideItsWindow", "diff-drawn", *UNREAD),
        ("ShowsNoCounts", "ext-status", "skip", "shows no score"),
    ],
)
def test_a_verdict_says_what_was_seen_and_what_was_not(variants, cases, verdict, why):
    found = SimulatedCheck(variants, only=cases, eol="lf")
    assert found.having(verdict) == set(cases.split(",")), found.results
    assert all(why in result.detail for result in found.results), found.results


def test_a_person_is_told_which_keys_to_press():
    words = [*TETRIS, "check", "client", "--listen", "0", "--only", "key,diff-split"]
    keys = KEYS | {"/": "DROP"}
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as checker:
        port = int(checker.stdout.readline().rpartition(":")[2])
        with socket.create_connection(("127.0.0.1", port)) as client:
            for line in checker.stdout:
                if line.startswith("Press "):
                    client.sendall(f"{keys[line.split()[1].lower()]}\n".encode())
    assert checker.returncode == 1
    assert line.startswith("FAIL: 1 fault (key-down). 3 cases passed")
