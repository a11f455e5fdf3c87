"""Plays a tournament's games as jobs, and saves the report after each."""

import shutil
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from pathlib import Path

from tetris_suite.arena import game_jobs
from tetris_suite.arena.entrant import Entrant
from tetris_suite.arena.game_runner import GameConfig
from tetris_suite.arena.results import GameResult, RoundResult
from tetris_suite.arena.tournament.report import Report
from tetris_suite.arena.tournament.schedule import SOLO, Fixture
from tetris_suite.arena.tournament.standings import Game
from tetris_suite.launcher.jobs import Job, JobRunner, Outcome
from tetris_suite.launcher.team import Team


class Tournament:
    """`config` lacks only the players. `think` is for TBP bots.

    `for_programs` are more options for the engine of a solo game that is not `tetris bot`'s.
    """

    def __init__(
        self,
        kind: str,
        fixtures: Sequence[Fixture],
        config: GameConfig,
        think: float,
        for_programs: Sequence[str],
    ) -> None:
        self._kind, self._fixtures, self._config, self._think = kind, fixtures, config, think
        self._for_programs = for_programs
        self._games: dict[Fixture, Game] = {}
        self.failures = 0
        """Games that could not be played, through no fault of a team's."""

    @cached_property
    def report(self) -> Report:
        names = [*dict.fromkeys(name for each in self._fixtures for name in each.names)]
        games = [self._games[each] for each in self._fixtures if each in self._games]
        return Report(self._kind, names, games, len(self._fixtures))

    def play(
        self,
        runner: JobRunner,
        say: Callable[[str], object],
        on_progress: Callable[[Mapping[str, game_jobs.Progress]], object],
    ) -> None:
        """`on_progress` is given the running games, by their titles."""
        out, total = runner.root.parent, len(self._fixtures)
        by_folder = {runner.folder(*each.names, str(each.seed)): each for each in self._fixtures}

        def on_end(job: Job, outcome: Outcome) -> None:
            fixture = by_folder[job.folder]
            if outcome.error:
                self.failures += 1
                say(f"{fixture.title} could not be played: {outcome.error.splitlines()[-1]}")
                return
            game = self._games[fixture] = self._game(fixture, outcome, _kept_replay(job, out))
            vars(self).pop("report", None)
            count = f"[{len(self._games):{len(str(total))}}/{total}]"
            earlier = " (from an earlier run)" * outcome.is_resumed
            say(f"{count} {fixture.title}: {_described(game)}{earlier}")
            if not outcome.is_resumed:
                self.report.write(out)

        def on_tick(jobs: Sequence[Job]) -> None:
            found = {by_folder[job.folder].title: game_jobs.progress_of(job) for job in jobs}
            on_progress({title: progress for title, progress in found.items() if progress})

        try:
            runner.run(map(self._job, by_folder, by_folder.values()), on_end, on_tick)
        finally:
            self.report.write(out)
        if any(game.detail for game in self._games.values()):
            say("To play a fixed bot's games again, touch a file that its command names.")

    def _job(self, folder: Path, fixture: Fixture) -> Job:
        player, *rival = map(self._entrant, fixture.teams)
        config = self._config._replace(player=player, rival=rival[0] if rival else None)
        if self._kind == SOLO and player.template:
            config = config._replace(engine_options=[*config.engine_options, *self._for_programs])
        return game_jobs.job(folder, config, fixture.seed, keeps_replay=True)

    def _entrant(self, team: Team) -> Entrant:
        options = [f"--name={team.name[:32]}", *[f"--style={team.style}"] * bool(team.style)]
        options += [f"--think={self._think}"] * bool(team.tbp)
        return Entrant(team.skill, team.bot, team.tbp, options, str(team.folder))

    def _game(self, fixture: Fixture, outcome: Outcome, replay: str | None) -> Game:
        names, seed = fixture.names, fixture.seed
        if self._kind == SOLO:
            solo = GameResult(**outcome.result)
            reason, score = solo.reason.removeprefix("player-"), solo.score * (not solo.detail)
            return Game(
                names, seed, None, reason, solo.detail, [score], [solo.rows], [solo.pieces], replay
            )
        result = RoundResult(**outcome.result)
        return Game(names, seed, [None, *names][result.winner], *result[1:], replay)


def _kept_replay(job: Job, out: Path) -> str | None:
    """A job's folder is emptied when it is run again, and may be deleted."""
    if not (made := job.folder / game_jobs.REPLAY).exists():
        return None
    kept = Path("replays", f"{job.folder.name}.replay")
    (out / kept).parent.mkdir(exist_ok=True)
    shutil.copyfile(made, out / kept)
    return str(kept)


def _described(game: Game) -> str:
    if len(game.teams) == 1:
        text = f"score {game.scores[0]}, lines {game.rows[0]}, {game.reason}"
    else:
        text = f"{'a draw' if game.winner is None else f'{game.winner} won'}, {game.reason}"
    return f"{text}: {game.detail}" if game.detail else text
