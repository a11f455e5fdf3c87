import contextlib
import os
import subprocess
import sys
import termios

import pyte
import pytest

from tests.support.processes import PATIENCE, ROOT, STILL, error_line
from tests.support.scripted import Listener
from tetris_suite.client import connect

COMMAND = [sys.executable, "-I", "-S", ROOT / "examples" / "client.py", "127.0.0.1"]


class Console:
    def __init__(self, port, role):
        self._master, self.terminal = os.openpty()
        self.process = subprocess.Popen(
            [*COMMAND, str(port), role], stdin=self.terminal, stdout=self.terminal
        )
        self._screen = pyte.Screen(80, 24)
        self._stream = pyte.ByteStream(self._screen)
        self.see("q quit")

    def press(self, keys):
        os.write(self._master, keys.encode())

    def see(self, *texts):
        while not all(any(text in line for line in self._screen.display) for text in texts):
            self._stream.feed(os.read(self._master, 4096))
        return [line.rstrip() for line in self._screen.display]

    def quit(self):
        self.press("q")
        while self._screen.cursor.y < 23:
            self._stream.feed(os.read(self._master, 4096))
        return self.process.wait(PATIENCE)

    def close(self):
        self.process.kill()
        os.close(self._master)
        os.close(self.terminal)
        self.process.wait()


@pytest.fixture
def start_console():
    with contextlib.ExitStack() as stack:
        yield lambda *arguments: stack.enter_context(contextlib.closing(Console(*arguments)))


def test_it_plays_on_our_engine_and_gives_the_terminal_back(start_engine, start_console):
    console = start_console(start_engine(*STILL, "--pieces", "J").port, "player")
    console.see("20|   &&&    |", "19|     &    |")
    console.press("/ZzX'")
    screen = console.see("20|   &      |", "19|   &      |", "18|  &&      |")
    assert "".join(screen).count("&") == 4
    assert console.quit() == 0
    assert termios.tcgetattr(console.terminal)[3] & termios.ECHO


def test_it_gets_its_role_whatever_the_order(start_engine, start_console):
    port = start_engine(*STILL, "--pieces", "O").port
    with connect(port=port, role="spectator") as watcher:
        spectator = start_console(port, "spectator")
        chooser = start_console(port, "chooser")
        next(view for view in watcher if view.seats.chooser == "guest")
        with connect(port=port):
            chooser.see("OFFER id=1")
            chooser.press("2")
            assert next(view for view in watcher if view.offer and view.offer.pick).offer.pick == 2
            assert spectator.see("19|    ##    |")[0] == "20|    ##    |"


def test_a_classic_engine_gets_only_the_quizs_words(start_console):
    with contextlib.closing(Listener()) as listener:
        console = start_console(listener.port, "player")
        with contextlib.closing(listener.accept()) as engine:
            engine.send(b"A01#B01#\nnot B02#\nA0")
            engine.send(b"1 C01$")
            assert console.see(" 1| #$       |")[18] == " 2|          |"
            console.press("1zx/'")
            assert console.quit() == 0
            assert engine.rest() == b"LEFT\nRIGHT\nDOWN\nROTATE\n"


def test_a_missing_engine_gets_one_line():
    with contextlib.closing(Listener()) as listener:
        port = listener.port
    result = subprocess.run([*COMMAND, str(port)], capture_output=True, text=True)
    assert "Is the engine running?" in error_line(result)
