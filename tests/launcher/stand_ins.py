"""Programs that stand in for the parts of a game. They start ten times faster than ours."""

import shlex
import shutil
import sys

import pytest

from tests.support.processes import eventually
from tests.support.terminal import is_running

needs_tmux = pytest.mark.skipif(not shutil.which("tmux"), reason="tmux is not installed")

CONNECT = "link = socket.create_connection((sys.argv[1], int(sys.argv[2])))"
STAY = "signal.pause()"


def program(*statements):
    """The command of a program that is given a host and a port."""
    code = "; ".join(["import os, signal, socket, sys", *statements])
    return shlex.join([sys.executable, "-I", "-S", "-c", code, "{host}", "{port}"])


ENGINE = program("server = socket.create_server((sys.argv[1], int(sys.argv[2])))", STAY)
CLIENT = program(CONNECT, "print('connected', flush=True)", STAY)


def assert_all_end(processes):
    assert processes
    eventually(lambda: not any(map(is_running, processes)), "the children to end")
