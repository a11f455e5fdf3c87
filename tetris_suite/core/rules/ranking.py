"""Which games have a rank in a list of scores, and how equal results share one."""

from collections.abc import Iterable

from tetris_suite.core.protocol.enums import Ending
from tetris_suite.core.rules.modes import Mode

FEWEST_PIECES = 10
"""A game that is quit with fewer pieces is not ranked. Stores have this number in their indexes."""


def has_rank(mode: Mode, *, reason: str, pieces: int) -> bool:
    """Tell whether a game is ranked. A race that was not finished is not, nor one quit early."""
    if mode.is_won_by_time:
        return reason == Ending.FINISHED
    return reason != Ending.QUIT or pieces >= FEWEST_PIECES


def shared_ranks(results: Iterable[object]) -> list[int]:
    """Rank results that come best first. Equal ones share a rank, as in 1, 1, 3."""
    ranks: list[int] = []
    previous = None
    for position, result in enumerate(results, start=1):
        if ranks and result == previous:
            ranks.append(ranks[-1])
        else:
            ranks.append(position)
        previous = result
    return ranks
