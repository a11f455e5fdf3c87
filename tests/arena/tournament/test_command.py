"""`tetris tournament`, with real programs."""

import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
from contextlib import closing

import psutil
import pytest

from tests.bots import tbp_bot
from tests.support.processes import ROOT, TETRIS, error_line, eventually, tetris
from tests.support.terminal import is_running
from tests.support.web import Visitor
from tetris_suite.arena import game_runner
from tetris_suite.arena.entrant import Entrant
from tetris_suite.arena.round_runner import _Board, play_round
from tetris_suite.core.game.replay_format import parse
from tetris_suite.core.protocol.messages import Round, Status

PYTHON = shlex.quote(sys.executable)
DROPS = "import socket, sys; s = socket.create_connection((sys.argv[1], int(sys.argv[2])))\n"
DROPS += "while s.recv(999): s.sendall(b'DOWN\\n')"


@pytest.fixture
def words(tmp_path):
    def command(teams, *options):
        lines = (f"[teams.{name}]\n{key} = {json.dumps(v)}\n" for name, (key, v) in teams.items())
        (tmp_path / "roster.toml").write_text("".join(lines))
        return ["tournament", tmp_path / "roster.toml", "--out", tmp_path / "out", *options]

    return command


def results(tmp_path):
    return json.loads((tmp_path / "out" / "results.json").read_text())


def test_solo_with_every_kind_of_team_and_its_resumption(words, tmp_path):
    toy = f"{PYTHON} -S {tbp_bot.__file__} log"
    teams = {
        "broken": ("tbp", f"{toy} crashes"),
        "missing": ("bot", "./nothing {port}"),
        "ours": ("skill", "normal"),
        "example": ("bot", f"{PYTHON} {ROOT / 'examples' / 'bot.py'} {{host}} {{port}}"),
        "idle": ("engine", "true"),
    }
    options = "--game=solo", "--games=1", "--max-pieces=15", "--think=0"
    output = tetris(*words(teams, *options)).stdout
    assert "idle has no bot, tbp or skill" in output
    games = {game["teams"][0]: game for game in results(tmp_path)["games"]}
    assert {name: (game["reason"], game["scores"] > [0]) for name, game in games.items()} == {
        "broken": ("crashed", False),
        "missing": ("not-started", False),
        "ours": ("max-pieces", True),
        "example": ("max-pieces", True),
    }
    assert "out of ideas" in games["broken"]["detail"]
    assert parse((tmp_path / "out" / games["ours"]["replay"]).read_text())

    shutil.move(tmp_path / "out", tmp_path / "moved")
    (tmp_path / "out").symlink_to("moved")
    output = tetris(*words(teams | {"broken": ("tbp", f"{toy}2")}, *options)).stdout
    assert "has changed: broken plays its games again" in output
    assert output.count("from an earlier run") == 3
    standings = results(tmp_path)["standings"]
    assert (standings[-1]["name"], standings[-2]["value"] > 0) == ("missing", True)
    refusal = error_line(tetris(*words(teams, *options, "--rules=modern")))
    assert re.search("options have changed .*--rules", refusal)
    assert results(tmp_path)["standings"] == standings


def test_a_round_robin_on_the_wall_is_interrupted_and_goes_on(words, tmp_path):
    (tmp_path / "drops.py").write_text(DROPS)
    teams = {"drops": ("bot", f"{PYTHON} drops.py {{host}} {{port}}"), "ours": ("skill", "easy")}
    command = words(
        teams, "--games=2", "--max-pps=2", "--height=10", "--lock-delay=0.3", "--jobs=1"
    )
    with subprocess.Popen(
        [*TETRIS, *command, "--web", "--listen=127.0.0.1", "--web-port=0"],
        env=os.environ | {"TETRIS_PASSWORD": "lemon"},
        stdout=subprocess.PIPE,
        text=True,
    ) as process:
        try:
            port = re.search(r":(\d+)/wall", process.stdout.readline())[1]
            with closing(Visitor(port, type="wall").open()) as stranger:
                assert stranger.refusal().startswith("bad-password")
            with closing(Visitor(port, type="wall", password="lemon").open()) as wall:
                title, room = wall.until(lambda f: f.get("rooms") and f["rooms"][0][1])["rooms"][0]
            assert (title.endswith(", seed 1"), len(room["boards"])) == (True, 2)
            assert process.stdout.readline().startswith("[1/2] drops v ours, seed 1: ours won")
            children = psutil.Process(process.pid).children(recursive=True)
        finally:
            process.send_signal(signal.SIGINT)
    eventually(lambda: not any(map(is_running, children)), "its processes to end")
    assert "ours won" in tetris(*command).stdout.partition("from an earlier run")[2]
    found = results(tmp_path)
    assert [game["teams"] for game in found["games"]] == [["drops", "ours"], ["ours", "drops"]]
    assert [(s["name"], s["wins"]) for s in found["standings"]] == [("ours", 2), ("drops", 0)]
    assert (
        tetris("replay", "--verify", tmp_path / "out" / found["games"][0]["replay"]).returncode == 0
    )


@pytest.mark.parametrize(
    ("script", "reason"), [("exit(3)", "crashed"), (DROPS.split("\n")[0] + "; input()", "stalled")]
)
def test_a_crash_or_a_stall_loses_a_round(monkeypatch, script, reason):
    monkeypatch.setattr(game_runner, "PATIENCE", 3)
    faulty, steady = (
        Entrant(template=shlex.join([sys.executable, "-S", "-c", code, "{host}", "{port}"]))
        for code in (script, DROPS)
    )
    options = ["--boards=2", "--countdown=0", "--max-pps=1", "--lock-delay=0.05"]
    config = game_runner.GameConfig(steady, None, 1000, options, faulty)
    assert play_round(config, 1, lambda *progress: None)[:2] == (1, reason)


def test_a_drawn_round_keeps_its_own_figures():
    board = _Board()
    for message in (
        Status("playing", score=180, pieces=23, game=1),
        Round(1, 0, (0, 0)),
        Status("waiting", score=184, pieces=24, game=1),
        Status("waiting", score=0, pieces=0, game=1),
        Status("playing", score=200, pieces=25, game=2),
    ):
        board.note(message)
    assert (board.winner, board.status.score) == (0, 184)


@pytest.mark.parametrize(
    ("teams", "options", "cause"),
    [
        ({"a": ("skill", "hard")}, "", "needs two teams"),
        ({"a": ("tbp", "true")}, "--game=solo --width=12", "10 wide"),
        ({"a": ("skill", "hardest")}, "", "did you mean hard?"),
        ({"a": ("skill", "hard")}, "--game=solo --mode=sprint", "ranks by score"),
    ],
)
def test_a_mistake_gets_one_line(words, teams, options, cause):
    assert cause in error_line(tetris(*words(teams, *options.split())))
