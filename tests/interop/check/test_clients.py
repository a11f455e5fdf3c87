import socket
import subprocess
import sys

import pytest

from tests.interop.check.checking import assert_caught, check, command, in_batches, ours, toy_client
from tests.interop.check.toy_clients import FAULTS, KEYS
from tests.support.processes import ROOT, TETRIS
from tetris_suite.config.dialect_file import read_dialect
from tetris_suite.protocol.dialect import Dialect

HONEST = {
    "NoLineEnding Strict": ({"line-ending", "row-21"}, Dialect("none", 1)),
    "Crlf BottomRow2 Strict": ({"line-ending", "row-01"}, Dialect("crlf", 2)),
    "Greets CountsFrames Chooser": ({"greeting"}, Dialect("lf", 1, "I AM {role}")),
}


@pytest.mark.parametrize("batch", in_batches(FAULTS))
def test_each_fault_is_caught_by_its_case(tmp_path, batch):
    assert_caught(tmp_path, "client", toy_client, FAULTS, batch.split())


@pytest.mark.parametrize("variants", HONEST)
def test_an_honest_client_never_fails_and_its_dialect_is_learnt(tmp_path, variants):
    learnt = tmp_path / "learnt.toml"
    options = ["--write-dialect", learnt, "--only", "greeting,line,key-left,diff-split,row"]
    report = check(tmp_path, "client", "--cmd", toy_client(variants), *options)
    report.assert_no_failure()
    assert (report.having("dialect"), read_dialect(str(learnt))) == HONEST[variants], report.text


@pytest.mark.parametrize(
    "client",
    [
        ours("ui", "--host", "{host}", "--port", "{port}"),
        command(sys.executable, ROOT / "examples" / "client.py", "{host}", "{port}"),
    ],
    ids=["console", "example"],
)
def test_our_clients_pass(tmp_path, client):
    report = check(tmp_path, "client", "--cmd", client)
    report.assert_no_failure()
    assert report.having("pass") >= report.cases.keys() - {"key-picks"}, report.text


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
