import contextlib
import subprocess
import sys
import termios

import pytest

from tests.support.processes import ROOT, STILL, error_line
from tests.support.terminal import Terminal
from tests.support.wire import FakeEngine, unused_port
from tetris_suite.client import connect

pytestmark = pytest.mark.slow

COMMAND = [sys.executable, "-I", "-S", ROOT / "examples" / "client.py", "127.0.0.1"]


class Console(Terminal):
    def __init__(self, port, role):
        super().__init__([*COMMAND, port, role])

    @property
    def has_first_modes(self):
        return termios.tcgetattr(self._slave) == self._first_modes

    def quit(self):
        self.press("q")
        return self.wait_for_exit()


@pytest.fixture
def start_console():
    with contextlib.ExitStack() as stack:
        yield lambda *arguments: stack.enter_context(contextlib.closing(Console(*arguments)))


def test_it_plays_on_our_engine_and_gives_the_terminal_back(start_engine, start_console):
    console = start_console(start_engine(*STILL, "--pieces", "J").port, "player")
    console.wait_for_text("20|   &&&    |", "19|     &    |")
    console.press("/ZzX'")
    console.wait_for_text("20|   &      |", "19|   &      |", "18|  &&      |")
    assert console.quit() == 0
    assert console.text.count("&") == 4
    assert console.has_first_modes


def test_it_gets_its_role_whatever_the_order(start_engine, start_console):
    port = start_engine(*STILL, "--pieces", "O").port
    with connect(port=port, role="spectator") as watcher:
        spectator = start_console(port, "spectator")
        chooser = start_console(port, "chooser")
        next(view for view in watcher if view.seats.chooser == "guest")
        with connect(port=port):
            chooser.wait_for_text("OFFER id=1")
            chooser.press("2")
            assert next(view for view in watcher if view.offer and view.offer.pick).offer.pick == 2
            spectator.wait_for_text("20|    ##    |\n19|    ##    |")
            assert spectator.text.splitlines()[0] == "20|    ##    |"


def test_a_quiz_engine_gets_only_the_quizs_words(start_console):
    with FakeEngine() as listener:
        console = start_console(listener.port, "player")
        with contextlib.closing(listener.accept()) as engine:
            engine.send(b"A01#B01#\nnot B02#\nA0")
            engine.send(b"1 C01$")
            console.wait_for_text(" 1| #$       |")
            assert console.text.splitlines()[18] == " 2|          |"
            console.press("1zx/'")
            assert console.quit() == 0
            assert engine.rest() == b"LEFT\nRIGHT\nDOWN\nROTATE\n"


def test_a_missing_engine_gets_one_line():
    result = subprocess.run([*COMMAND, str(unused_port())], capture_output=True, text=True)
    assert "Is the engine running?" in error_line(result)
