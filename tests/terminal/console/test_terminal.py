"""What the console asks of different terminals, and how it leaves them."""

import os
import signal

import psutil
import pytest

from tests.support.processes import TETRIS
from tests.support.terminal import LEFT, Terminal
from tests.support.wire import Wire


def answer_kitty(console, flags):
    console.press("\x1b[?0u")
    console.wait_until(lambda: b"\x1b[>31u" in console.raw)
    console.press(f"\x1b[?{flags}u")


def test_colours(game):
    _, console = game("--pieces", "IO", options=())
    colours = {
        c.fg for row in console.screen.buffer.values() for c in row.values() if c.data == "█"
    }
    assert colours == {"d70000", "005fff"}


def test_no_color_tells_shapes_apart_by_pattern(game):
    _, console = game(options=(), env={"NO_COLOR": "1"})
    cells = [cell for row in console.screen.buffer.values() for cell in row.values()]
    assert {(cell.fg, cell.bg) for cell in cells} == {("default", "default")}
    assert "[][][]" in console.text


def test_lc_ctype_alone_can_say_utf8(game):
    env = {"LANG": "", "LC_CTYPE": "C.UTF-8", "PYTHONUTF8": "1"}  # As Python 3.15 runs.
    game(options=(), env=env)[1].wait_for_text("██████")


def test_a_terminal_that_draws_ambiguous_characters_wide_gets_ascii(game):
    _, console = game(options=())
    console.press("\x1b[1;9R")
    console.wait_for_top("...$$$....")


@pytest.mark.parametrize("env", [{"LANG": "C"}, {"LC_ALL": "C"}])
def test_ascii_is_automatic_without_utf8(game, env):
    _, console = game(options=("--name", "José"), env=env)
    console.wait_for_top("...$$$....")
    assert console.raw.isascii()


def test_a_kitty_terminal_repeats_at_our_pace_and_is_switched_back(game):
    _, console = game(options=("--ascii", "--das", 20, "--arr", 5))
    assert b"\x1b[?u" in console.raw
    assert b"\x1b[>" not in console.raw
    answer_kitty(console, 31)
    console.press("\x1b[122u\x1b[47u\x1b[47;1:3u")
    console.wait_for_top("..........", "$$$.......")
    console.press("\x1b[122;1:3u\x1b[99;5u")
    assert console.wait_for_exit() == 0
    assert console.raw.index(b"\x1b[<u") < console.raw.index(b"\x1b[?1049l")


def test_a_held_space_whose_repeats_are_not_marked_drops_one_piece(game):
    _, console = game()
    answer_kitty(console, 31)
    console.press("\x1b[32;;32u" * 11 + "\x1b[32;1:3u\x1b[1103::122u\x1b[1103::122;1:3u")
    console.wait_for_top("..$$$.....")
    console.wait_until(lambda: "".join(console.well()).count("$") == 8)


def test_a_terminal_that_ignores_the_push_is_not_taken_to_report_releases(game):
    _, console = game(options=("--ascii", "--das", 0, "--arr", 0))
    answer_kitty(console, 0)
    console.press(LEFT)
    console.wait_for_top("..$$$.....")
    console.press("/")
    console.wait_for_top("..........", "..$$$.....")


def test_the_release_of_q_is_not_left_for_the_shell(start_engine):
    patient = (
        "from tetris_suite.terminal.console import terminal; terminal._ANSWER_WAIT = 30\n"
        "from tetris_suite.cli.main import main; main()"
    )
    console = Terminal([TETRIS[0], "-c", patient, "ui", "--port", start_engine().port])
    console.wait_for("Score")
    answer_kitty(console, 31)
    console.press("\x1b[113;;113u")
    console.wait_until(lambda: b"\x1b[<u\x1b[?u" in console.raw)
    console.press("\x1b[113;1:3u\x1b[?0u")
    assert console.wait_for_exit() == 0
    assert console.unread_input() == b""
    assert b"3;1:3u" not in console.raw
    console.close()


def test_the_cursor_and_the_signal_handlers_are_left_as_they_were_found():
    script = (
        "import signal\n"
        "found = lambda: [signal.getsignal(number) for number in range(1, 30)]\n"
        "from tetris_suite.terminal.console.terminal import Terminal\n"
        "from tetris_suite.terminal.console.preferences import Preferences\n"
        "before = found()\n"
        "with Terminal(Preferences(ascii=True)): assert found() != before\n"
        "assert (found(), signal.set_wakeup_fd(-1)) == (before, -1)"
    )
    console = Terminal([TETRIS[0], "-c", script])
    assert console.wait_for_exit() == 0, console.text
    assert b"\x1b[?12l" not in console.raw
    console.close()


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP, signal.SIGINT])
def test_a_signal_restores_the_terminal_and_keeps_the_game(game, number):
    engine, console = game()
    console.press(" ")
    console.wait_for("Score 1")
    console.process.send_signal(number)
    assert console.wait_for_exit() == 128 + number
    assert console.is_restored
    assert "score 1" in console.scrollback
    engine.wait_for_log("left")
    assert b"reason=no-player score=1" in Wire.hello(engine.port, "role=spectator").state


def test_a_crash_restores_the_terminal(start_engine):
    crash = (
        "from tetris_suite.terminal.console.move_sender import MoveSender; MoveSender.move = None\n"
        "from tetris_suite.cli.main import main; main()"
    )
    console = Terminal([TETRIS[0], "-c", crash, "ui", "--port", start_engine().port])
    console.wait_for("Score")
    console.press("z")
    assert console.wait_for_exit() == 1
    assert console.is_restored
    console.close()


@pytest.mark.parametrize("command", ["ui --port {port}", "play"])
def test_ctrl_z_gives_the_shell_its_terminal_and_fg_brings_the_game_back(start_engine, command):
    shell = Terminal(["bash", "--norc", "--noediting", "-i"], env={"PS1": "ready> "})
    shell.wait_for("ready>")
    port = start_engine().port
    shell.press(f"{' '.join(TETRIS)} {command.format(port=port)}\n")
    shell.wait_for("Score")
    shell.press("\x1a")
    shell.wait_until(lambda: "Stopped" in shell.scrollback and shell.is_restored)
    assert psutil.STATUS_STOPPED in [process.status() for process in shell.descendants()]
    shell.press("fg\n")
    shell.wait_until(lambda: not shell.is_restored and "PAUSED" in shell.text)
    shell.press("q")
    shell.wait_until(lambda: "Game over" in shell.scrollback and shell.is_restored)
    os.kill(shell.process.pid, signal.SIGHUP)
    shell.close()


@pytest.mark.parametrize(
    ("command", "stopped"), [("ui --port {port}", "ui"), ("play", "ui"), ("play", "play")]
)
def test_fg_after_kill_stop_brings_the_game_back(start_engine, command, stopped):
    shell = Terminal(["bash", "--norc", "--noediting", "-i"], env={"PS1": "ready> "})
    shell.wait_for("ready>")
    shell.press(f"{' '.join(TETRIS)} {command.format(port=start_engine().port)}\n")
    shell.wait_for("Score")
    next(p for p in shell.descendants() if stopped in p.cmdline()).suspend()
    shell.wait_until(lambda: b"Stopped" in shell.raw and shell.foreground == shell.process.pid)
    shell.press("fg\n")
    shell.wait_for("PAUSED")
    shell.press("q")
    shell.wait_until(lambda: "Game over" in shell.scrollback and shell.is_restored)
    os.kill(shell.process.pid, signal.SIGHUP)
    shell.close()


def test_a_signal_ends_a_console_whose_terminal_takes_no_output():
    script = (
        "import os, signal, termios\n"
        "from tetris_suite.terminal.console import canvas, preferences, terminal\n"
        "terminal._LONGEST_EXIT = 1\n"
        "with terminal.Terminal(preferences.Preferences()) as screen:\n"
        "    termios.tcflow(1, termios.TCOOFF)\n"
        "    os.kill(os.getpid(), signal.SIGTERM)\n"
        "    screen.show(canvas.Canvas(80, 24))"
    )
    console = Terminal([TETRIS[0], "-c", script])
    assert console.wait_for_exit() == 128 + signal.SIGTERM
    console.close()
