import json
import shlex
import sys

import pytest

from tests.support.pictures import new_game, press
from tests.support.processes import ROOT, STILL, error_line, tetris
from tetris_suite.arena import game_runner
from tetris_suite.arena.entrant import Entrant
from tetris_suite.arena.results import GameResult, summary_table
from tetris_suite.base.paths import config_file

EXAMPLE = ROOT / "examples" / "bot.py"
CONNECT = "import socket, sys; link = socket.create_connection((sys.argv[1], int(sys.argv[2])))\n"


def python(*arguments):
    return shlex.join([sys.executable, *map(str, arguments), "{host}", "{port}"])


@pytest.fixture
def match(tmp_path):
    def run(*options):
        result = tetris("match", "--json", tmp_path / "games.json", "--seed=7", *options)
        assert (result.returncode, result.stderr) == (0, "")
        return json.loads((tmp_path / "games.json").read_text())["games"], result.stdout

    return run


@pytest.mark.parametrize(
    "options",
    ["--player=easy --chooser=normal", "--player=hard --chooser=hard --rules=modern"],
)
def test_a_seed_gives_the_same_game_again(match, options):
    games, _ = match(*options.split(), "--games=2", "--max-pieces=60")
    again, _ = match(*options.split(), "--games=1", "--max-pieces=60", "--seed=8")
    assert [game["seed"] for game in games] == [7, 8]
    assert again == games[1:]
    assert games[0]["score"] != games[1]["score"]


def test_a_game_stops_at_max_pieces_and_uses_nothing_of_the_users(match, home, monkeypatch):
    config_file().parent.mkdir(parents=True)
    config_file().write_text("not even TOML")
    monkeypatch.setenv("TETRIS_PASSWORD", "sesame")
    (game,), output = match("--games=1", "--max-pieces=50", "--pieces=O", "--width=4")
    score = game.pop("score")
    assert game == {"seed": 7, "rows": 50, "pieces": 50, "reason": "max-pieces"}
    assert f"game 1 of 1: seed 7, lines 50, score {score}, pieces 50, max-pieces" in output
    assert [path for path in home.rglob("*") if path.is_file()] == [config_file()]


def test_a_config_file_that_is_given_outranks_the_defaults(match, tmp_path):
    (tmp_path / "hasty.toml").write_text("gravity = 0.001\nlock-delay = 0.001\n")
    idle = python("-c", CONNECT + "link.makefile('rb').read()")
    (game,), _ = match("--games=1", "--config", tmp_path / "hasty.toml", "--player-cmd", idle)
    alone = new_game(seed=7)
    while not alone.ending:
        press(alone, "DROP")
    assert (game["score"], game["reason"]) == (alone.score, alone.ending)


def test_a_quiz_player_need_not_wait_a_period_to_lock(match):
    script = CONNECT + "while link.recv(999): link.sendall(b'DOWN\\n')"
    (game,), _ = match("--games=1", "--max-pieces=3", *STILL, "--player-cmd", python("-c", script))
    assert (game["pieces"], game["reason"]) == (3, "max-pieces")


def test_the_example_bot_clears_lines(match):
    options = "--games=1", "--max-pieces=60", *STILL, "--lock-delay=3600", "--chooser=easy"
    (game,), _ = match(*options, "--player-cmd", python(EXAMPLE))
    assert game["reason"] == "max-pieces"
    assert game["rows"] >= 15


def test_a_program_that_crashes_loses_and_the_match_goes_on(match):
    games, output = match("--games=2", "--player-cmd", python("-c", "exit('\\a\\x1b[2Jouch')"))
    assert [game["reason"] for game in games] == ["player-crashed"] * 2
    assert "the player exited with status 1. Its last output: ?ouch" in output


def test_a_chooser_that_crashes_in_play_loses_there(match):
    script = CONNECT + (
        "link.sendall(b'HELLO 1 role=chooser\\n')\n"
        "for line in link.makefile():\n"
        "    if line.startswith('OFFER id=4'): exit(3)\n"
        "    if line.startswith('OFFER') and 'pick' not in line: link.sendall(b'ONE\\n')"
    )
    (game,), _ = match("--games=1", *STILL, "--chooser-cmd", python("-c", script))
    assert game["reason"] == "chooser-crashed"
    assert game["pieces"] in (3, 4)


@pytest.mark.parametrize("script", ["input()", CONNECT + "input()"], ids=["absent", "idle"])
def test_a_program_that_holds_the_game_up_loses(script, monkeypatch):
    monkeypatch.setattr(game_runner, "PATIENCE", 1.5 if CONNECT in script else 0.1)
    config = game_runner.GameConfig(Entrant(None, python("-c", script)), None, 10, STILL)
    result = game_runner.play_game(config, 1, lambda *progress: None)
    assert (result.reason, result.pieces) == ("player-stalled", 0)


def test_the_table():
    results = [GameResult(1, rows, 100 * rows, 0, "top-out") for rows in (1, 2, 6)]
    assert summary_table(results).splitlines() == [
        "          mean   median  std dev      min      max",
        "lines      3.0      2.0      2.6        1        6",
        "score    300.0    200.0    264.6      100      600",
    ]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--player=easy --player-cmd=true", "both fill that seat"),
        ("--player-cmd=./no-such-program", "cannot start the player"),
        ("--json=no/such/folder/games.json", "cannot write"),
        ("--config=no-such.toml", "no-such.toml"),
        ("--games=0", "from 1 to"),
    ],
)
def test_a_mistake_gets_one_line(options, words):
    assert words in error_line(tetris("match", *options.split()))
