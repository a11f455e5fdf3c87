"""Play a tournament's games as jobs, and save the report after each."""

import shutil
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from tetris_suite.arena import game_jobs
from tetris_suite.arena.config import Entrant, GameConfig
from tetris_suite.arena.results import GameProgress
from tetris_suite.arena.tournament.report import TournamentReport
from tetris_suite.arena.tournament.schedule import Fixture, TournamentKind
from tetris_suite.arena.tournament.standings import TournamentGame
from tetris_suite.launcher.jobs import Job, JobOutcome, JobRunner
from tetris_suite.launcher.specs import SettingValues
from tetris_suite.launcher.team import Team


class Tournament:
    """A tournament has the games that are to be played, and the results so far.

    `engine_options` are layers, as in a GameConfig. `for_foreign_player` are laid over them when
    another team's program plays solo. A TBP bot gets `think` seconds for each piece.
    """

    def __init__(
        self,
        kind: TournamentKind,
        fixtures: Sequence[Fixture],
        *,
        max_pieces: int,
        think: float,
        engine_options: Sequence[SettingValues],
        for_foreign_player: Sequence[SettingValues],
        any_process: bool,
    ) -> None:
        self.failures = 0
        """This many games could not be played, through no fault of a team's."""
        self._kind = kind
        self._fixtures = fixtures
        self._max_pieces = max_pieces
        self._think = think
        self._engine_options = engine_options
        self._for_foreign_player = for_foreign_player
        self._any_process = any_process
        self._shown_forfeits: set[tuple[str, str]] = set()
        self._games: dict[Fixture, TournamentGame] = {}
        self._report: TournamentReport | None = None

    @property
    def report(self) -> TournamentReport:
        """Return the report on the games so far. It is made again only after a new result."""
        if self._report is None:
            names: dict[str, None] = {}
            games = []
            for fixture in self._fixtures:
                names.update(dict.fromkeys(fixture.names))
                if fixture in self._games:
                    games.append(self._games[fixture])
            self._report = TournamentReport(self._kind, list(names), games, len(self._fixtures))
        return self._report

    def play(
        self,
        runner: JobRunner,
        say: Callable[[str], object],
        on_progress: Callable[[Mapping[str, GameProgress]], object],
    ) -> None:
        """Play every game that an earlier run has not, and `say` a line about each.

        `on_progress` is given the running games, by their titles, many times a second.
        """
        out = runner.root.parent
        fixture_in = {
            runner.folder(*fixture.names, str(fixture.seed)): fixture for fixture in self._fixtures
        }

        def on_end(job: Job, outcome: JobOutcome) -> None:
            for line in self._record(fixture_in[job.folder], job, outcome, out):
                say(line)
            if outcome.result and not outcome.is_resumed:
                self.report.write(out)

        def on_tick(jobs: Sequence[Job]) -> None:
            running = {}
            for job in jobs:
                progress = game_jobs.progress_of(job)
                if progress:
                    running[fixture_in[job.folder].title] = progress
            on_progress(running)

        jobs = (self._job(folder, fixture) for folder, fixture in fixture_in.items())
        try:
            runner.run(jobs, on_end, on_tick)
        finally:
            self.report.write(out)
        if any(game.result.forfeits for game in self._games.values()):
            say("Once a bot has been fixed, the same command plays its games again.")

    def _job(self, folder: Path, fixture: Fixture) -> Job:
        players = [self._entrant(team) for team in fixture.teams]
        config = GameConfig(
            players, self._max_pieces, self._engine_options, any_process=self._any_process
        )
        if self._kind == TournamentKind.SOLO and players[0].is_foreign:
            config = config.with_engine_options(*self._for_foreign_player)
        return game_jobs.job_for(folder, config, fixture.seed, keeps_replay=True)

    def _entrant(self, team: Team) -> Entrant:
        think = self._think if team.tbp else None
        return Entrant(
            template=team.bot,
            folder=str(team.folder),
            skill=team.skill,
            style=team.style,
            tbp=team.tbp,
            think=think,
            name=team.name,
            dialect=team.dialect if team.bot else None,
        )

    def _record(self, fixture: Fixture, job: Job, outcome: JobOutcome, out: Path) -> list[str]:
        """Take in the outcome of a game's job, and return the lines that tell of it."""
        if outcome.error:
            self.failures += 1
            return [f"{fixture.title} could not be played: {outcome.error_line}"]

        result = game_jobs.result_of(outcome, fixture.seed)
        game = TournamentGame(fixture.names, result, replay=_keep_replay(job, out))
        self._games[fixture] = game
        self._report = None

        total = str(len(self._fixtures))
        count = str(len(self._games)).rjust(len(total))
        line = f"[{count}/{total}] {fixture.title}: {_describe(game)}"
        if outcome.is_resumed:
            line += " (from an earlier run)"
        return [line, *self._lines_on_forfeits(game)]

    def _lines_on_forfeits(self, game: TournamentGame) -> list[str]:
        """Say what each team did. What it wrote is shown only the first time that it fails so."""
        lines = []
        for forfeit in game.result.forfeits:
            name = game.teams[forfeit.board - 1]
            lines.append(f"  {name}: {forfeit.detail or forfeit.reason}")
            if (name, forfeit.detail) not in self._shown_forfeits:
                self._shown_forfeits.add((name, forfeit.detail))
                lines += [f"    {line}" for line in forfeit.output]
        return lines


def _keep_replay(job: Job, out: Path) -> str | None:
    """Copy a game's replay beside the report, and return its path from there.

    It cannot stay in the job's folder, which users may delete.
    """
    recorded = job.folder / game_jobs.REPLAY
    if not recorded.exists():
        return None
    kept = Path("replays", f"{job.folder.name}.replay")
    (out / kept).parent.mkdir(exist_ok=True)
    shutil.copyfile(recorded, out / kept)
    return str(kept)


def _describe(game: TournamentGame) -> str:
    result = game.result
    if len(game.teams) == 1:
        return f"score {game.scores[0]}, lines {result.boards[0].lines}, {result.reason}"
    if game.is_draw:
        return f"a draw, {result.reason}"
    if game.winner is None:
        return "nobody won"
    if result.forfeits:
        return f"{game.winner} won, as {game.losers[0]} {result.reason}"
    return f"{game.winner} won, {result.reason}"
