"""Which games a tournament has."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from tetris_suite.launcher.team import Team

SOLO, VERSUS, DUEL = KINDS = ("solo", "versus", "duel")


class Fixture(NamedTuple):
    teams: tuple[Team, ...]
    """By board."""
    seed: int

    @property
    def names(self) -> list[str]:
        return [team.name for team in self.teams]

    @property
    def title(self) -> str:
        return f"{' v '.join(self.names)}, seed {self.seed}"


def fixtures(teams: Sequence[Team], kind: str, games: int, first_seed: int) -> Iterator[Fixture]:
    """Everyone's first games come first, so that a run that is cut short is still fair."""
    for number in range(games):
        if kind == SOLO:
            yield from (Fixture((team,), first_seed + number) for team in teams)
        else:
            for pair in combinations(teams, 2):
                yield Fixture(pair[::-1] if number % 2 else pair, first_seed + number // 2)
