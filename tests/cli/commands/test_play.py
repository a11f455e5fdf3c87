import os
import shlex
import shutil
import signal
import sys
from contextlib import closing
from unittest import mock

import psutil
import pytest

from tests.support.processes import ROOT, STILL, TETRIS, error_line, eventually, tetris
from tests.support.terminal import Terminal, is_running
from tests.support.wire import FakeEngine, Wire
from tetris_suite.base.errors import LaunchError
from tetris_suite.launcher.panes import Panes, tmux_failure

GAME = ("play", "--ascii", "--pieces", "T", *STILL)
PYTHON = shlex.quote(sys.executable)
ENGINE = f"{PYTHON} {shlex.quote(str(ROOT / 'examples/engine.py'))} {{port}} 3600"
CLIENT = f"{PYTHON} {shlex.quote(str(ROOT / 'examples/client.py'))} {{host}} {{port}}"
needs_tmux = pytest.mark.skipif(not shutil.which("tmux"), reason="tmux is not installed")


def part(terminal, word):
    return next(child for child in terminal.descendants() if word in child.cmdline())


def assert_all_end(processes):
    assert eventually(lambda: not any(map(is_running, processes)), "the children to end")


def script(tmp_path, body):
    path = tmp_path / f"part {len(list(tmp_path.iterdir()))}.py"
    path.write_text(f"import os, signal, socket, subprocess, sys, time\n{body}\n")
    return f"{PYTHON} {shlex.quote(str(path))} {{host}} {{port}}"


CONNECT = "s = socket.create_connection((sys.argv[1], int(sys.argv[2])))"


def test_one_command_plays_and_keeps_the_score(on_terminal):
    game = on_terminal(*GAME, "--name", "bob")
    game.wait_for("Player bob")
    children = game.descendants()
    assert len({part(game, "engine").pid, part(game, "ui").pid}) == 2
    game.press("z ")
    game.wait_for_floor("..$$$.....", "...$......")
    game.press("q")
    assert game.wait_for_exit() == 0
    assert game.is_restored
    assert "score 1, lines 0" in game.scrollback
    assert b"listening" not in game.raw
    assert not any(map(is_running, children))
    assert "bob" in tetris("scores").stdout


@pytest.mark.parametrize("how", ["SIGKILL", "SIGTERM", "closed terminal"])
def test_no_child_outlives_the_launcher(on_terminal, how):
    game = on_terminal(*GAME)
    game.wait_for("Score")
    children = game.descendants()
    if how == "closed terminal":
        game.hang_up()
    else:
        game.process.send_signal(getattr(signal, how))
    assert_all_end(children)


@pytest.mark.parametrize("stopped_by", ["Ctrl-Z", "&"])
def test_a_stopped_game_is_killed_and_the_shell_keeps_its_terminal(stopped_by):
    with closing(Terminal(["bash", "--norc", "--noediting", "-i"])) as shell:
        shell.press(f"set -b; {shlex.join(TETRIS)} play {'&' * (stopped_by == '&')}\n")
        if stopped_by == "Ctrl-Z":
            shell.wait_for("Score")
            shell.press("\x1a")
        shell.wait_for("Stopped")
        children = shell.descendants()
        shell.press("kill %1\n")
        assert_all_end(children)
        assert shell.foreground == shell.process.pid
        shell.press("exit 7\n")
        assert shell.wait_for_exit() == 7


def test_a_game_that_can_never_have_the_terminal_says_so():
    with closing(Terminal(["bash", "--norc", "--noediting", "-i"])) as shell:
        shell.press(f"({shlex.join(TETRIS)} play </dev/tty &)\n")
        assert shell.wait_for("another program has the terminal")
        shell.press("exit\n")


@pytest.mark.parametrize(("word", "name"), [("engine", "engine"), ("ui", "player console")])
def test_a_killed_part_is_reported_and_the_terminal_restored(on_terminal, word, name):
    game = on_terminal(*GAME)
    game.wait_for("Score")
    children = game.descendants()
    part(game, word).kill()
    assert game.wait_for_exit() == 1
    assert game.is_restored
    assert f"the {name} was killed by signal 9" in game.scrollback
    assert not any(map(is_running, children))


def test_a_console_that_tidies_up_after_a_signal_is_reported_as_killed(on_terminal):
    game = on_terminal(*GAME)
    game.wait_for("Score")
    part(game, "ui").terminate()
    assert game.wait_for_exit() == 1
    assert "the player console was killed by signal 15" in game.scrollback


def test_a_remote_chooser_is_waited_for_and_the_password_stays_off_command_lines(on_terminal):
    options = ("--chooser", "remote", "--listen", "127.0.0.1:0", "--password", "sesame")
    game = on_terminal(*GAME, *options, columns=200)
    port = game.wait_for(r"Waiting for a chooser.*To choose.* join 127.0.0.1:(\d+) .*Q quit")[1]
    assert not any("sesame" in " ".join(child.cmdline()) for child in game.descendants())
    friend = Wire.hello(int(port), "role=chooser name=bob password=sesame")
    game.wait_for("Chooser bob")
    assert b"OFFER" in friend.state


def test_a_keyboard_chooser(on_terminal):
    game = on_terminal(*GAME, "--chooser", "keyboard")
    game.wait_for("Offers")
    game.press("1")
    game.wait_for("Offers: 1 picked")


def test_a_bot_chooser(on_terminal):
    game = on_terminal(*GAME, "--chooser", "bot", "--skill", "hard")
    game.wait_for(r"Chooser \S*(bot|hard)")
    game.wait_until(lambda: "being chosen" not in game.text)
    game.press("z")
    game.wait_for_top("..$$$.....")
    assert b"Offers" not in game.raw


def test_a_bot_player_is_watched(on_terminal):
    game = on_terminal("play", "--player", "bot", "--pace", 30)
    game.wait_for(r"Spectator.*Lines [1-9]")
    game.press("q")
    assert game.wait_for_exit() == 0


def test_a_chooser_who_has_brought_the_bot_down_plays_again(on_terminal):
    seats = ("--player", "bot", "--pace", "max", "--chooser", "keyboard")
    game = on_terminal("play", *seats, "--seed", 1, "--width", 5, "--height", 5, *STILL)
    game.wait_for("Offers")
    for games in (1, 2):
        game.wait_until(lambda: game.press("12") or "GAME OVER" in game.text)
        game.wait_for(f"Rank . of {games}.*R play again")
        game.press("r")
        game.wait_until(lambda: "GAME OVER" not in game.text)


def test_a_foreign_engine_keeps_both_seats_for_us(on_terminal):
    game = on_terminal("play", "--ascii", "--engine-cmd", ENGINE, "--chooser", "keyboard")
    game.wait_until(lambda: "".join(game.well()).strip("."))
    game.press("z" * 6)
    game.wait_until(lambda: any(row[0] != "." for row in game.well()))


def test_a_foreign_engine_with_a_remote_chooser_opens_on_the_invitation(on_terminal):
    options = ("--engine-cmd", ENGINE, "--chooser", "remote", "--listen", "127.0.0.1:0")
    assert on_terminal("play", *options, columns=200).wait_for("Help.* join .* --role=chooser")


def test_a_foreign_player_gets_the_terminal(on_terminal):
    game = on_terminal(*GAME, "--player-cmd", CLIENT)
    game.wait_for(r"\$ ?\$ ?\$")
    game.press("q")
    assert game.wait_for_exit() == 0


def test_foreign_parts_connect_in_seat_order(on_terminal, tmp_path):
    slow_chooser = script(tmp_path, f"time.sleep(0.3); {CONNECT}; s.send(b'ONE'); input()")
    quick_spectator = script(tmp_path, f"{CONNECT}; s.send(b'I AM spectator'); input()")
    game = on_terminal(*GAME, "--chooser-cmd", slow_chooser, "--spectator-cmd", quick_spectator)
    game.wait_for("Chooser classic.*1 watching")


def test_a_stubborn_foreign_family_ends_with_a_killed_launcher(on_terminal, tmp_path):
    stubborn = script(
        tmp_path,
        "for number in (signal.SIGTERM, signal.SIGHUP): signal.signal(number, signal.SIG_IGN)\n"
        f"subprocess.Popen(['sleep', '120']); {CONNECT}; time.sleep(120)",
    )
    game = on_terminal(*GAME, "--chooser-cmd", stubborn)
    game.wait_for("Chooser classic")
    children = game.descendants()
    assert "sleep" in [child.name() for child in children]
    game.process.kill()
    assert_all_end(children)


@pytest.mark.parametrize("option", ["--engine-cmd", "--chooser-cmd"])
def test_the_last_output_of_a_dying_part_is_shown_as_text(on_terminal, tmp_path, option):
    dying = script(tmp_path, r"print('\x1b]0;title\x07out of cheese', sys.argv[3]); sys.exit(3)")
    game = on_terminal("play", option, f"{dying} $HOME;")
    assert game.wait_for_exit() == 1
    assert b"exited with status 3" in game.raw
    assert b"  out of cheese $HOME;" in game.raw
    assert b"title" not in game.raw


def test_a_dying_player_that_had_the_terminal_is_not_called_silent(on_terminal, tmp_path):
    game = on_terminal("play", "--player-cmd", script(tmp_path, "sys.exit('out of cheese')"))
    assert game.wait_for_exit() == 1
    game.wait_for("out of cheese .* exited with status 1. Anything that it wrote is above.")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (("--engine-cmd", "./nothing {port}"), "cannot start the engine: ./nothing: No such file"),
        (("--player-cmd", "'unclosed"), "Check its quotes"),
    ],
)
def test_a_wrong_command_is_one_line(on_terminal, options, words):
    game = on_terminal("play", *options)
    assert game.wait_for_exit() != 0
    assert words in game.scrollback.splitlines()[-1]


def test_errors_before_anything_starts(monkeypatch):
    assert "needs a terminal" in error_line(tetris("play"))
    with FakeEngine() as busy:
        assert "in use" in error_line(tetris("play", "--listen", f"127.0.0.1:{busy.port}"))
    assert "drop one" in error_line(tetris("play", "--chooser", "bot", "--chooser-cmd", "x"))
    monkeypatch.setenv("PATH", os.devnull)
    assert "brew install tmux" in error_line(tetris("play", "--panes"))


@needs_tmux
@pytest.mark.parametrize(("columns", "wells"), [(60, 1), (80, 2), (120, 3)])
def test_panes_show_as_many_as_fit_and_every_key_reaches_its_seat(on_terminal, columns, wells):
    game = on_terminal(*GAME, "--panes", "--name", "semi;", columns=columns)
    game.wait_for("Offers")
    game.wait_until(lambda: game.text.count("Score") == wells)
    game.press("2z")
    game.wait_for("2 picked")
    game.wait_for_top("..$$$.....", which=wells - 1)
    game.press("p")
    game.wait_for("The player paused")
    game.press("p ")
    game.wait_for("Score 1.*Player semi;")
    game.press("q")
    assert game.wait_for_exit() == 0
    assert "score 1, lines 0" in game.scrollback
    assert "detached" not in game.scrollback


@needs_tmux
def test_panes_that_have_become_too_small_say_what_each_needs(on_terminal):
    game = on_terminal(*GAME, "--panes")
    game.wait_for("Offers")
    game.resize(70, 24)
    game.wait_for("Each pane needs 39x23")


@needs_tmux
def test_a_terminal_that_tmux_does_not_know_is_one_line(on_terminal):
    game = on_terminal(*GAME, "--panes", env={"TERM": "no-such-terminal"})
    assert game.wait_for_exit() == 1
    (line,) = game.scrollback.splitlines()
    cause, _, advice = line.partition(". ")
    assert cause.endswith(("no-such-terminal", "can't find terminfo database"))
    assert advice == "Play without --panes, or set TERM=xterm-256color."


@pytest.mark.parametrize(
    ("cause", "remedy"),
    [
        ("missing or unsuitable terminal: vt9", "set TERM=xterm-256color"),
        ("can't find terminfo database", "set TERM=xterm-256color"),
        ("unknown option -- e", "upgrade tmux"),
    ],
)
def test_the_remedy_fits_what_tmux_said(cause, remedy):
    advice = f"tmux failed: {cause}. Play without --panes, or {remedy}."
    assert str(tmux_failure(1, [cause])) == advice


@needs_tmux
def test_panes_and_their_tmux_end_with_a_killed_launcher(on_terminal, tmp_path):
    game = on_terminal(*GAME, "--panes", "--chooser-cmd", f"{CLIENT} chooser")
    game.wait_for(r"Chooser (?!free)")
    client = part(game, "attach")
    name = client.cmdline()[client.cmdline().index("-L") + 1]
    servers = [p for p in psutil.process_iter(["cmdline"]) if name in (p.info["cmdline"] or ())]
    family = [child for server in servers for child in server.children(recursive=True)]
    assert len(family) == 2
    game.process.kill()
    assert_all_end([*servers, *family])


@pytest.mark.parametrize(("facts", "status"), [("1,0,", 0), ("1,,9", -9), ("1,,term", -15)])
def test_how_a_panes_program_ended(facts, status):
    assert ending_of_pane(facts)[0] == status


def test_a_killed_pane_is_a_failure_on_a_tmux_that_names_no_signal():
    with pytest.raises(LaunchError, match="the player was killed"):
        ending_of_pane("1,,")


def ending_of_pane(facts):
    panes = mock.Mock(_pane_ids={"player": "%1"}, _run=lambda command: facts)
    return Panes._status_of(panes, "player"), []
