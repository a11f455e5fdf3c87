"""Rank teams by their games, and say how sure that ranking is.

A few games of Tetris are mostly luck, so each team's figure comes with a 95% confidence interval,
and with the teams from which these games cannot tell it apart.

A solo tournament ranks by mean score, with Student's interval. Every team plays the same seeds, so
two teams are compared seed by seed, which takes out the luck of the pieces. They are tied if the
interval of their mean difference includes zero.

A round robin ranks by the share of rounds won, with Wilson's interval. Two teams are tied if their
intervals overlap, unless the better one has clearly won their own rounds too.

Before either figure comes a team's *showing*. A bot that never moves, or never finishes, is broken,
and it takes no statistics to tell it from one that works.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from enum import StrEnum
from math import sqrt
from statistics import fmean, stdev
from typing import NamedTuple

from tetris_suite.arena.results import GameResult

_Z = 1.96
"""95% of a normal distribution lies within this many standard deviations of its mean."""
_STUDENTS_T = {1: 12.71, 2: 4.30, 3: 3.18, 4: 2.78, 5: 2.57}
"""Student's t replaces _Z for a small sample, and depends on its degrees of freedom."""
_EVEN_SHARE = 0.5


class Showing(StrEnum):
    """A showing is how far a team's bot has got in its games. The best comes first."""

    PLAYED = "played"
    NEVER_FINISHED = "never-finished"
    """The bot has moved, but has forfeited every game."""
    NEVER_PLAYED = "never-played"


class TournamentGame(NamedTuple):
    """A tournament's game is a result, with the names of the teams that played its boards."""

    teams: list[str]
    result: GameResult
    replay: str | None = None
    """The replay has this path in the report's folder."""

    @property
    def winner(self) -> str | None:
        """Return the team that won, if one did."""
        if self.result.winner is None:
            return None
        return self.teams[self.result.winner - 1]

    @property
    def losers(self) -> list[str]:
        """Return the teams that lost or forfeited."""
        result = self.result
        if result.winner is None:
            return [self.teams[forfeit.board - 1] for forfeit in result.forfeits]
        return [name for name in self.teams if name != self.winner]

    @property
    def is_draw(self) -> bool:
        return len(self.teams) > 1 and self.winner is None and not self.losers

    def counts_for(self, name: str) -> bool:
        """Say whether this team has an outcome. In release 1.0, a forfeiter's rival got none."""
        if name not in self.teams:
            return False
        return len(self.teams) == 1 or self.is_draw or name == self.winner or name in self.losers

    @property
    def scores(self) -> list[int]:
        """Return each board's score. A solo game that was forfeited scores nothing."""
        if len(self.teams) == 1 and self.result.forfeits:
            return [0]
        return [board.score for board in self.result.boards]


class TeamStanding(NamedTuple):
    """A standing is one team's row of the table. The fields are the keys of the report's JSON."""

    name: str
    games: int
    wins: int | None = None
    draws: int | None = None
    losses: int | None = None
    value: float = 0
    """This is the mean score, or the share of rounds won, with a draw as half a win."""
    low: float | None = None
    high: float | None = None
    """The value's confidence interval runs from `low` to `high`. One solo game gives none."""
    rank: int = 0
    tied_with: Sequence[str] = ()
    showing: Showing = Showing.PLAYED


def solo_standings(names: Sequence[str], games: Sequence[TournamentGame]) -> list[TeamStanding]:
    """Return these teams' standings by mean score, best first."""
    scores = {name: scores_by_seed(name, games) for name in names}

    def are_tied(one: TeamStanding, other: TeamStanding) -> bool:
        differences = leads(scores[one.name], scores[other.name])
        margin = _margin_of_mean(differences)
        return margin is None or abs(fmean(differences)) <= margin

    standings = [_solo_standing(name, list(scores[name].values())) for name in names]
    return _ranked(standings, games, are_tied)


def round_robin_standings(
    names: Sequence[str], games: Sequence[TournamentGame]
) -> list[TeamStanding]:
    """Return these teams' standings by their share of wins, best first."""
    rounds_of: dict[frozenset[str], list[TournamentGame]] = defaultdict(list)
    for game in games:
        rounds_of[frozenset(game.teams)].append(game)

    def are_tied(one: TeamStanding, other: TeamStanding) -> bool:
        better = max(one, other, key=lambda standing: standing.value)
        own_rounds = rounds_of[frozenset((one.name, other.name))]
        is_clear_winner = (round_robin_standing(better.name, own_rounds).low or 0) > _EVEN_SHARE
        if is_clear_winner and one.value != other.value:
            return False
        return _intervals_overlap(one, other)

    return _ranked([round_robin_standing(name, games) for name in names], games, are_tied)


def scores_by_seed(name: str, games: Sequence[TournamentGame]) -> dict[int, int]:
    """Return one team's score in each of its solo games."""
    return {game.result.seed: game.scores[0] for game in games if game.teams == [name]}


def leads(ours: dict[int, int], theirs: dict[int, int]) -> list[int]:
    """Return one team's lead in score over another, on each seed that both have played."""
    return [ours[seed] - theirs[seed] for seed in ours if seed in theirs]


def _solo_standing(name: str, scores: Sequence[int]) -> TeamStanding:
    mean = fmean(scores) if scores else 0.0
    standing = TeamStanding(name, games=len(scores), value=mean)
    margin = _margin_of_mean(scores)
    if margin is None:
        return standing
    return standing._replace(low=max(0, mean - margin), high=mean + margin)


def round_robin_standing(name: str, games: Sequence[TournamentGame]) -> TeamStanding:
    """Return one team's counts and share in these rounds, without a rank."""
    own = [game for game in games if game.counts_for(name)]
    wins = len([game for game in own if game.winner == name])
    draws = len([game for game in own if game.is_draw])
    share = (wins + draws / 2) / len(own) if own else 0
    # Most bots play the same round from either board, so a pair's two on one seed are one trial.
    trials = {(game.result.seed, frozenset(game.teams)) for game in own}
    low, high = _wilson_interval(share, len(trials))
    return TeamStanding(
        name,
        games=len(own),
        wins=wins,
        draws=draws,
        losses=len(own) - wins - draws,
        value=share,
        low=low,
        high=high,
    )


def _intervals_overlap(one: TeamStanding, other: TeamStanding) -> bool:
    higher_start = max(one.low or 0, other.low or 0)
    lower_end = min(one.high or 0, other.high or 0)
    return higher_start <= lower_end


def _showing(name: str, games: Sequence[TournamentGame]) -> Showing:
    own = [(game.teams.index(name) + 1, game.result) for game in games if name in game.teams]
    if all(board in result.idle_boards for board, result in own):
        return Showing.NEVER_PLAYED
    if all(board in result.idle_boards or result.has_forfeited(board) for board, result in own):
        return Showing.NEVER_FINISHED
    return Showing.PLAYED


def _ranked(
    standings: Sequence[TeamStanding],
    games: Sequence[TournamentGame],
    are_tied: Callable[[TeamStanding, TeamStanding], bool],
) -> list[TeamStanding]:
    """Sort the standings, and fill in their ranks and ties. Equals share a rank, in name order."""

    def order(standing: TeamStanding) -> tuple[int, float]:
        # Gravity alone can score, but that is no merit.
        value = 0 if standing.showing is Showing.NEVER_PLAYED else standing.value
        return list(Showing).index(standing.showing), -value

    standings = [each._replace(showing=_showing(each.name, games)) for each in standings]
    standings.sort(key=lambda each: (order(each), each.name.casefold()))
    ranked = []
    for standing in standings:
        better = [other for other in standings if order(other) < order(standing)]
        tied_with = [
            other.name
            for other in standings
            if other.name != standing.name
            and other.showing is standing.showing
            and (order(other) == order(standing) or are_tied(standing, other))
        ]
        ranked.append(standing._replace(rank=len(better) + 1, tied_with=tied_with))
    return ranked


def _margin_of_mean(values: Sequence[float]) -> float | None:
    """Return half the width of the mean's confidence interval, or None for under two values."""
    degrees = len(values) - 1
    if degrees < 1:
        return None
    # Beyond the table, this formula is within 1% of Student's t.
    t = _STUDENTS_T.get(degrees, _Z + 2.4 / degrees + 3 / degrees**2)
    return t * stdev(values) / sqrt(len(values))


def _wilson_interval(share: float, trials: int) -> tuple[float, float]:
    """Return a share's interval, which stays within 0 and 1, and has a width even at 100%."""
    if trials == 0:
        return 0, 1
    middle = share + _Z**2 / (2 * trials)
    margin = _Z * sqrt(share * (1 - share) / trials + (_Z / (2 * trials)) ** 2)
    scale = 1 + _Z**2 / trials
    return max(0, (middle - margin) / scale), min(1, (middle + margin) / scale)
