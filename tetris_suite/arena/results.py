"""The result of each game, and a summary of them all."""

import json
import statistics
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from tetris_suite.base.reports.markup import tag
from tetris_suite.base.reports.report_files import write_reports
from tetris_suite.base.tables import table


class GameResult(NamedTuple):
    seed: int
    rows: int
    score: int
    pieces: int
    reason: str
    detail: str = ""
    """For a game that a program lost by crashing or stalling: what it did, in words."""


class RoundResult(NamedTuple):
    """`winner` is a board, or 0 for a draw. Each list has a value for each board."""

    winner: int
    reason: str
    detail: str
    scores: list[int]
    rows: list[int]
    pieces: list[int]


def write_report(results: Sequence[GameResult], out: Path) -> None:
    games = table(GameResult._fields, results)
    page = [tag("pre", summary_table(results)), tag("h2", "Games"), tag("pre", games)]
    write_reports(out, "Match", page, [GameResult._fields, *results], json.loads(as_json(results)))


def summary_table(results: Sequence[GameResult]) -> str:
    headings = [heading.rjust(7) for heading in ("mean", "median", "std dev", "min", "max")]
    lines, scores = [result.rows for result in results], [result.score for result in results]
    return table(["", *headings], [["lines", *_summary(lines)], ["score", *_summary(scores)]])


def as_json(results: Sequence[GameResult]) -> str:
    keys = ("seed", "rows", "score", "pieces", "reason")
    games = [{key: getattr(result, key) for key in keys} for result in results]
    return json.dumps({"games": games}, indent=2) + "\n"


def _summary(values: Sequence[int]) -> list[float]:
    deviation = statistics.stdev(values) if len(values) > 1 else 0
    averages = statistics.fmean(values), statistics.median(values), deviation
    return [*(round(float(average), 1) for average in averages), min(values), max(values)]
