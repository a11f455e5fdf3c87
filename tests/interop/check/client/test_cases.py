"""The client checker's verdicts: on toys with a simulated clock, and on a few real processes."""

import socket
import subprocess
import sys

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


@pytest.mark.parametrize(
    ("variants", "dialects", "skipped", "learnt"),
    [
        (
            "NoLineEnding Strict",
            {"line-ending", "row-21"},
            {"key-picks", "text-lines", *EXTENDED},
            Dialect("none", 1),
        ),
        (
            "Crlf BottomRow2 Strict NeedsAGame",
            {"line-ending", "row-01", "text-lines"},
            {"key-picks", *EXTENDED},
            Dialect("crlf", 2),
        ),
        (
            "Greets BottomRow2 CountsFrames Scrolls",
            {"greeting", "row-01", "text-lines"},
            {"key-picks", *EXTENDED},
            Dialect("lf", 2, "I AM {role}"),
        ),
        (
            "GreetsAsChooser Extended CountsFrames Chooser",
            {"greeting"},
            MOVES,
            Dialect("lf", 1, "I AM {role}"),
        ),
    ],
)
def test_an_honest_toy_never_fails_and_its_dialect_is_learnt(variants, dialects, skipped, learnt):
    found = SimulatedCheck(variants)
    assert found.having("fail") == set(), found.results
    assert (found.having("dialect"), found.having("skip")) == (dialects, skipped), found.results
    assert found.dialect == learnt


@pytest.mark.parametrize(
    ("client", "skipped"),
    [(CONSOLE, {"ext-offer"}), (EXAMPLE, {"key-picks", "ext-offer"})],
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
    assert line.endswith("3 pass, 1 fail, 0 dialect, 2 skip. Failed: key-down.\n")
