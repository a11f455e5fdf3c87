"""`tetris match`."""

import json

import pytest

from benchmarks.bot_games import BotGame
from tests.support.processes import error_line, tetris, tetris_in_process
from tetris_suite.arena.match import summary_table
from tetris_suite.arena.results import BoardFigures, Forfeit, GameResult
from tetris_suite.base.paths import config_file
from tetris_suite.bots.styles import AttackStyle
from tetris_suite.launcher import reports

NOTHING = [BoardFigures(score=0, lines=0, pieces=0)]


def match(*options):
    result = tetris_in_process("match", "--seed=7", *options)
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout


@pytest.mark.slow
def test_a_game_is_the_same_as_without_sockets_and_uses_nothing_of_the_users(
    home, tmp_path, monkeypatch
):
    config_file().parent.mkdir(parents=True)
    config_file().write_text("not even TOML")
    monkeypatch.setenv("TETRIS_PASSWORD", "sesame")
    options = "--style=attack --rules=modern --games=1 --seed=3 --max-pieces=20"
    result = tetris("match", *options.split(), "--json", tmp_path / "games.json")
    assert (result.returncode, result.stderr) == (0, "")

    here = BotGame(AttackStyle("normal"), seed=3).play(20).game
    game = {
        "seed": 3,
        "rows": here.lines,
        "score": here.score,
        "pieces": 20,
        "reason": "max-pieces",
    }
    assert json.loads((tmp_path / "games.json").read_text()) == {"games": [game]}
    line = f"game 1 of 1: seed 3, lines {here.lines}, score {here.score}, pieces 20, max-pieces"
    assert line in result.stdout
    assert [path for path in home.rglob("*") if path.is_file()] == [config_file()]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "timers"),
    [
        ("", {"gravity": 3600, "speedup": 1, "lock-delay": 3600}),
        ("--gravity=2 --chooser=easy", {"gravity": 2, "speedup": 1, "lock-delay": 3600}),
        ("--player-cmd=./bot", {"lock-delay": 0.05}),
        ("--chooser-cmd=./bot", {}),
    ],
)
def test_the_timers_suit_who_plays(canned, options, timers):
    match("--games=1", *options.split())
    assert canned.engine.settings == {"seed": 1, "boards": 1, **timers}


@pytest.mark.slow
def test_a_config_file_that_is_given_outranks_the_defaults(canned, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "hasty.toml").write_text("gravity = 0.001\nlock-delay = 0.001\n")
    match("--games=1", "--config=hasty.toml")
    assert canned.engine.config == str(tmp_path / "hasty.toml")
    assert canned.engine.settings == {"seed": 1, "boards": 1, "speedup": 1}


@pytest.mark.slow
def test_a_program_that_crashes_loses_and_the_match_goes_on(canned, tmp_path):
    crash = Forfeit(1, "player", "crashed", "\x1b[2Jouch", output=["Traceback", "KeyError"])
    canned.result_for = lambda config, seed: GameResult(seed, "crashed", NOTHING, forfeits=[crash])
    output = match("--games=2", "--jobs=2", "--out", tmp_path)
    assert "game 2 of 2: seed 8, lines 0, score 0, pieces 0, player-crashed\n  ?[2Jouch" in output
    assert output.count("\n    Traceback\n    KeyError\n") == 1
    assert "Traceback\nKeyError" in (tmp_path / "index.html").read_text()
    games = json.loads((tmp_path / "results.json").read_text())["games"]
    assert [(game["seed"], game["reason"]) for game in games] == [
        (7, "player-crashed"),
        (8, "player-crashed"),
    ]


@pytest.mark.slow
def test_a_program_that_cannot_be_started_ends_the_match(canned):
    forfeit = Forfeit(1, "player", "not-started", "why")
    canned.result_for = lambda _, seed: GameResult(seed, "not-started", NOTHING, forfeits=[forfeit])
    assert error_line(tetris_in_process("match", "--games=2")) == "tetris: why"


@pytest.mark.slow
def test_a_games_own_error_ends_the_match(canned):
    report = reports.error_report("the engine failed", ["its output"])
    canned.script = f"echo 'tetris: the engine failed'; echo '{report}'; exit 1"
    result = tetris_in_process("match", "--games=2")
    assert (result.returncode, result.stderr) == (1, "tetris: the engine failed\n  its output\n")


def test_the_table():
    results = [GameResult(1, "top-out", [BoardFigures(100 * n, n, 0)]) for n in (1, 2, 6)]
    assert summary_table(results).splitlines() == [
        "          mean   median  std dev      min      max",
        "lines      3.0      2.0      2.6        1        6",
        "score    300.0    200.0    264.6      100      600",
    ]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--player=easy --player-cmd=true", "both fill that seat"),
        ("--player=easy --tbp=true", "both fill that seat"),
        ("--json=no/such/folder/games.json", "cannot write"),
        ("--config=no-such.toml", "no-such.toml"),
        ("--games=0", "from 1 to"),
    ],
)
def test_a_mistake_gets_one_line(options, words):
    assert words in error_line(tetris_in_process("match", *options.split()))
