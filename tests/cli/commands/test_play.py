"""`tetris play`: what its options ask for, and then a few real games on a terminal."""

import os
import shlex
import sys

import pytest

from tests.launcher.stand_ins import CONNECT, STAY, assert_all_end, needs_tmux, program
from tests.support.processes import ROOT, STILL, error_line, tetris_in_process
from tests.support.scores import SHORT_GAME
from tests.support.terminal import is_running
from tests.support.wire import FakeEngine, Wire
from tetris_suite.base.paths import data_folder
from tetris_suite.cli.commands import play
from tetris_suite.launcher.local_game import LastWords, LocalGame

GAME = ("play", "--ascii", "--pieces", "T", *STILL)
PYTHON = shlex.quote(sys.executable)
EXAMPLE_ENGINE = f"{PYTHON} {shlex.quote(str(ROOT / 'examples/engine.py'))} {{port}} 3600"
EXAMPLE_CLIENT = f"{PYTHON} {shlex.quote(str(ROOT / 'examples/client.py'))} {{host}} {{port}}"


@pytest.fixture
def plan(monkeypatch, tmp_path):
    """Gives the game that these options would start, and what the command prints."""
    games = []

    def note(game, listener, page):
        listener.close()
        games.append(game)
        return LastWords(output=[], engine_warnings=[])

    def plan(options, config=""):
        path = tmp_path / "config.toml"
        path.write_text(config)
        result = tetris_in_process(
            "play", "--config", path, "--listen", "127.0.0.1:0", *options.split()
        )
        assert result.returncode == 0, result.stderr
        return games.pop(), result.stderr

    monkeypatch.setattr(play, "require_terminal", lambda advice: None)
    monkeypatch.setattr(LocalGame, "play", note)
    return plan


@pytest.mark.parametrize(
    ("options", "config", "rivals", "boards"),
    [
        ("", "", None, 1),
        ("--duel live", "", "bot", 2),
        ("--boards 5", "duel = 'live'", "bot", 5),
        ("--versus remote", "boards = 1", "remote", 2),
        ("--versus keyboard", "boards = 4", "keyboard", 2),
        ("", "boards = 4", "bot", 4),
        ("--chooser bot", "boards = 4", None, 1),
        ("", "first-to = 5", None, 1),
    ],
)
def test_options_override_the_files_match(plan, options, config, rivals, boards):
    game, _ = plan(options, config)
    assert (game.lineup.rivals, game.lineup.boards) == (rivals, boards)
    assert game.engine.settings["boards"] == boards


def test_each_option_goes_to_the_program_that_it_is_for(plan):
    game, warnings = plan("--player bot --skill hard --pace max --seed 7 --no-grid --no-record")
    assert game.engine.settings == {"seed": 7, "boards": 1}
    assert game.engine.no_record
    assert game.lineup.console.settings.items() >= {"grid": False}.items()
    assert game.lineup.console.config == game.engine.config
    assert (game.lineup.bot.skill, game.lineup.bot.pace, game.lineup.bot.seed) == ("hard", "max", 7)
    assert not warnings


@pytest.mark.parametrize(
    ("options", "warning"),
    [
        ("--engine-cmd x --seed 1 --width 5 --level 2", "--width, --level cannot reach"),
        ("--player-cmd x --password lemon", "quiz-protocol programs cannot send a password"),
    ],
)
def test_an_option_that_cannot_work_with_another_teams_program_warns(plan, options, warning):
    _, printed = plan(options)
    assert printed.startswith(f"tetris: warning: {warning}")


def test_errors_before_anything_starts(monkeypatch):
    with FakeEngine() as busy:
        result = tetris_in_process("play", "--listen", f"127.0.0.1:{busy.port}")
    assert "in use" in error_line(result)
    monkeypatch.setenv("PATH", os.devnull)
    assert "brew install tmux" in error_line(tetris_in_process("play", "--panes"))


def part(terminal, word):
    return next(child for child in terminal.descendants() if word in child.cmdline())


def test_one_command_plays_keeps_the_score_and_shows_the_engines_warning(on_terminal):
    game = on_terminal(*GAME, "--name", "warning: bob", "--width", 11)
    game.wait_for("Player warning: bob")
    children = game.descendants()
    assert len({part(game, "engine").pid, part(game, "ui").pid}) == 2
    game.press("z ")
    game.wait_for_floor("...$$$.....", "....$......")
    game.press("q")
    assert game.wait_for_exit() == 0
    assert game.is_restored
    assert "score 1, lines 0" in game.scrollback
    warnings = [line for line in game.scrollback.splitlines() if line.startswith("tetris: ")]
    assert len(warnings) == 1
    assert warnings[0].startswith("tetris: warning: columns past J")
    assert b"listening" not in game.raw
    assert not any(map(is_running, children))
    assert "bob" in tetris_in_process("scores").stdout


def test_play_fails_if_its_engine_lost_scores(on_terminal):
    data_folder().parent.mkdir(parents=True)
    data_folder().write_text("a file")
    game = on_terminal("play", *SHORT_GAME)
    game.wait_for("Score 0")
    game.press(" z ")
    game.wait_for("Score [1-9]")
    game.press("q")
    assert game.wait_for_exit() == 1
    assert "scores that could not be saved: 1." in game.scrollback
    assert "tetris-report" not in game.scrollback


def kill_and_expect(game, word, message):
    children = game.descendants()
    part(game, word).kill()
    assert game.wait_for_exit() == 1
    assert game.is_restored
    assert message in game.scrollback
    assert not any(map(is_running, children))


def test_a_keyboard_chooser_picks_and_a_killed_engine_is_reported(on_terminal):
    game = on_terminal(*GAME, "--chooser", "keyboard")
    game.wait_for("Offers")
    game.press("1")
    game.wait_for("Offers: 1 picked")
    kill_and_expect(game, "engine", "the engine was killed by signal 9")


def test_a_bot_chooser_picks_and_a_killed_console_is_reported(on_terminal):
    game = on_terminal(*GAME, "--chooser", "bot", "--skill", "hard")
    game.wait_for(r"Chooser \S*(bot|hard)")
    game.wait_until(lambda: "being chosen" not in game.text)
    game.press("z")
    game.wait_for_top("..$$$.....")
    assert b"Offers" not in game.raw
    kill_and_expect(game, "ui", "the player console was killed by signal 9")


def test_a_remote_chooser_is_waited_for_and_no_child_outlives_the_terminal(on_terminal):
    options = ("--chooser", "remote", "--listen", "127.0.0.1:0", "--password", "sesame")
    game = on_terminal(*GAME, *options, columns=200)
    port = game.wait_for(r"Waiting for a chooser.*To choose.* join 127.0.0.1:(\d+) .*Q quit")[1]
    children = game.descendants()
    assert not any("sesame" in " ".join(child.cmdline()) for child in children)
    friend = Wire.hello(int(port), "role=chooser name=bob password=sesame")
    game.wait_for("Chooser bob")
    assert b"OFFER" in friend.state
    game.hang_up()
    assert_all_end(children)


def test_a_bot_player_is_watched(on_terminal):
    game = on_terminal("play", "--player", "bot", "--pace", 30, "--pieces", "I")
    game.wait_for(r"Spectator.*Lines [1-9]")
    game.press("q")
    assert game.wait_for_exit() == 0


def test_a_chooser_who_has_brought_the_bot_down_plays_again_until_a_sigterm(on_terminal):
    seats = ("--player", "bot", "--pace", "max", "--chooser", "keyboard")
    game = on_terminal("play", *seats, "--seed", 1, "--width", 5, "--height", 5, *STILL)
    game.wait_for("Offers")
    for games in (1, 2):
        game.wait_until(lambda: game.press("12") or "GAME OVER" in game.text)
        game.wait_for(f"Rank . of {games}.*R play again")
        game.press("r")
        game.wait_until(lambda: "GAME OVER" not in game.text)
    children = game.descendants()
    game.process.terminate()
    assert game.wait_for_exit() == 128 + 15
    assert_all_end(children)


def test_a_foreign_engine_keeps_both_seats_and_a_console_that_tidies_up_was_killed(on_terminal):
    game = on_terminal("play", "--ascii", "--engine-cmd", EXAMPLE_ENGINE, "--chooser", "keyboard")
    game.wait_until(lambda: "".join(game.well()).strip("."))
    game.press("z" * 6)
    game.wait_until(lambda: any(row[0] != "." for row in game.well()))
    part(game, "ui").terminate()
    assert game.wait_for_exit() == 1
    assert "the both console was killed by signal 15" in game.scrollback


def test_a_foreign_engine_with_a_remote_chooser_opens_on_the_invitation(on_terminal):
    options = ("--engine-cmd", EXAMPLE_ENGINE, "--chooser", "remote", "--listen", "127.0.0.1:0")
    assert on_terminal("play", *options, columns=200).wait_for("Help.* join .* --role=chooser")


def test_a_foreign_player_gets_the_terminal(on_terminal):
    game = on_terminal(*GAME, "--player-cmd", EXAMPLE_CLIENT)
    game.wait_for(r"\$ ?\$ ?\$")
    game.press("q")
    assert game.wait_for_exit() == 0


def test_foreign_parts_are_seated_and_even_a_stubborn_family_ends_with_a_killed_launcher(
    on_terminal,
):
    stubborn_chooser = program(
        "signal.signal(signal.SIGTERM, signal.SIG_IGN)",
        "signal.signal(signal.SIGHUP, signal.SIG_IGN)",
        "import subprocess; subprocess.Popen(['sleep', '120'])",
        CONNECT,
        "link.send(b'ONE')",
        STAY,
    )
    spectator = program(CONNECT, "link.send(b'I AM spectator')", STAY)
    game = on_terminal(*GAME, "--chooser-cmd", stubborn_chooser, "--spectator-cmd", spectator)
    game.wait_for("Chooser classic.*1 watching")
    children = game.descendants()
    assert "sleep" in [child.name() for child in children]
    game.process.kill()
    assert_all_end(children)


@needs_tmux
def test_panes_show_every_seat_and_every_key_reaches_its_own(on_terminal):
    game = on_terminal(*GAME, "--panes", "--name", "semi;", columns=120)
    game.wait_for("Offers")
    game.wait_until(lambda: game.text.count("Score") == 3)
    game.press("2z")
    game.wait_for("2 picked")
    game.wait_for_top("..$$$.....", which=2)
    game.press("p")
    game.wait_for("The player paused")
    game.press("p ")
    game.wait_for("Score 1.*Player semi;")
    game.resize(100, 24)
    game.wait_for("Each pane needs 39x23")
    game.press("q")
    assert game.wait_for_exit() == 0
    assert "score 1, lines 0" in game.scrollback
    assert "keys a piece" in game.scrollback
    assert "detached" not in game.scrollback
    assert "Offers" not in game.scrollback


@pytest.mark.parametrize(
    ("options", "role", "boards"),
    [
        ("", "player", 2),
        ("--boards 4", "player", 4),
        ("--chooser remote", "chooser", 1),
        ("--player remote", "player", 1),
        ("--versus bot", "spectator", 2),
        ("--chooser bot", "spectator", 1),
        ("--boards 1", "chooser", 1),
        ("--engine-cmd theirs", "chooser", 1),
    ],
)
def test_a_shared_game_has_a_password_and_a_seat_for_the_friend(
    plan, internet, options, role, boards
):
    internet.install("ssh")
    game, _ = plan(f"--share --web-port 0 {options}")
    assert (game.lineup.friends_role, game.lineup.boards) == (role, boards)
    assert (len(game.password), game.engine_asks_password) == (16, True)
