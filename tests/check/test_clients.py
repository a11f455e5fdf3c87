import socket
import subprocess
import sys

import pytest

from tests.check.checking import (
    assert_caught,
    at_once,
    check,
    command,
    in_batches,
    ours,
    toy_client,
)
from tests.check.toy_clients import FAULTS, KEYS
from tests.support.processes import ROOT, TETRIS
from tetris_suite.config.dialect_file import read_dialect
from tetris_suite.protocol.dialect import Dialect

HONEST = {
    "NoLineEnding Strict": ({"line-ending", "row-21"}, Dialect("none", 1)),
    "Crlf BottomRow2 Strict NeedsAGame": ({"line-ending", "row-01"}, Dialect("crlf", 2)),
    "BottomRow2 CountsFrames": ({"row-01"}, Dialect("lf", 2)),
    "Greets CountsFrames Chooser": ({"greeting"}, Dialect("lf", 1, "I AM {role}")),
    "GreetsAsChooser Chooser": ({"greeting"}, Dialect("lf", 1, "I AM {role}")),
}


@pytest.mark.parametrize("batch", in_batches(FAULTS))
def test_each_fault_is_caught_by_its_case(tmp_path, batch):
    assert_caught(tmp_path, "client", toy_client, FAULTS, batch.split())


def test_an_honest_client_never_fails_and_its_dialect_is_learnt(tmp_path):
    def test(folder, variants):
        learnt = folder / "learnt.toml"
        report = check(folder, "client", "--cmd", toy_client(variants), "--write-dialect", learnt)
        report.assert_no_failure()
        found = report.having("dialect"), read_dialect(str(learnt))
        assert found == HONEST[variants], report.text

    at_once(tmp_path, test, HONEST)


def test_a_client_with_a_window_of_its_own_may_write_to_its_terminal(tmp_path):
    def test(folder, variant):
        report = check(folder, "client", "--cmd", toy_client(variant), "--only", "diff-drawn")
        assert "could not be read" in report.cases["diff-drawn"]["detail"], report.text

    at_once(tmp_path, test, ["LogsBesideItsWindow", "CountsBesideItsWindow"])


def test_our_console_and_the_example_client_pass(tmp_path):
    def test(folder, client):
        report = check(folder, "client", "--cmd", client)
        report.assert_no_failure()
        assert report.having("pass") >= report.cases.keys() - {"key-picks"}, report.text

    console = ours("ui", "--host", "{host}", "--port", "{port}")
    example = command(sys.executable, ROOT / "examples" / "client.py", "{host}", "{port}")
    at_once(tmp_path, test, [console, example])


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
    assert line.endswith("4 pass, 1 fail, 0 dialect, 1 skip. Failed: key-down.\n")
