"""Tunes the attacking bot's weights by self-play: `python -m benchmarks.tuning modern`.

It is the cross-entropy method, from the weights that the bot has now. In each generation every
candidate plays the same seeds: some alone, and the others under the attacks that the present mean
made in games of its own. Its fitness is its attack per piece, and pieces that it did not live to
place count too. The seeds start at a million, and the benchmarks use small ones.
"""

import os
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from random import Random
from statistics import fmean, pstdev

import click

from benchmarks.bot_games import BotGame
from tetris_suite.bots import attack_weights
from tetris_suite.bots.attack_rating import Weights
from tetris_suite.bots.styles import Attack

_FIRST_SEED = 1_000_000
_CANDIDATES, _KEPT = 20, 6
_GAMES = {"modern": (1, 2), "classic": (3, 1)}
"""Alone, and under attack."""
_EFFORT = 500
_PIECES = {"modern": 170, "classic": 450}
_COST_OF_A_LOSS = 0.1
_FOR_FOUR_LINES = {"modern": 0, "classic": 0.03}
"""Added for four lines at once in every hundred pieces."""


def _game(weights, rules, seed):
    return BotGame(Attack("hard", weights, _EFFORT), seed, rules)


def _attacks(weights, rules, seed):
    game = _game(weights, rules, seed)
    return [0 if game.game.ending else game.place() for _ in range(_PIECES[rules])]


def _fitness(rules, rivals, weights):
    results = []
    for seed, attacks in rivals.items():
        game = _game(weights, rules, seed)
        for rows in attacks:
            if not game.game.ending:
                game.place(rows)
        lost = _COST_OF_A_LOSS * bool(game.game.ending)
        fours = 100 * _FOR_FOUR_LINES[rules] * game.game.result.clears[3]
        results.append((game.game.garbage.attack + fours) / len(attacks) - lost)
    return fmean(results)


@click.command(help=__doc__)
@click.argument("rules", type=click.Choice(list(_PIECES)))
@click.option("--generations", default=16, show_default=True)
@click.option("--seed", default=1, show_default=True)
@click.option("--jobs", default=os.cpu_count())
def main(rules, generations, seed, jobs):
    random, mean = Random(seed), getattr(attack_weights, rules.upper())
    spread = [0.35 * abs(weight) + 2 * bool(weight) for weight in mean]
    with ProcessPoolExecutor(jobs) as pool:
        for generation in range(1, generations + 1):
            alone, attacked = (
                [_FIRST_SEED + random.randrange(10**9) for _ in range(n)] for n in _GAMES[rules]
            )
            rivals = {each: _attacks(mean, rules, each + 1) for each in attacked}
            rivals |= {each: [0] * _PIECES[rules] for each in alone}
            candidates = [Weights(*map(random.gauss, mean, spread)) for _ in range(_CANDIDATES)]
            scores = list(pool.map(partial(_fitness, rules, rivals), candidates))
            best = [each for _, each in sorted(zip(scores, candidates, strict=True))[-_KEPT:]]
            by_weight = list(zip(*best, strict=True))
            mean = Weights(*(round(fmean(values), 1) for values in by_weight))
            # So few candidates would narrow it too soon.
            spread = [0.8 * old + 0.2 * pstdev(v) for old, v in zip(spread, by_weight, strict=True)]
            click.echo(f"{generation}: mean fitness {fmean(scores):.3f}\n{rules.upper()} = {mean}")


if __name__ == "__main__":
    main()
