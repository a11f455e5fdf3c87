"""Ranks teams by their games, with 95% confidence intervals."""

from collections.abc import Sequence
from math import sqrt
from statistics import fmean, stdev
from typing import NamedTuple

_Z = 1.96
_STUDENTS_T = (12.71, 4.30, 3.18, 2.78, 2.57)
"""For 1 to 5 degrees of freedom. A formula is within 1% of the rest."""


class Game(NamedTuple):
    """Each list has a value for each board."""

    teams: list[str]
    seed: int
    winner: str | None
    reason: str
    detail: str
    scores: list[int]
    """In a solo game, 0 after a crash or a stall."""
    rows: list[int]
    pieces: list[int]
    replay: str | None


class Standing(NamedTuple):
    """`value` is the mean score, or the share of rounds won with a draw as half."""

    name: str
    games: int
    wins: int | None
    draws: int | None
    losses: int | None
    value: float
    low: float | None
    high: float | None
    rank: int = 0
    tied_with: Sequence[str] = ()
    """The teams from which these games cannot tell it apart."""


def solo_standings(names: Sequence[str], games: Sequence[Game]) -> list[Standing]:
    """Two teams are compared seed by seed, which takes the luck of the pieces out."""
    scores = {name: {g.seed: g.scores[0] for g in games if g.teams == [name]} for name in names}

    def standing(name: str) -> Standing:
        own = [*scores[name].values()]
        mean, error = fmean(own or [0]), _error_of_mean(own)
        ends = (None, None) if error is None else (max(0, mean - error), mean + error)
        return Standing(name, len(own), None, None, None, mean, *ends)

    def are_tied(one: Standing, other: Standing) -> bool:
        ours, theirs = scores[one.name], scores[other.name]
        leads = [ours[seed] - theirs[seed] for seed in ours if seed in theirs]
        return (error := _error_of_mean(leads)) is None or abs(fmean(leads)) <= error

    standings = [*map(standing, names)]
    return _ranked([(one, [o.name for o in standings if are_tied(one, o)]) for one in standings])


def round_robin_standings(names: Sequence[str], games: Sequence[Game]) -> list[Standing]:
    """Two teams are told apart if their intervals do not overlap."""

    def standing(name: str) -> Standing:
        own = [game for game in games if name in game.teams]
        winners = [game.winner for game in own]
        count, wins, draws = len(winners), winners.count(name), winners.count(None)
        share = (wins + draws / 2) / count if count else 0
        # Bots that use no chance play the same round from both boards, so a seed counts once.
        ends = _wilson(share, len({(game.seed, *sorted(game.teams)) for game in own}))
        return Standing(name, count, wins, draws, count - wins - draws, share, *ends)

    def are_tied(one: Standing, other: Standing) -> bool:
        return max(one.low or 0, other.low or 0) <= min(one.high or 0, other.high or 0)

    standings = [*map(standing, names)]
    return _ranked([(one, [o.name for o in standings if are_tied(one, o)]) for one in standings])


def _ranked(entries: list[tuple[Standing, list[str]]]) -> list[Standing]:
    values = [standing.value for standing, _ in entries]
    return [
        standing._replace(
            rank=1 + sum(value > standing.value for value in values),
            tied_with=[name for name in tied if name != standing.name],
        )
        for standing, tied in sorted(entries, key=lambda entry: -entry[0].value)
    ]


def _error_of_mean(values: Sequence[float]) -> float | None:
    if (free := len(values) - 1) < 1:
        return None
    t = _STUDENTS_T[free - 1] if free <= len(_STUDENTS_T) else _Z + 2.4 / free + 3 / free**2
    return t * stdev(values) / sqrt(len(values))


def _wilson(share: float, count: int) -> tuple[float, float]:
    """Wilson's interval, which stays within 0 and 1, and has a width when all games were won."""
    if not count:
        return 0, 1
    middle, pull = share + _Z**2 / (2 * count), 1 + _Z**2 / count
    error = _Z * sqrt(share * (1 - share) / count + (_Z / (2 * count)) ** 2)
    return max(0, (middle - error) / pull), min(1, (middle + error) / pull)
