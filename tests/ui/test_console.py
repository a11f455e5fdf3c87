"""The console on a pty, against a real engine."""

import os
import signal

import psutil
import pytest

from tests.support.processes import STILL, TETRIS, error_line, tetris
from tests.support.terminal import DOWN, LEFT, RIGHT, UP, Terminal
from tests.support.wire import MARKER, FakeEngine, Wire, unused_port


@pytest.fixture
def game(start_engine, on_terminal):
    def start(*engine_options, options=("--ascii",), **keywords):
        engine = start_engine(*STILL, "--pieces", "T", *engine_options)
        console = on_terminal("ui", "--port", engine.port, *options, **keywords)
        console.wait_for("(Score|small|Waiting).* quit")
        return engine, console

    return start


def test_the_keys(game):
    _, console = game()
    for keys, picture in [
        ("z", "..$$$..... ...$......"),
        ("XX", "....$$$... .....$...."),
        (LEFT * 2 + RIGHT + "/", ".......... ...$$$.... ....$....."),
        ("'", "....$..... ...$$..... ....$....."),
        (UP + DOWN, ".......... ....$..... ...$$$...."),
        (";", ".......... ....$..... ...$$..... ....$....."),
    ]:
        console.press(keys)
        console.wait_for_top(*picture.split())
    console.press(" ")
    console.wait_for_floor("....$.....", "...$$.....", "....$.....")
    console.press("Q")
    assert console.wait_for_exit() == 0
    assert console.is_restored
    assert "Game over: score 1, lines 0, level 1." in console.scrollback
    assert console.raw.isascii()
    assert console.raw.count(b"\x1b[2J") == 1


def test_a_held_space_drops_two_pieces_and_pastes_do_nothing(game):
    engine, console = game()
    console.press(" " * 30 + "\x1b[200~ xq \x1b[201~\x1b[1;2;3 q" + "z")
    console.wait_for_top("..$$$.....")
    console.wait_until(lambda: "".join(console.well()).count("$") == 12)
    assert b"pieces=2" in Wire.hello(engine.port, "role=spectator").state.split()


def test_a_held_down_stays_with_its_piece(game):
    _, console = game("--height", 6, "--pieces", "I", "--lock-delay", 0.001, "--max-rate", 10)
    console.press("/" * 12)
    console.wait_for("Score 4")  # Until it has locked, Z would slide the first piece.
    console.press("z")
    console.wait_for_top("..++++....")
    assert console.well()[-1] == "...++++..."


def test_only_repeats_name_their_piece(on_terminal):
    with FakeEngine() as engine:
        console = on_terminal("ui", "--port", engine.port)
        wire = engine.accept()
    wire.send(MARKER + b"WELCOME 1 role=player\nPIECE n=7 shape=I cells=D20,E20,F20,G20\n")
    wire.send("STATUS phase=playing score=0\n")
    console.wait_for("Score 0")
    console.press("////z")
    sent = [line for line in wire.until(b"LEFT").splitlines()[1:] if b"PING" not in line]
    assert sent == [b"DOWN", b"DOWN", b"DOWN n=7", b"DOWN n=7", b"LEFT"]


def test_pause_help_and_restart(game):
    engine, console = game()
    watcher = Wire.hello(engine.port, "role=spectator")
    console.press(" p")
    console.wait_for("PAUSED.*The player paused.*P resume")
    console.press("p?")
    console.wait_for(f"Help.*--role chooser --port {engine.port}")
    watcher.until(b"phase=paused")
    watcher.until(b"phase=paused")
    console.press("xr")
    console.wait_for("RESTART")
    console.press("nz")
    console.wait_for_top("..$$$.....")
    assert console.well()[-1] == "....$....."
    console.press("ry")
    console.wait_for_floor("..........")
    assert b"phase=playing score=0" in watcher.until(b"game=2")


def test_game_over_shows_the_rank_and_r_plays_again(game):
    _, console = game("--height", 4)
    console.press(" x ")
    console.wait_for("GAME OVER.*Rank 1 of 1.*Personal best 5.*R play again")
    console.press("r")
    console.wait_until(lambda: "GAME OVER" not in console.text)
    console.wait_for("Score 0")


def test_the_chooser_sees_offers_and_the_player_only_the_pick(game, on_terminal):
    engine, player = game("--players", 2, "--seed", 1)
    player.wait_for(f"Waiting for a chooser.*--role chooser --port {engine.port}")
    chooser = on_terminal("ui", "--port", engine.port, "--role", "chooser", "--name", "bob")
    chooser.wait_for("Offers")
    player.wait_for("being chosen.*Chooser bob")
    chooser.press("z2")
    chooser.wait_for("Offers: 2 picked")
    player.wait_until(lambda: "being chosen" not in player.text)
    assert "Offers" not in player.text
    assert player.well()[0] == "...$$$...."


def test_both_roles_share_a_keyboard(game):
    _, console = game(options=("--role", "both", "--ascii"), columns=39, rows=23)
    console.press("3z")
    console.wait_for("Offers: 3 picked")
    console.wait_for_top("..$$$.....")


def test_a_small_window_pauses_and_recovers(game):
    engine, console = game()
    watcher = Wire.hello(engine.port, "role=spectator")
    console.resize(30, 10)
    console.wait_for("It needs 39x23")
    watcher.until(b"phase=paused")
    console.resize(39, 23)
    watcher.until(b"phase=playing")
    console.wait_for_top("...$$$....")


def test_colours(game):
    _, console = game("--pieces", "IO", options=())
    colours = {
        c.fg for row in console.screen.buffer.values() for c in row.values() if c.data == "█"
    }
    assert colours == {"d70000", "005fff"}


def test_no_color_keeps_the_blocks(game):
    _, console = game(options=(), env={"NO_COLOR": "1"})
    cells = [cell for row in console.screen.buffer.values() for cell in row.values()]
    assert {(cell.fg, cell.bg) for cell in cells} == {("default", "default")}
    assert "██████" in console.text


@pytest.mark.parametrize("env", [{"LANG": "C"}, {"LC_ALL": "C"}])
def test_ascii_is_automatic_without_utf8(game, env):
    _, console = game(options=("--name", "José"), env=env)
    console.wait_for_top("...$$$....")
    assert console.raw.isascii()


def test_rebound_keys_work_and_are_hinted(game, tmp_path):
    config = tmp_path / "config.toml"
    config.write_text('[keys]\npreset = "cyrillic"\ndrop = "enter"\n')
    _, console = game(options=("--ascii", "--config", config))
    console.wait_for("Я <- Z left.*Enter hard drop")
    console.press("Я \r")
    console.wait_for_floor("..$$$.....", "...$......")


def test_hold_under_modern_rules(game):
    _, console = game("--rules", "modern", "--pieces", "TI")
    console.wait_for("C hold")
    console.press("c")
    console.wait_for_top("...++++...")
    console.wait_for(r"Hold \(used\)")


def test_a_kitty_terminal_repeats_at_our_pace_and_is_switched_back(game):
    _, console = game(options=("--ascii", "--das", 20, "--arr", 5))
    assert b"\x1b[?u" in console.raw
    assert b"\x1b[>" not in console.raw
    console.press("\x1b[?0u")
    console.wait_until(lambda: b"\x1b[>31u" in console.raw)
    console.press("\x1b[122u\x1b[47u\x1b[47;1:3u")
    console.wait_for_top("..........", "$$$.......")
    console.press("\x1b[122;1:3u\x1b[99;5u")
    assert console.wait_for_exit() == 0
    assert console.raw.index(b"\x1b[<u") < console.raw.index(b"\x1b[?1049l")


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
    assert b"phase=playing score=1" in Wire.hello(engine.port).state


def test_a_crash_restores_the_terminal(start_engine):
    crash = (
        "from tetris_suite.ui.move_sender import MoveSender; MoveSender.move = None\n"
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


def test_errors_are_one_line(start_engine, on_terminal):
    engine = start_engine(*STILL)
    assert "needs a terminal" in error_line(tetris("ui", "--port", engine.port))
    holder = Wire.hello(engine.port)
    for port, words in ((engine.port, "seat is taken. Choose"), (unused_port(), "no engine at")):
        console = on_terminal("ui", "--port", port)
        assert console.wait_for_exit() == 1
        assert console.raw.count(b"\n") == 1
        assert words in console.raw.decode()
    assert holder.sync() == b""
