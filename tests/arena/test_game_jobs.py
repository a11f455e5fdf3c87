"""Report folders of release 1.0.0 still resume. Never change stored_runs.json: only add to it."""

import json
import sys
from pathlib import Path

import pytest

from tests.support.processes import tetris_in_process
from tetris_suite.arena import game_jobs, runner
from tetris_suite.arena.config import Entrant, GameConfig
from tetris_suite.arena.results import BoardFigures, Forfeit, GameResult
from tetris_suite.launcher import jobs

STORED_RUNS = json.loads(Path(__file__).with_name("stored_runs.json").read_text())
BOARD = BoardFigures(score=1, lines=2, pieces=3)
STANDINGS = {
    "solo": [
        ("ours", 1, 40, None, []),
        ("Red Team", 2, 0, None, ["tbp"]),
        ("tbp", 2, 0, None, ["Red Team"]),
    ],
    "versus": [("ours", 1, 0, 0, ["Red Team"]), ("Red Team", 1, 0, 2, ["ours"])],
    "duel": [("ours", 1, 0, 0, ["Red Team"]), ("Red Team", 1, 0, 1, ["ours"])],
}


@pytest.mark.parametrize("run", STORED_RUNS.values(), ids=STORED_RUNS)
def test_a_stored_run_resumes_without_playing_again(run, tmp_path, monkeypatch, own_signals):
    # A job's key has these three in it.
    monkeypatch.setattr(sys, "executable", "/usr/bin/python3")
    monkeypatch.setattr(jobs, "version", lambda package: "1.0.0")
    monkeypatch.chdir("/")
    monkeypatch.setattr(jobs.JobRunner, "_start", lambda _, job: pytest.fail(job.identity[-1]))
    for name, text in run["jobs"].items():
        path = tmp_path / "jobs" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    roster = tmp_path / "roster.toml"
    roster.write_text(run["roster"] or "")
    words = [roster if word == roster.name else word for word in run["command"].split()]

    result = tetris_in_process(*words, "--out", tmp_path)

    assert result.returncode == 0
    assert "has changed" not in result.stdout
    found = json.loads((tmp_path / "results.json").read_text())
    expected = run["results"]
    assert found.keys() == expected.keys()
    for game, stored in zip(found["games"], expected["games"], strict=True):
        # Each stored round ended with a crash, before the rival had moved.
        without_win = {"winner": None} if "winner" in stored else {}
        assert game.items() >= (stored | without_win).items()
    standings = [
        (each["name"], each["rank"], each["value"], each["losses"], each["tied_with"])
        for each in found.get("standings", [])
    ]
    assert standings == STANDINGS.get(expected.get("game"), [])
    assert ("nobody has won them" in result.stdout) == (expected.get("game") in ("versus", "duel"))


@pytest.mark.parametrize(
    "result",
    [
        GameResult(7, "max-pieces", [BOARD], None, [], []),
        GameResult(7, "stalled", [BOARD], None, [Forfeit(1, "chooser", "stalled", "why", [])], [1]),
        GameResult(7, "draw", [BOARD, BOARD._replace(lines=9)], None, [], []),
        GameResult(
            7, "crashed", [BOARD, BOARD], 2, [Forfeit(1, "player", "crashed", "why", ["ouch"])], []
        ),
    ],
    ids=lambda result: result.reason,
)
def test_a_game_and_its_result_pass_through_a_job(result, tmp_path, monkeypatch):
    config = GameConfig([Entrant(tbp="bot", think=0.5)], 9, [{"kicks": False}], Entrant("cmd"))
    job = game_jobs.job_for(tmp_path, config, seed=7)

    def play_game(given_config, seed, on_progress):
        assert (given_config, seed) == (config, 7)
        assert game_jobs.progress_of(job) is None
        on_progress(game_jobs.GameProgress(port=1, pieces=2, lines=3))
        return result

    monkeypatch.setattr(runner, "play_game", play_game)
    monkeypatch.chdir(tmp_path)
    game_jobs.play_job(job.command[-1])
    assert game_jobs.progress_of(job).lines == 3
    assert game_jobs.result_of(jobs.JobOutcome(jobs.read_json(tmp_path / jobs.RESULT)), 7) == result
