import socket
import subprocess
import sys

from tests.interop.check.checking import at_once, check, command, ours, toy_client
from tests.interop.check.toy_clients import FAULTS, KEYS
from tests.support.processes import ROOT, TETRIS
from tetris_suite.cli.dialect_file import read_dialect
from tetris_suite.core.protocol.dialect import Dialect
from tetris_suite.interop.check.client.cases import CASES

CONSOLE = ours("ui", "--host", "{host}", "--port", "{port}")
EXAMPLE = command(sys.executable, ROOT / "examples" / "client.py", "{host}", "{port}")

MOVES = {"key-left", "key-right", "key-down", "key-rotate"}
EXTENDED = {case.id for case in CASES if case.id.startswith("ext-")}
EXTENDED -= {"ext-no-hello", "ext-marker"}

# The cases that end in `dialect`, those that are skipped, and the dialect that is learnt.
HONEST = {
    CONSOLE: (set(), {"ext-offer"}, Dialect("lf", 1)),
    EXAMPLE: (set(), {"key-picks", "ext-offer"}, Dialect("lf", 1)),
    toy_client("NoLineEnding Strict"): (
        {"line-ending", "row-21"},
        {"key-picks", "text-lines", *EXTENDED},
        Dialect("none", 1),
    ),
    toy_client("Crlf BottomRow2 Strict NeedsAGame"): (
        {"line-ending", "row-01", "text-lines"},
        {"key-picks", *EXTENDED},
        Dialect("crlf", 2),
    ),
    toy_client("Greets BottomRow2 CountsFrames Scrolls"): (
        {"greeting", "row-01", "text-lines"},
        {"key-picks", *EXTENDED},
        Dialect("lf", 2, "I AM {role}"),
    ),
    toy_client("GreetsAsChooser Extended CountsFrames Chooser"): (
        {"greeting"},
        MOVES,
        Dialect("lf", 1, "I AM {role}"),
    ),
}


def test_each_fault_is_caught_by_its_case(tmp_path):
    def test(folder, name):
        case = FAULTS[name].caught_by
        only = f"{case},{getattr(FAULTS[name], 'spares', case)}"
        report = check(folder, "client", "--cmd", toy_client(name), "--only", only)
        assert (report.status, report.having("fail")) == (1, {case}), f"{name}: {report.text}"

    at_once(tmp_path, test, FAULTS)


def test_an_honest_client_never_fails_and_its_dialect_is_learnt(tmp_path):
    def test(folder, client):
        learnt = folder / "learnt.toml"
        report = check(folder, "client", "--cmd", client, "--write-dialect", learnt)
        report.assert_no_failure()
        found = report.having("dialect"), report.having("skip"), read_dialect(str(learnt))
        assert found == HONEST[client], report.text

    at_once(tmp_path, test, HONEST)


def test_a_verdict_says_what_was_seen_and_what_was_not(tmp_path):
    def test(folder, row):
        client, cases, verdict, why = row
        report = check(folder, "client", "--cmd", client, "--eol", "lf", "--only", cases)
        assert report.having(verdict) == set(cases.split(",")), report.text
        assert all(why in case["detail"] for case in report.cases.values()), report.text

    unread = "skip", "Its screen could not be read"
    rows = [
        (toy_client("Mute"), "speaks", "fail", "No key sent a word. Keys pressed: z Z x X 1 z Z"),
        (toy_client("DrawsNothing"), "diff-drawn,diff-every-cell,diff-split,text-lines", *unread),
        (toy_client("DrawsNothing Extended"), "ext-welcome,ext-next,ext-no-rank", *unread),
        (toy_client("LogsBesideItsWindow"), "diff-drawn,row-01", *unread),
        (toy_client("CountsBesideItsWindow"), "diff-drawn", *unread),
        (f"{CONSOLE} --role chooser", "ext-offer", "pass", ""),
        (toy_client("ShowsNoCounts"), "ext-status", "skip", "shows no score"),
    ]
    at_once(tmp_path, test, rows)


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
