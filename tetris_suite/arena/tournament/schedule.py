"""Which games a tournament has, and in what order."""

from collections.abc import Sequence
from enum import StrEnum
from itertools import combinations
from typing import NamedTuple

from tetris_suite.launcher.team import Team


class TournamentKind(StrEnum):
    """A kind of tournament is what its teams play."""

    SOLO = "solo"
    """Every team plays the same seeds alone, and is ranked by its mean score."""
    VERSUS = "versus"
    """Every pair plays rounds with garbage, and teams are ranked by their share of wins."""
    DUEL = "duel"
    """This is a round robin too, but each team also picks its rival's pieces."""


class Fixture(NamedTuple):
    """A fixture is one game that is to be played."""

    teams: tuple[Team, ...]
    """Each board has one team."""
    seed: int

    @property
    def names(self) -> list[str]:
        return [team.name for team in self.teams]

    @property
    def title(self) -> str:
        """Return a name for the game, such as "red v blue, seed 3"."""
        return f"{' v '.join(self.names)}, seed {self.seed}"


def fixtures(
    teams: Sequence[Team], kind: TournamentKind, games: int, first_seed: int
) -> list[Fixture]:
    """Return this many games for each team, or in a round robin for each pair.

    Everyone's first game comes first, so that a run that is cut short is still fair. A pair plays
    each seed twice, and changes boards for the second time.
    """
    schedule = []
    for number in range(games):
        if kind == TournamentKind.SOLO:
            schedule += [Fixture((team,), first_seed + number) for team in teams]
            continue
        seed = first_seed + number // 2
        for first, second in combinations(teams, 2):
            if number % 2 == 0:
                schedule.append(Fixture((first, second), seed))
            else:
                schedule.append(Fixture((second, first), seed))
    return schedule
