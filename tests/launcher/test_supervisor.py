import os
import select
import signal
import subprocess
import sys

import psutil
import pytest

from tests.support.processes import PATIENCE, eventually
from tests.support.terminal import is_running
from tetris_suite.launcher.supervisor import Supervisor

pytestmark = pytest.mark.slow

SCRIPT = """
import os, signal
from tetris_suite.launcher.supervisor import Supervisor

signal.signal(signal.SIGCONT, lambda *_: os.write(1, b"."))
with Supervisor() as supervisor:
    supervisor.start("child", ["cat"], {})
    os.write(1, b".")
    supervisor.next_exit()
"""


def test_a_stopped_supervisor_always_handles_the_signal_that_continues_it():
    with subprocess.Popen([sys.executable, "-c", SCRIPT], stdout=subprocess.PIPE) as process:
        try:
            for _ in range(30):
                assert select.select([process.stdout], [], [], PATIENCE)[0]
                assert os.read(process.stdout.fileno(), 1) == b"."
                eventually(lambda: psutil.Process(process.pid).status() == psutil.STATUS_SLEEPING)
                process.send_signal(signal.SIGSTOP)
                os.waitpid(process.pid, os.WUNTRACED)
                process.send_signal(signal.SIGCONT)
        finally:
            process.kill()


SLOW_TO_SAVE = """
import pathlib, signal, sys, time

signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])
pathlib.Path("ready").touch()
signal.sigwait([signal.SIGTERM])
while not pathlib.Path("disk-is-back").exists():
    time.sleep(0.01)
pathlib.Path("saved").touch()
"""
DEAF = "trap '' TERM; touch deaf; sleep 600"
LAUNCHER = f"""
import sys
from tetris_suite.launcher import watchdog
from tetris_suite.launcher.supervisor import Supervisor, exit_on_signals

watchdog.GRACE = 0.1
exit_on_signals()
with Supervisor() as supervisor:
    supervisor.start_server("engine", [sys.executable, "-S", "-c", {SLOW_TO_SAVE!r}], {{}}, 0, True)
    print(supervisor.start("client", ["sh", "-c", {DEAF!r}], {{}}).pid, flush=True)
    supervisor.next_exit()
"""


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_a_child_that_saves_outlasts_the_time_that_others_get(tmp_path, ending):
    with subprocess.Popen(
        [sys.executable, "-c", LAUNCHER], cwd=tmp_path, stdout=subprocess.PIPE, text=True
    ) as launcher:
        try:
            deaf = psutil.Process(int(launcher.stdout.readline()))
            eventually(lambda: (tmp_path / "ready").exists() and (tmp_path / "deaf").exists())
            launcher.send_signal(ending)
            if ending == signal.SIGTERM:
                assert launcher.stdout.readline() == "Waiting for the engine to save its games...\n"
                launcher.send_signal(signal.SIGINT)  # An impatient second Ctrl-C.
            else:
                eventually(lambda: not is_running(deaf), "the other child to be killed")
        finally:
            (tmp_path / "disk-is-back").touch()
        eventually((tmp_path / "saved").exists, "the child to save")
        assert launcher.wait(PATIENCE) == (143 if ending == signal.SIGTERM else -9)


def test_a_child_gets_no_password_that_it_was_not_given(monkeypatch):
    monkeypatch.setenv("TETRIS_PASSWORD", "lemon")
    monkeypatch.setenv("TETRIS_ADMIN_PASSWORD", "key")
    with Supervisor() as supervisor:
        command = ["sh", "-c", 'echo "[$TETRIS_PASSWORD$TETRIS_ADMIN_PASSWORD] $USER"']
        child = supervisor.start("spy", command, env={})
        assert child.wait(PATIENCE)
    assert child.output() == ["[] ann"]
