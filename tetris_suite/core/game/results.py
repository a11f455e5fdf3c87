"""Counts a game's clears, T-spins and splits."""

from tetris_suite.core.protocol.messages import Result
from tetris_suite.core.rules.scoring import Award

_LINES_A_SPLIT = 10
_MAX_SPLITS = 100
"""A bot's game may never end, and its RESULT has to fit in a line."""


def with_clear(result: Result, cleared: int, award: Award, total_lines: int, now: int) -> Result:
    clears = tuple(count + (size == cleared) for size, count in enumerate(result.clears, 1))
    is_split = len(result.splits) < min(total_lines // _LINES_A_SPLIT, _MAX_SPLITS)
    splits = result.splits + (now // 1000,) * is_split
    return Result(clears, result.spins + bool(award.spin), splits)
