"""A launcher waits for an engine that is saving, passes its failure on, and keeps its secrets."""

import json
import os
import signal
import subprocess
import sys

import psutil
import pytest

from tests.support.processes import PATIENCE, Server, eventually, tetris
from tests.support.scores import SHORT_GAME, play_to_the_end
from tests.support.terminal import is_running
from tetris_suite.base.paths import data_folder

LOCAL = ("--host", "127.0.0.1", "--web-port", 0)
SLOW_TO_SAVE = """
import pathlib, signal, sys, time

signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])
pathlib.Path("ready").touch()
signal.sigwait([signal.SIGTERM])
while not pathlib.Path("disk-is-back").exists():
    time.sleep(0.01)
pathlib.Path("saved").touch()
"""
DEAF = "trap '' TERM; touch deaf; sleep 600"
LAUNCHER = f"""
import sys
from tetris_suite.launcher.supervisor import Supervisor, exit_on_signals

exit_on_signals()
with Supervisor() as supervisor:
    supervisor.start_server("engine", [sys.executable, "-c", {SLOW_TO_SAVE!r}], {{}}, 0, True)
    print(supervisor.start("client", ["sh", "-c", {DEAF!r}], {{}}).pid, flush=True)
    supervisor.next_exit()
"""


def make_saving_impossible():
    data_folder().parent.mkdir(parents=True)
    data_folder().write_text("a file")


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_a_child_that_saves_outlasts_the_time_that_others_get(tmp_path, ending):
    with subprocess.Popen(
        [sys.executable, "-c", LAUNCHER], cwd=tmp_path, stdout=subprocess.PIPE, text=True
    ) as launcher:
        try:
            deaf = psutil.Process(int(launcher.stdout.readline()))
            eventually(lambda: (tmp_path / "ready").exists() and (tmp_path / "deaf").exists())
            launcher.send_signal(ending)
            if ending == signal.SIGTERM:
                assert launcher.stdout.readline() == "Waiting for the engine to save its games...\n"
                launcher.send_signal(signal.SIGINT)  # An impatient second Ctrl-C.
            else:
                eventually(lambda: not is_running(deaf), "the other child to be killed")
        finally:
            (tmp_path / "disk-is-back").touch()
        eventually((tmp_path / "saved").exists, "the child to save")
        assert launcher.wait(PATIENCE) == (143 if ending == signal.SIGTERM else -9)


def test_host_fails_if_its_engine_lost_scores(tmp_path):
    make_saving_impossible()
    host = Server(tmp_path / "log", "host", *LOCAL, *SHORT_GAME)
    play_to_the_end(host.port)
    host.stop()
    assert host.process.returncode == 1
    assert "scores that could not be saved: 1." in host.log
    assert "the engine exited with status 1" in host.log


def test_play_fails_if_its_engine_lost_scores(on_terminal):
    make_saving_impossible()
    console = on_terminal("play", *SHORT_GAME)
    console.wait_for("Score 0")
    console.press(" z ")
    console.wait_for("Score [1-9]")
    console.press("q")
    assert console.wait_for_exit() == 1
    assert "scores that could not be saved: 1." in console.scrollback


@pytest.fixture
def spy(tmp_path, monkeypatch):
    """A program that writes down the passwords that it was given, and a way to read them."""
    monkeypatch.setenv("TETRIS_PASSWORD", "lemon")
    monkeypatch.setenv("TETRIS_ADMIN_PASSWORD", "key")
    script, seen = tmp_path / "spy.py", tmp_path / "seen.json"
    script.write_text(
        "import json, os\n"
        "secrets = {k: v for k, v in os.environ.items() if 'TETRIS' in k and 'PASSWORD' in k}\n"
        f"open({str(seen)!r}, 'w').write(json.dumps(secrets))\n"
    )
    return f"{sys.executable} {script}", lambda: json.loads(seen.read_text())


@pytest.mark.parametrize(
    "words", [["match", "--games=1", "--player-cmd"], ["bot", "--port=1", "--tbp"]]
)
def test_an_outside_bot_gets_no_password(spy, words):
    command, secrets = spy
    tetris(*words, command)
    assert secrets() == {}


@pytest.mark.parametrize("part", ["--player-cmd", "--engine-cmd"])
def test_a_program_in_a_game_gets_only_the_players_password(spy, on_terminal, part):
    command, secrets = spy
    on_terminal("play", part, command).wait_for_exit()
    assert secrets() == {"TETRIS_PASSWORD": "lemon"}


def test_a_house_bot_with_an_accent_plays_under_an_ascii_locale(tmp_path):
    (tmp_path / "roster.toml").write_text('[teams."Zoë"]\nskill = "easy"\n', encoding="utf-8")
    env = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    options = "--game=solo", "--games=1", "--max-pieces=3", "--out=out"
    tetris("tournament", "roster.toml", *options, env=env, cwd=tmp_path)
    (game,) = json.loads((tmp_path / "out/results.json").read_text())["games"]
    assert (game["teams"], game["reason"]) == (["Zoë"], "max-pieces")
    assert "player=Zoë" in (tmp_path / "out" / game["replay"]).read_text("utf-8")
    assert (tmp_path / "out/results.csv").read_bytes().startswith(b"\xef\xbb\xbfname,")
