"""A game of stand-ins, run in this process. The one that would have the terminal runs without."""

import shlex

import psutil
import pytest

from tests.launcher.stand_ins import CLIENT, CONNECT, ENGINE, program
from tetris_suite.base import sockets
from tetris_suite.base.errors import LaunchError
from tetris_suite.launcher import commands, reports
from tetris_suite.launcher.lineup import FilledBy, Lineup
from tetris_suite.launcher.local_game import LocalGame
from tetris_suite.launcher.specs import EngineSpec
from tetris_suite.launcher.supervisor import Supervisor

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def _no_terminal(monkeypatch):
    def start_unseen(supervisor, name, command, env, shows_stderr):
        return supervisor.start(name, command, env)

    monkeypatch.setattr(Supervisor, "start_on_terminal", start_unseen)


def play(engine=ENGINE, password=None, **foreign):
    game = LocalGame(
        EngineSpec(), Lineup(foreign=foreign), foreign_engine=engine, password=password
    )
    return game.play(sockets.listen(sockets.LOOPBACK, 0))


def error_of(**parts):
    with pytest.raises(LaunchError) as caught:
        play(**parts)
    return caught.value


def test_each_foreign_part_has_connected_before_the_next_one_starts(monkeypatch):
    started = {}
    connected_at_start = {}
    real_start = Supervisor.start

    def start(supervisor, name, command, env):
        connected_at_start[name] = [
            earlier
            for earlier, child in started.items()
            if any(link.raddr for link in psutil.Process(child.pid).net_connections())
        ]
        started[name] = real_start(supervisor, name, command, env)
        return started[name]

    monkeypatch.setattr(Supervisor, "start", start)
    error_of(player=CLIENT, chooser=CLIENT, spectator="false")
    assert connected_at_start == {
        "engine": [],
        "player": [],
        "chooser": ["player"],
        "spectator": ["player", "chooser"],
    }


@pytest.mark.parametrize("part", ["engine", "chooser"])
def test_the_last_output_of_a_dying_part_is_shown_as_text(part):
    dying = program(r"print('\x1b]0;title\x07out of cheese', sys.argv[3])", "sys.exit(3)")
    error = error_of(player=CLIENT, **{part: f"{dying} $HOME;"})
    assert str(error).startswith(f"the {part} exited with status 3")
    assert error.output[0] == "out of cheese $HOME;"


def test_a_dying_player_that_had_the_terminal_is_not_called_silent():
    error = error_of(player="false")
    assert str(error) == "the player exited with status 1. Anything that it wrote is above."


def test_a_foreign_engine_may_end_before_its_player(tmp_path):
    engine = program("socket.create_server((sys.argv[1], int(sys.argv[2]))).accept()")
    player = program(CONNECT, "link.recv(1)", "open(sys.argv[3], 'w').write('game over')")
    play(engine=engine, player=f"{player} {tmp_path}/seen")
    assert (tmp_path / "seen").read_text() == "game over"


@pytest.mark.parametrize(
    ("parts", "words"),
    [
        ({"engine": "./nothing {port}"}, "cannot start the engine: ./nothing: No such file"),
        ({"player": "'unclosed"}, "Check its quotes"),
    ],
)
def test_a_wrong_command_is_one_line(parts, words):
    error = error_of(**parts)
    assert words in str(error)
    assert not error.output


@pytest.mark.parametrize("part", ["player", "engine"])
def test_another_teams_program_gets_only_the_players_password(part, tmp_path, monkeypatch):
    monkeypatch.setenv("TETRIS_ADMIN_PASSWORD", "key")
    seen = tmp_path / "seen"
    spy = shlex.join(["sh", "-c", f"env | grep ^TETRIS_ > {shlex.quote(str(seen))}; exit 1"])
    error_of(password="lemon", **{part: spy})
    assert seen.read_text() == "TETRIS_PASSWORD=lemon\n"


def test_the_error_that_our_own_client_reports_is_passed_on(monkeypatch):
    def failing_client(*arguments, **keywords):
        report = reports.error_report("the seat is taken.", ["why"])
        return ["sh", "-c", 'echo noise; echo "$1"; exit 1', reports.OPTION, report]

    monkeypatch.setattr(commands, "own", failing_client)
    game = LocalGame(EngineSpec(), Lineup(player=FilledBy.KEYBOARD), foreign_engine=ENGINE)
    with pytest.raises(LaunchError) as caught:
        game.play(sockets.listen(sockets.LOOPBACK, 0))
    assert (str(caught.value), caught.value.output) == ("the seat is taken.", ["why"])
