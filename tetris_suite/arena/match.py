"""A match is a series of games on one board, between the same programs, on one seed after another.

It measures a player, alone or against a chooser, by the lines and the score of its games.
"""

import json
import statistics
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from tetris_suite.arena import game_jobs
from tetris_suite.arena.config import GameConfig
from tetris_suite.arena.results import GameProgress, GameResult, Ruling
from tetris_suite.base.errors import LaunchError, TetrisError
from tetris_suite.base.reports import tag, write_reports
from tetris_suite.base.tables import table
from tetris_suite.launcher.jobs import Job, JobOutcome, JobRunner

_COLUMNS = ("seed", "rows", "score", "pieces", "reason", "detail")
_SUMMARY_HEADINGS = ("mean", "median", "std dev", "min", "max")
_SUMMARY_WIDTH = 7


def play_match(
    runner: JobRunner,
    config: GameConfig,
    seeds: Iterable[int],
    on_result: Callable[[GameResult], object],
    on_progress: Callable[[GameProgress], object],
) -> None:
    """Play a game on each seed. `on_progress` follows the oldest game that is still running.

    A program that crashes or stalls loses one game, and the match goes on. If a program cannot be
    started at all, or the engine fails, this raises TetrisError, as every game would go that way.
    """
    seed_in: dict[Path, int] = {}

    def job_for(seed: int) -> Job:
        folder = runner.folder(str(seed))
        seed_in[folder] = seed
        return game_jobs.job_for(folder, config, seed)

    def on_end(job: Job, outcome: JobOutcome) -> None:
        if outcome.reported:
            raise outcome.reported
        if outcome.error:
            first_line, *output = outcome.error.splitlines()
            raise LaunchError(first_line, [line.strip() for line in output])
        result = game_jobs.result_of(outcome, seed_in.pop(job.folder))
        if result.reason == Ruling.NOT_STARTED:
            raise TetrisError(result.detail)
        on_result(result)

    def on_tick(running: Sequence[Job]) -> None:
        progress = game_jobs.progress_of(running[0])
        if progress:
            on_progress(progress)

    runner.run(map(job_for, seeds), on_end, on_tick)


def summary_table(results: Sequence[GameResult]) -> str:
    """Return a table of statistics on the games' lines and scores."""
    headings = [heading.rjust(_SUMMARY_WIDTH) for heading in _SUMMARY_HEADINGS]
    lines = _statistics([result.boards[0].lines for result in results])
    scores = _statistics([result.boards[0].score for result in results])
    return table(["", *headings], [["lines", *lines], ["score", *scores]])


def as_json(results: Sequence[GameResult]) -> str:
    """Return the text of the file that --json names."""
    return json.dumps(_json_content(results), indent=2) + "\n"


def write_report(results: Sequence[GameResult], out: Path) -> None:
    """Write the match's page, CSV and JSON in the folder `out`."""
    rows = [_row(result) for result in results]
    page = [
        tag("pre", summary_table(results)),
        tag("h2", "Games"),
        tag("pre", table(_COLUMNS, rows)),
    ]
    for result in results:
        for forfeit in result.forfeits:
            if forfeit.output:
                page += [tag("h2", f"Seed {result.seed}"), tag("pre", "\n".join(forfeit.output))]
    write_reports(out, "Match", body=page, rows=[_COLUMNS, *rows], content=_json_content(results))


def _row(result: GameResult) -> list[object]:
    [board] = result.boards
    return [result.seed, board.lines, board.score, board.pieces, result.full_reason, result.detail]


def _json_content(results: Sequence[GameResult]) -> dict[str, object]:
    games = []
    for result in results:
        game = dict(zip(_COLUMNS, _row(result), strict=True))
        del game["detail"]
        games.append(game)
    return {"games": games}


def _statistics(values: Sequence[int]) -> list[float]:
    mean = statistics.fmean(values)
    median = float(statistics.median(values))
    deviation = statistics.stdev(values) if len(values) > 1 else 0.0
    return [round(mean, 1), round(median, 1), round(deviation, 1), min(values), max(values)]
