"""Each entry, on a pty, through to a running game or a saved file."""

import shlex
import signal
import socket
import sys
from contextlib import closing

import pytest

from tests.support.processes import ROOT, STILL, TETRIS, error_line, eventually, tetris
from tests.support.scores import play_to_the_end
from tests.support.terminal import DOWN, RIGHT, Terminal, is_running
from tests.support.wire import Wire
from tetris_suite.base.paths import config_file
from tetris_suite.base.user_key import Purpose, key_for

ENTER, ESCAPE = "\r", "\x1b"
HOME = "Play.*Settings.*Q quit"
GAME = "TETRIS.*Score"


@pytest.fixture
def menu(on_terminal):
    config_file().parent.mkdir(parents=True)
    config_file().write_text("# mine\ngravity = 3600\ncountdown = 0\n")
    terminal = on_terminal()
    terminal.wait_for(HOME)
    return terminal


def quits_cleanly(terminal, key="q"):
    terminal.press(key)
    assert terminal.wait_for_exit() == 0
    assert terminal.is_restored
    assert terminal.raw.rfind(b"\x1b[?1000l") >= terminal.raw.rfind(b"\x1b[?1000h")


def click(terminal, text):
    terminal.wait_for_text(text)
    y, line = next((y, line) for y, line in enumerate(terminal.screen.display) if text in line)
    terminal.press("".join(f"\x1b[<0;{line.index(text) + 1};{y + 1}{end}" for end in "Mm"))


def test_without_a_terminal_it_prints_the_usage():
    result = tetris()
    assert (result.returncode, result.stdout) == (0, tetris("--help").stdout)
    titles = [line for line in result.stdout.splitlines() if line.endswith(":")]
    assert titles == ["Options:", "Playing:", "Hosting:", "Testing:"]


def test_the_options_of_play_are_in_sections():
    text = tetris("play", "--help").stdout
    assert text.index("Who plays:") < text.index("--versus") < text.index("The game:")
    assert text.partition("\nOther:\n")[2].split()[:2] == ["-h,", "--help"]


def test_enter_plays_and_the_menu_comes_back(menu):
    menu.press(ENTER)
    menu.wait_for(GAME)
    menu.press("q")
    menu.wait_for(HOME)
    assert b" play\r\n" in menu.raw
    assert menu.descendants() == []
    quits_cleanly(menu, ESCAPE)


def test_the_mouse_starts_a_match(menu):
    click(menu, "Versus")
    click(menu, "the computer")
    menu.wait_for("--versus keyboard")
    click(menu, "Start")
    menu.wait_for("guest")
    menu.press("\x03")
    menu.wait_for("Against.*Q quit")
    click(menu, "quit")
    assert menu.wait_for_exit() == 0
    assert menu.is_restored


@pytest.mark.parametrize(
    ("steps", "screen"), [(3, "1 ann.*Your progress"), (4, "classic marathon")]
)
def test_scores_and_replays_play_a_replay(menu, start_engine, steps, screen):
    engine = start_engine("--pieces", "O", *STILL)
    own_key = key_for(Purpose.PERSON, "localhost", engine.port)
    player = Wire.hello(engine.port, f"role=player name=ann person={own_key}")
    player.send("DROP\n" * 10)
    player.until(b"RANK")
    menu.press(DOWN * steps + ENTER)
    menu.wait_for(f"{screen}.* replay 20.*Q quit")
    menu.press(ENTER)
    menu.wait_for(GAME)
    menu.press("q")
    menu.wait_for(f"{screen}.*Esc back Q quit")
    quits_cleanly(menu)


def test_settings_are_saved_beside_the_users_comment(menu):
    menu.press(DOWN * 5 + ENTER + DOWN + RIGHT * 2 + DOWN + ENTER + DOWN * 2 + ENTER + "a")
    menu.wait_for("Left A Left arrow")
    quits_cleanly(menu, "\x03")
    lines = config_file().read_text().splitlines()
    assert (lines[0], *lines[3:]) == ("# mine", 'theme = "modern"', 'keys.left = ["a", "left"]')


def test_join_asks_for_the_password_and_remembers_the_address(menu, start_engine):
    engine = start_engine("--password", "open q", *STILL)
    menu.press(f"{DOWN * 2}{ENTER}\x1b[200~127.0.0.1:{engine.port}\x1b[201~{ENTER}")
    menu.wait_for("Password.*Esc back")
    menu.press(f"wrong{ENTER}")
    menu.wait_for("password is wrong")
    menu.press(f"open q{ENTER}")
    menu.wait_for("main play, choose.*Q quit")
    menu.press("p")
    menu.wait_for(GAME)
    menu.press("q")
    menu.wait_for("Rooms at.*Q quit")
    menu.press("q")
    menu.wait_for(f"Recent 127.0.0.1:{engine.port}.*Esc back")
    assert b"open q" not in menu.raw
    quits_cleanly(menu, "\x03")


def test_a_commands_error_is_shown_in_the_menu(menu):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        menu.press(f"{DOWN * 2}{ENTER}127.0.0.1:{unused.getsockname()[1]}{ENTER}")
        menu.wait_for("Address.*no engine at 127.0.0.1")


@pytest.mark.parametrize("in_game", [False, True])
def test_a_signal_ends_everything_and_restores_the_terminal(menu, in_game):
    if in_game:
        menu.press(ENTER)
        menu.wait_for(GAME)
    started = menu.descendants()
    menu.process.send_signal(signal.SIGTERM)
    assert menu.wait_for_exit() == 128 + signal.SIGTERM
    assert menu.is_restored
    eventually(lambda: not any(map(is_running, started)), "the game's processes to end")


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


def test_under_the_c_locale_the_game_is_ascii_too(on_terminal):
    terminal = on_terminal(env={"LANG": "C"})
    terminal.wait_for(HOME)
    terminal.press(ENTER)
    terminal.wait_until(terminal.well, "a well in ASCII")
    assert terminal.raw.isascii()


def test_a_closed_terminal_ends_the_menu(menu):
    menu.hang_up()
    assert menu.process.wait(30) in (0, 128 + signal.SIGHUP)


def test_the_lobby_is_live_and_makes_rooms(on_terminal, start_engine):
    engine = start_engine("--height", 4, "--pieces", "O", *STILL)
    lobby = on_terminal("join", f"127.0.0.1:{engine.port}", "--name", "cy")
    lobby.wait_for("main play, choose")
    assert "joined" not in engine.log
    player = play_to_the_end(engine.port, "name=bob room=final")
    lobby.wait_for("final choose bob classic marathon [1-9]")
    player.close()
    lobby.press(f"nred{DOWN}{RIGHT}{ENTER}")
    lobby.wait_for(f"Waiting for 1 more player.* join 127.0.0.1:{engine.port} --room=red")
    engine.wait_for_log("red: cy joined as player at board 1")
    lobby.press("\x03")
    lobby.wait_for("red 2 of 2")
    engine.stop()
    lobby.wait_for("Trying again")
    quits_cleanly(lobby)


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


def test_join_names_what_is_wrong():
    assert "is not HOST[:PORT]" in error_line(tetris("join", "7023"))
    assert "needs a terminal" in error_line(tetris("join", "127.0.0.1:1"))
