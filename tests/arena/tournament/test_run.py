"""`tetris tournament`."""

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

from tests.support.processes import TETRIS, error_line, eventually, tetris_in_process
from tests.support.terminal import is_running
from tests.support.web import Visitor
from tetris_suite.arena.results import BoardFigures, Forfeit, GameResult
from tetris_suite.core.protocol.seat_channel import read_plans

DROPS_WHEN_TOLD = """
import os, socket, sys, time
while not os.path.exists("go"):
    time.sleep(0.01)
link = socket.create_connection((sys.argv[1], int(sys.argv[2])))
while link.recv(999):
    link.sendall(b"DOWN\\n")
"""
TWO_TEAMS = {"a": ("skill", "hard"), "b": ("bot", "./bot")}


@pytest.fixture
def words(tmp_path):
    def command(teams, *options):
        lines = (f"[teams.{name}]\n{key} = {json.dumps(v)}\n" for name, (key, v) in teams.items())
        (tmp_path / "roster.toml").write_text("".join(lines))
        return ["tournament", tmp_path / "roster.toml", "--out", tmp_path / "out", *options]

    return command


def results(tmp_path):
    return json.loads((tmp_path / "out" / "results.json").read_text())


@pytest.mark.slow
def test_solo_with_every_kind_of_team_and_its_resumption(words, canned, tmp_path):
    def result_for(config, seed):
        result = GameResult(seed, "max-pieces", [BoardFigures(score=50, lines=1, pieces=5)])
        if config.players[0].tbp == "./broken":
            crash = Forfeit(1, "player", "crashed", "out of ideas", output=["Traceback"])
            return result._replace(reason="crashed", forfeits=[crash])
        return result

    canned.result_for = result_for
    teams = {
        "tbp": ("tbp", "./broken"),
        "ours": ("skill", "normal"),
        "own": ("bot", "./bot {host} {port}"),
        "idle": ("engine", "true"),
    }
    options = "--game=solo", "--games=1", "--think=0", "--jobs=4"
    output = tetris_in_process(*words(teams, *options)).stdout
    assert "idle has no bot, tbp or skill" in output
    assert "tbp, seed 1: score 0, lines 1, crashed\n  tbp: out of ideas\n    Traceback\n" in output
    games = [(g["teams"], g["reason"], g["scores"]) for g in results(tmp_path)["games"]]
    assert games == [
        (["tbp"], "crashed", [0]),
        (["ours"], "max-pieces", [50]),
        (["own"], "max-pieces", [50]),
    ]
    assert [config.players[0].think for config in canned.configs] == [0, None, None]
    lock_delays = [config.engine_spec(1).settings["lock-delay"] for config in canned.configs]
    assert lock_delays == [3600, 3600, 0.05]

    shutil.move(tmp_path / "out", tmp_path / "moved")
    (tmp_path / "out").symlink_to("moved")
    output = tetris_in_process(*words(teams | {"tbp": ("tbp", "./mended")}, *options)).stdout
    assert "has changed: tbp plays its games again" in output
    assert output.count("from an earlier run") == 2
    standings = results(tmp_path)["standings"]
    assert [standing["value"] for standing in standings] == [50, 50, 50]

    refusal = error_line(tetris_in_process(*words(teams, *options, "--rules=modern")))
    assert re.search("options have changed .*--rules", refusal)
    assert results(tmp_path)["standings"] == standings


@pytest.mark.slow
def test_a_round_robin_on_the_wall_is_interrupted_and_goes_on(words, canned, tmp_path):
    (tmp_path / "drops.py").write_text(DROPS_WHEN_TOLD)
    drops = f"{shlex.quote(sys.executable)} -S drops.py {{host}} {{port}}"
    teams = {"drops": ("bot", drops), "ours": ("skill", "easy")}
    options = "--games=2", "--max-pps=10", "--height=10", "--lock-delay=0.3", "--jobs=1"
    command = words(teams, *options)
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
            assert (title, len(room["boards"])) == ("drops v ours, seed 1", 2)
            children = psutil.Process(process.pid).children(recursive=True)
            (tmp_path / "go").touch()
            assert process.stdout.readline().startswith("[1/2] drops v ours, seed 1: ours won")
            children += psutil.Process(process.pid).children(recursive=True)
        finally:
            process.send_signal(signal.SIGINT)
    eventually(lambda: not any(map(is_running, children)), "its processes to end")

    assert "ours won" in tetris_in_process(*command).stdout.partition("from an earlier run")[2]
    found = results(tmp_path)
    assert [game["teams"] for game in found["games"]] == [["drops", "ours"], ["ours", "drops"]]
    assert [(s["name"], s["wins"]) for s in found["standings"]] == [("ours", 2), ("drops", 0)]
    replay = tmp_path / "out" / found["games"][0]["replay"]
    assert tetris_in_process("replay", "--verify", replay).returncode == 0


@pytest.mark.slow
def test_a_teams_dialect_is_its_bots_alone_and_a_change_in_it_plays_again(canned, tmp_path):
    roster = tmp_path / "roster.toml"
    roster.write_text(
        '[teams.a]\nskill = "easy"\ndialect = "text"\nfolder = "/"\n'
        '[teams.b]\nbot = "true"\ndialect = "b.toml"\nfolder = "b"\n'
    )
    (tmp_path / "b").mkdir()
    records = set()
    for text in ("", "", 'eol = "crlf"'):
        (tmp_path / "b.toml").write_text(text)
        tetris_in_process("tournament", roster, "--games=1", "--out", tmp_path / "out")
        played = (tmp_path / "out" / "jobs").glob("a-b-*/done.json")
        records.update(path.read_text() for path in played)
    assert len(records) == 2
    plans = read_plans(canned.engine.seats)
    assert [(plan.name, plan.dialect) for plan in plans] == [
        ("a", None),
        ("b", str(tmp_path / "b.toml")),
    ]


@pytest.mark.slow
def test_a_game_that_could_not_be_played_is_reported_and_played_next_time(words, canned, tmp_path):
    canned.script = "echo out of memory; exit 1"
    result = tetris_in_process(*words(TWO_TEAMS, "--games=2", "--jobs=2"))
    assert "a v b, seed 1 could not be played: out of memory" in result.stdout
    assert "games that were not played: 2" in error_line(result)
    canned.script = None
    assert tetris_in_process(*words(TWO_TEAMS, "--games=2", "--jobs=2")).returncode == 0
    assert len(results(tmp_path)["games"]) == 2


@pytest.mark.parametrize(
    ("teams", "options", "cause"),
    [
        ({"a": ("skill", "hard")}, "", "needs two teams"),
        ({"a": ("tbp", "true")}, "--game=solo --width=12", "10 wide"),
        ({"a": ("skill", "hardest")}, "", "did you mean hard?"),
        ({"a": ("skill", "hard")}, "--game=solo --mode=sprint", "ranks by score"),
        (TWO_TEAMS, "--duel=live", "is for --game duel"),
        (TWO_TEAMS, "--game=duel --duel=none", "not one of turns, live"),
        (TWO_TEAMS, "--web-port=0", "add --web"),
    ],
)
def test_a_mistake_gets_one_line(words, teams, options, cause):
    assert cause in error_line(tetris_in_process(*words(teams, *options.split())))
