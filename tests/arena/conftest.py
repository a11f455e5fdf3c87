import json
import shlex

import pytest

from tetris_suite.arena import game_jobs
from tetris_suite.arena.results import BoardFigures, GameResult
from tetris_suite.cli.commands import match, tournament
from tetris_suite.launcher import reports


class CannedGames:
    """Each game's job writes a result at once, and starts no engine and no program."""

    def __init__(self):
        self.configs = []
        self.result_for = self._first_board_wins
        self.script = None
        """If this is set, it runs in place of each game."""
        self._real_job_for = game_jobs.job_for

    @property
    def engine(self):
        """The spec of the latest game's engine."""
        return self.configs[-1].engine_spec(seed=1)

    def job_for(self, folder, config, seed, **keywords):
        self.configs.append(config)
        stored = json.dumps(game_jobs._stored_result(self.result_for(config, seed)))
        script = self.script or f"printf %s {shlex.quote(stored)} > result.json"
        job = self._real_job_for(folder, config, seed, **keywords)
        return job._replace(command=["sh", "-c", script, reports.OPTION])

    def _first_board_wins(self, config, seed):
        boards = [BoardFigures(score=100 * seed, lines=seed, pieces=5)] * len(config.players)
        return GameResult(seed, "top-out", boards, winner=1 if config.is_round else None)


@pytest.fixture
def own_signals(monkeypatch):
    """Commands that run in this process leave its signal handlers alone."""
    monkeypatch.setattr(match, "exit_on_signals", bool)
    monkeypatch.setattr(tournament, "exit_on_signals", bool)


@pytest.fixture
def canned(monkeypatch, own_signals):
    games = CannedGames()
    monkeypatch.setattr(game_jobs, "job_for", games.job_for)
    return games
