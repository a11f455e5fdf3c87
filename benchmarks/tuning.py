"""Tune the bots' weights by self-play: `python -m benchmarks.tuning modern`.

This is the cross-entropy method, starting from the weights that the bot has now. Each generation
draws candidates around the mean, and the best few of them give the next mean.

All the candidates of a generation play the same seeds: some alone, and the others under the attacks
that the mean made in games of its own. A candidate's fitness is its attack per piece, where pieces
that it did not live to place count too. The course `dig` counts the pieces that it takes to dig,
under both rule sets. The seeds start at a million, so that none is among the small ones that the
benchmarks use.
"""

import os
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from math import log
from random import Random
from statistics import fmean, pstdev
from typing import NamedTuple

import click

from benchmarks.bot_games import BotGame
from tetris_suite.bots.attack_rating import (
    CLASSIC_WEIGHTS,
    DIG_WEIGHTS,
    MODERN_WEIGHTS,
    AttackWeights,
)
from tetris_suite.bots.skills import Skill
from tetris_suite.bots.styles import AttackStyle, DigStyle
from tetris_suite.core.protocol.enums import Rules

_DIG = "dig"
_FIRST_SEED = 1_000_000
_CANDIDATES = 20
_CANDIDATES_KEPT = 6
_POSITIONS = 500
_COST_OF_A_LOSS = 0.1
_SPREAD_KEPT = 0.8
"""Each generation keeps this much of the old spread, as so few candidates would narrow it fast."""


class Course(NamedTuple):
    """A course is the weights to start from, and the games to judge them by."""

    name: str
    """This is a rule set, or `dig`."""
    weights: AttackWeights
    games_alone: int
    games_under_attack: int
    pieces: int
    for_four_lines: float
    """One four-line clear in every hundred pieces adds this to the fitness."""


_COURSES = {
    Rules.MODERN.value: Course(
        Rules.MODERN,
        MODERN_WEIGHTS,
        games_alone=1,
        games_under_attack=2,
        pieces=170,
        for_four_lines=0,
    ),
    Rules.CLASSIC.value: Course(
        Rules.CLASSIC,
        CLASSIC_WEIGHTS,
        games_alone=3,
        games_under_attack=1,
        pieces=450,
        for_four_lines=0.03,
    ),
    _DIG: Course(
        _DIG, DIG_WEIGHTS, games_alone=10, games_under_attack=0, pieces=120, for_four_lines=0
    ),
}

Trials = dict[int, list[int]]
"""For each seed to be played, this has the garbage rows that come before each piece."""


@click.command(help=__doc__)
@click.argument("name", type=click.Choice(list(_COURSES)))
@click.option("--generations", default=16, show_default=True)
@click.option("--seed", default=1, show_default=True)
@click.option("--jobs", default=os.cpu_count())
def main(name: str, generations: int, seed: int, jobs: int) -> None:
    """Print the mean weights after each generation, in the form that `attack_rating` has them."""
    course = _COURSES[name]
    random = Random(seed)
    mean = course.weights
    spread = [_first_spread(weight) for weight in mean]
    fitness = _fitness_at_digging if name == _DIG else _fitness
    with ProcessPoolExecutor(jobs) as pool:
        for generation in range(1, generations + 1):
            trials = _trials(course, mean, random)
            candidates = [_drawn(mean, spread, random) for _ in range(_CANDIDATES)]
            fitnesses = list(pool.map(partial(fitness, course, trials), candidates))
            ranked = sorted(zip(fitnesses, candidates, strict=True))
            best = [candidate for _, candidate in ranked[-_CANDIDATES_KEPT:]]

            values_by_weight = list(zip(*best, strict=True))
            mean = AttackWeights._make(round(fmean(values), 1) for values in values_by_weight)
            spread = [
                _SPREAD_KEPT * old + (1 - _SPREAD_KEPT) * pstdev(values)
                for old, values in zip(spread, values_by_weight, strict=True)
            ]
            click.echo(f"{generation}: mean fitness {fmean(fitnesses):.3f}")
            click.echo(f"{name.upper()}_WEIGHTS = {mean}")


def _first_spread(weight: float) -> float:
    """Return how widely to try a weight at first. A feature that is not used stays at 0."""
    if weight == 0:
        return 0
    return 0.35 * abs(weight) + 2


def _drawn(mean: AttackWeights, spread: list[float], random: Random) -> AttackWeights:
    return AttackWeights._make(map(random.gauss, mean, spread))


def _trials(course: Course, rival: AttackWeights, random: Random) -> Trials:
    alone = [_new_seed(random) for _ in range(course.games_alone)]
    under_attack = [_new_seed(random) for _ in range(course.games_under_attack)]
    trials = {seed: _attacks(course, rival, seed + 1) for seed in under_attack}
    for seed in alone:
        trials[seed] = [0] * course.pieces
    return trials


def _new_seed(random: Random) -> int:
    return _FIRST_SEED + random.randrange(10**9)


def _new_game(course: Course, weights: AttackWeights, seed: int) -> BotGame:
    return BotGame(AttackStyle(Skill.HARD, weights, _POSITIONS), seed, course.name)


def _attacks(course: Course, weights: AttackWeights, seed: int) -> list[int]:
    """Return the rows that each piece sends when these weights play alone."""
    bot = _new_game(course, weights, seed)
    attacks = [0] * course.pieces
    for number in range(course.pieces):
        if bot.game.ending:
            break
        attacks[number] = bot.place()
    return attacks


def _fitness(course: Course, trials: Trials, weights: AttackWeights) -> float:
    fitnesses = []
    for seed, attacks in trials.items():
        bot = _new_game(course, weights, seed)
        for rows in attacks:
            if not bot.game.ending:
                bot.place(garbage=rows)
        *_, fours = bot.game.result.clears
        earned = bot.game.garbage.attack + 100 * course.for_four_lines * fours
        fitness = earned / len(attacks)
        if bot.game.ending:
            fitness -= _COST_OF_A_LOSS
        fitnesses.append(fitness)
    return fmean(fitnesses)


def _fitness_at_digging(course: Course, trials: Trials, weights: AttackWeights) -> float:
    """Classic rules take twice the pieces. With logarithms, both rule sets count alike."""
    costs = []
    for seed in trials:
        for rules in Rules:
            bot = BotGame(DigStyle(Skill.EASY, weights), seed, rules, mode=_DIG)
            game = bot.play(course.pieces).game
            costs.append(log(course.pieces if game.left_to_dig else game.pieces))
    return -fmean(costs)


if __name__ == "__main__":
    main()
