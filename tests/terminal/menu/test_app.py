"""The menu in prompt_toolkit: first in this process, and then on a pty, with real games."""

import shlex
import signal
import socket
import sys
from contextlib import closing
from unittest import mock

import pytest
from prompt_toolkit.application import create_app_session
from prompt_toolkit.data_structures import Point
from prompt_toolkit.input import create_pipe_input
from prompt_toolkit.mouse_events import MouseButton, MouseEvent, MouseEventType
from prompt_toolkit.output import DummyOutput

from tests.support.processes import ROOT, STILL, TETRIS, eventually, tetris_in_process
from tests.support.terminal import DOWN, RIGHT, Terminal, is_running
from tests.terminal.menu.users import User
from tetris_suite.base.paths import config_file
from tetris_suite.launcher.on_terminal import problems_of
from tetris_suite.launcher.reports import error_report, warning_report
from tetris_suite.terminal.menu.app import MenuControl

ENTER, ESCAPE, CTRL_C = "\r", "\x1b", "\x03"
HOME = "Play.*Settings.*Q quit"
GAME = "TETRIS.*Score"


def pasted(text):
    return f"\x1b[200~{text}\x1b[201~"


def type_into(user, keys):
    """The keys have to end the application, by quitting or by asking for a command."""
    with create_pipe_input() as pipe, create_app_session(pipe, DummyOutput()):
        pipe.send_text(keys)
        MenuControl(user.menu).application.run()


def use_mouse(user, text, event_type=MouseEventType.MOUSE_UP):
    """Returns whether the application was told to exit."""
    with create_pipe_input() as pipe, create_app_session(pipe, DummyOutput()):
        control = MenuControl(user.menu)
    control.create_content(80, 24)
    y, line = next((y, line) for y, line in enumerate(user.text().splitlines()) if text in line)
    event = MouseEvent(Point(line.index(text), y), event_type, MouseButton.LEFT, frozenset())
    with mock.patch.object(control.application, "exit") as leave:
        control.mouse_handler(event)
    return leave.called


def test_keys_and_pasted_text_reach_the_menu():
    user = User()
    type_into(user, f"{DOWN}\t{ENTER}{pasted('ann.local')}:77\x7f{ENTER}")
    assert user.menu.command == ["join", "ann.local:7"]


@pytest.mark.parametrize("keys", ["q", "Й", ESCAPE, CTRL_C, DOWN + ENTER + CTRL_C])
def test_the_keys_that_quit(keys):
    user = User()
    type_into(user, keys)
    assert user.menu.screens == []


def test_the_mouse_starts_a_match():
    user = User()
    use_mouse(user, "Versus")
    use_mouse(user, "the computer")
    use_mouse(user, "keyboard")
    assert not use_mouse(user, "‹")
    assert use_mouse(user, "Start")
    assert user.menu.command == ["play", "--versus", "keyboard"]


def test_a_click_on_a_named_key_presses_it():
    user = User()
    assert use_mouse(user, "quit")
    assert user.menu.screens == []


def test_pointing_and_the_wheel_only_move_the_cursor():
    user = User()
    use_mouse(user, "Scores", MouseEventType.MOUSE_MOVE)
    use_mouse(user, "Scores", MouseEventType.SCROLL_DOWN)
    assert user.menu.screen.selected().cells == ["Replays"]


@pytest.mark.parametrize(
    ("status", "stderr", "shown"),
    [
        (0, "", []),
        (1, f"for people\n{error_report('no port', ['last words'])}\n", ["no port", "last words"]),
        (0, f"for people\n{warning_report('not saved')}\n", ["not saved"]),
    ],
)
def test_a_commands_problems_come_from_its_reports_or_else_its_output(status, stderr, shown):
    assert problems_of(status, stderr.encode()) == shown


def test_a_crash_is_printed_whole_and_is_told_in_short(capsys):
    traceback = ["Traceback (most recent call last):", '  File "a.py", line 1', "KeyError: 1"]
    told, file = problems_of(1, "\n".join(traceback).encode())
    what = "the game exited with status 1. Its last output:"
    assert told == f'{what} "KeyError: 1".'
    assert capsys.readouterr().out == "\n  ".join([what, *traceback, file]) + "\n"


def test_a_command_that_was_killed_is_a_problem():
    (problem,) = problems_of(-signal.SIGKILL, b"")
    assert "killed by signal 9" in problem


@pytest.fixture
def open_menu(on_terminal):
    def start(config="", **keywords):
        config_file().parent.mkdir(parents=True)
        config_file().write_text(f"gravity = 3600\n{config}")
        terminal = on_terminal(**keywords)
        terminal.wait_for(HOME)
        return terminal

    return start


def quits_cleanly(terminal, key="q"):
    terminal.press(key)
    assert terminal.wait_for_exit() == 0
    assert terminal.is_restored
    assert terminal.raw.rfind(b"\x1b[?1000l") >= terminal.raw.rfind(b"\x1b[?1000h")


def click(terminal, text):
    terminal.wait_for_text(text)
    y, line = next((y, line) for y, line in enumerate(terminal.screen.display) if text in line)
    terminal.press("".join(f"\x1b[<0;{line.index(text) + 1};{y + 1}{end}" for end in "Mm"))


def test_a_game_is_played_in_ascii_under_the_c_locale_and_then_listed(open_menu):
    menu = open_menu('height = 4\npieces = "O"\n', env={"LANG": "C"})
    menu.press(ENTER)
    menu.wait_for(GAME)
    menu.press("  ")
    menu.wait_for("Rank 1 of 1")
    menu.press(CTRL_C)
    menu.wait_for(HOME)
    assert b" play\r\n" in menu.raw
    assert menu.descendants() == []

    click(menu, "Scores")
    menu.wait_for("(?=.*Your progress).*1 ann.*Esc back Q quit")
    assert menu.raw.isascii()
    quits_cleanly(menu)

    command = User().go_to("Scores", "enter").command()
    replays = User().go_to("Replays", "enter")
    assert "classic marathon" in replays.text()
    assert replays.command() == command
    assert "score that was recorded" in tetris_in_process(*command.split(), "--verify").stdout


def test_join_reports_an_error_asks_for_the_password_and_makes_a_room(open_menu, start_engine):
    menu = open_menu()
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        menu.press(f"{DOWN * 2}{ENTER}" + pasted(f"127.0.0.1:{unused.getsockname()[1]}") + ENTER)
        menu.wait_for("Address.*no engine at 127.0.0.1")
    assert "tetris:" not in menu.text

    engine = start_engine("--password", "open q", *STILL)
    menu.press("\x15" + pasted(f"127.0.0.1:{engine.port} --name cy") + ENTER)
    menu.wait_for("Password.*Esc back")
    menu.press(f"wrong{ENTER}")
    menu.wait_for("password is wrong")
    menu.press(f"open q{ENTER}")
    menu.wait_for("main play, choose.*Q quit")

    menu.press(f"nred{DOWN}{RIGHT}{ENTER}")
    menu.wait_for(f"Waiting for 1 more player.* join 127.0.0.1:{engine.port} --room.red")
    engine.wait_for_log("red: cy joined as player at board 1")
    menu.press(CTRL_C)
    menu.wait_for("red 2 of 2.*Q quit")
    menu.press("q")
    menu.wait_for(f"Recent 127.0.0.1:{engine.port}.*Esc back")
    assert b"open q" not in menu.raw
    quits_cleanly(menu, CTRL_C)


@pytest.mark.parametrize("in_game", [False, True])
def test_a_signal_ends_everything_and_restores_the_terminal(open_menu, in_game):
    menu = open_menu()
    if in_game:
        menu.press(ENTER)
        menu.wait_for(GAME)
    started = menu.descendants()
    menu.process.send_signal(signal.SIGTERM)
    assert menu.wait_for_exit() == 128 + signal.SIGTERM
    assert menu.is_restored
    eventually(lambda: not any(map(is_running, started)), "the game's processes to end")


def test_a_closed_terminal_ends_the_menu(open_menu):
    menu = open_menu()
    menu.hang_up()
    assert menu.process.wait(30) in (0, 128 + signal.SIGHUP)


@pytest.mark.slow
def test_a_game_from_the_menu_can_be_suspended_again_and_again():
    with closing(
        Terminal(["bash", "--norc", "--noediting", "-i"], env={"PS1": "ready> "})
    ) as shell:
        shell.press(shlex.join(TETRIS) + "\n")
        shell.wait_for(HOME)
        shell.press(ENTER)
        shell.wait_for(GAME)
        for stops in range(1, 4):
            shell.press("\x1a")
            shell.wait_until(lambda n=stops: shell.raw.count(b"ready> ") == n + 1, "the prompt")
            assert shell.is_restored
            shell.press("fg\n")
            shell.wait_until(lambda: not shell.is_restored and "PAUSED" in shell.text, "the game")
        shell.press("\x03")
        shell.wait_for(HOME)
        assert shell.raw.count(b"Stopped") == 3


def test_on_a_quiz_protocol_engine_it_takes_the_first_seat(on_terminal):
    engine = Terminal([sys.executable, ROOT / "examples" / "engine.py", 0, 3600])
    try:
        port = engine.wait_for(r"(\d{4,5})\s")[1]
        game = on_terminal("join", f"127.0.0.1:{port}", "--ascii")
        game.wait_for(GAME)
        before = game.wait_until(lambda: any(row.strip(".") for row in game.well()) and game.well())
        game.press("z" * 9)
        game.wait_until(lambda: any(row[0] != "." for row in game.well()), f"a move from {before}")
        quits_cleanly(game)
    finally:
        engine.close()
