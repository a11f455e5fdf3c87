"""What came of each game, and of them all."""

import json
import statistics
from collections.abc import Sequence
from typing import NamedTuple


class GameResult(NamedTuple):
    seed: int
    rows: int
    score: int
    pieces: int
    reason: str
    detail: str = ""
    """For a game that a program lost by default: what it did, in words."""


def summary_table(results: Sequence[GameResult]) -> str:
    lines = {
        "": ["mean", "median", "std dev", "min", "max"],
        "rows": _summary([result.rows for result in results]),
        "score": _summary([result.score for result in results]),
    }
    width = 2 + max(len(text) for texts in lines.values() for text in texts)
    return "\n".join(
        name.ljust(5) + "".join(text.rjust(width) for text in texts)
        for name, texts in lines.items()
    )


def as_json(results: Sequence[GameResult]) -> str:
    keys = ("seed", "rows", "score", "pieces", "reason")
    games = [{key: getattr(result, key) for key in keys} for result in results]
    return json.dumps({"games": games}, indent=2) + "\n"


def _summary(values: Sequence[int]) -> list[str]:
    deviation = statistics.stdev(values) if len(values) > 1 else 0
    averages = statistics.fmean(values), statistics.median(values), deviation
    return [*(f"{average:.1f}" for average in averages), str(min(values)), str(max(values))]
