"""Measure the bots against their targets: `make bench-bots`.

Each part is a function that yields its figures. docs/reference/bot-internals.md has the results.
"""

import json
import math
import os
import platform
import resource
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from functools import partial
from itertools import pairwise
from pathlib import Path
from random import Random
from typing import NamedTuple

import click
import psutil

from benchmarks.bot_games import BotGame, round_winner
from tetris_suite.base.errors import TetrisError
from tetris_suite.bots.bitboard import BitGrid, Placement, grid_of
from tetris_suite.bots.rating import best_rated
from tetris_suite.bots.situation import situation_in
from tetris_suite.bots.skills import MATCH_PIECES, USUAL_THINK, PlayStyle, Skill
from tetris_suite.bots.strategy import Strategy
from tetris_suite.bots.styles import AttackStyle, DigStyle, SurviveStyle, best_with_preview
from tetris_suite.bots.tbp import TbpBot
from tetris_suite.bots.tbp_process import TbpProcess
from tetris_suite.client import View
from tetris_suite.core.protocol.enums import Role, Rules
from tetris_suite.core.rules.shapes import SHAPES
from tetris_suite.launcher import commands
from tetris_suite.launcher.supervisor import Supervisor

TIMED_PIECES = 200_000
ATTACK_SEEDS = range(1, 11)
ATTACK_PIECES = 300
ROUNDS = 20
DIG_SEEDS = range(1, 21)
DIG_PIECES = 200
IDLE_SECONDS = 0.3
"""An outside bot that has used no CPU for this long is not thinking."""


class Figure(NamedTuple):
    """A figure is one measurement, beside its target."""

    what: str
    measured: str
    target: str
    holds: bool


# Attacking


class AttackGame(NamedTuple):
    """This is what is counted in one game without a rival."""

    attack: int
    pieces: int
    lines: int
    fours: int
    spins: int
    is_lost: bool
    thinking: list[float]
    memory: int


def attack(jobs: int) -> Iterator[Figure]:
    """Measure how much the hard bot sends, and what that costs in time and memory."""
    with ProcessPoolExecutor(jobs) as pool:
        games = list(pool.map(_attack_game, ATTACK_SEEDS))
    yield _attack_figure(Skill.HARD, games)

    thinking = []
    for game in games:
        thinking += game.thinking
    median = 1000 * statistics.median(thinking)
    yield Figure("Its thinking", f"{median:.0f} ms a piece at the median", "200", median <= 200)
    memory = max(game.memory for game in games) / 2**20
    yield Figure("Its process", f"{memory:.0f} MB", "under 100", memory < 100)


def fours(jobs: int) -> Iterator[Figure]:
    """Measure the share of lines that the hard bot clears four at a time, under classic rules."""
    with ProcessPoolExecutor(jobs) as pool:
        games = list(pool.map(partial(_attack_game, rules=Rules.CLASSIC), ATTACK_SEEDS))
    share = sum(4 * game.fours for game in games) / sum(game.lines for game in games)
    lost = sum(game.is_lost for game in games)
    measured = f"{share:.0%} of lines; {lost} games lost"
    yield Figure("Four at a time, under classic rules", measured, "half", share >= 0.5)


def dig(jobs: int) -> Iterator[Figure]:
    """Count the pieces in which each skill digs ten rows, and those that `survive` takes."""
    for rules in Rules:
        strategies: dict[str, Strategy] = {skill: DigStyle(skill) for skill in Skill}
        strategies[PlayStyle.SURVIVE] = SurviveStyle(Skill.HARD, seed=0)
        means = {}
        with ProcessPoolExecutor(jobs) as pool:
            for name, strategy in strategies.items():
                pieces = pool.map(partial(_pieces_to_dig, strategy, rules), DIG_SEEDS)
                means[name] = statistics.fmean(pieces)
        measured = ", ".join(f"{name} {mean:.0f}" for name, mean in means.items())
        holds = means[Skill.HARD] < means[PlayStyle.SURVIVE]
        yield Figure(f"Pieces to dig, {rules} rules", measured, "hard before survive", holds)


def _pieces_to_dig(strategy: Strategy, rules: str, seed: int) -> int:
    """Play one dig. A game that is lost counts as the most pieces."""
    game = BotGame(strategy, seed, rules, mode="dig").play(DIG_PIECES).game
    return DIG_PIECES if game.left_to_dig else game.pieces


def outside(command: str) -> Figure:
    """Measure a TBP bot's attack. It gets its time to think as CPU time, whatever the load."""
    with (
        Supervisor() as supervisor,
        closing(TbpProcess(supervisor, commands.foreign(command, host="", port=0))) as bot,
    ):
        games = []
        for seed in ATTACK_SEEDS:
            strategy = TbpBot(bot, USUAL_THINK, wait=partial(_let_think, psutil.Process(bot.pid)))
            games.append(_attack_game(seed, strategy=strategy))
            strategy.rest()
    return _attack_figure(bot.name, games)


def _let_think(bot: psutil.Process, seconds: float) -> None:
    """Wait until the bot has had a piece's CPU time, however few `seconds` the clock has left."""

    def cpu_time() -> float:
        times = bot.cpu_times()
        return times.user + times.system

    used = cpu_time()
    enough = used + USUAL_THINK
    last_busy = time.monotonic()
    while used < enough and time.monotonic() < last_busy + IDLE_SECONDS:
        time.sleep(0.005)
        if cpu_time() > used:
            used = cpu_time()
            last_busy = time.monotonic()


def _attack_game(
    seed: int, rules: str = Rules.MODERN, strategy: Strategy | None = None
) -> AttackGame:
    bot = BotGame(strategy or AttackStyle(Skill.HARD), seed, rules).play(ATTACK_PIECES)
    game = bot.game
    *_, four_line_clears = game.result.clears
    return AttackGame(
        attack=game.garbage.attack,
        pieces=game.pieces,
        lines=game.lines,
        fours=four_line_clears,
        spins=game.result.spins,
        is_lost=bool(game.ending),
        thinking=bot.thinking,
        memory=psutil.Process().memory_info().rss,
    )


def _attack_figure(name: str, games: Sequence[AttackGame]) -> Figure:
    each = sum(game.attack for game in games) / sum(game.pieces for game in games)
    spins = sum(game.spins for game in games)
    lost = sum(game.is_lost for game in games)
    measured = f"{each:.2f} rows a piece, {spins} T-spins, {lost} games lost"
    return Figure(f"Attack of {name}", measured, "0.60, none lost", each >= 0.6 and not lost)


# Rounds between two bots


class Contender(NamedTuple):
    """A contender is one side of a round."""

    style: PlayStyle
    skill: Skill
    pieces_a_second: float

    def strategy(self, seed: int) -> Strategy:
        """Return a fresh strategy for one round."""
        if self.style == PlayStyle.ATTACK:
            return AttackStyle(self.skill)
        return SurviveStyle(self.skill, seed)


def versus(jobs: int) -> Iterator[Figure]:
    """Play the two styles against each other, at the same skill and pace."""
    attacker = Contender(PlayStyle.ATTACK, Skill.HARD, pieces_a_second=3)
    survivor = attacker._replace(style=PlayStyle.SURVIVE)
    for rules, target in ((Rules.MODERN, 18), (Rules.CLASSIC, 11)):
        what = f"hard: attack against survive, {rules} rules"
        yield _wins_figure(what, _wins(attacker, survivor, rules, jobs), target)


def ladder(jobs: int) -> Iterator[Figure]:
    """Play each skill against the one below it, each at its own pace."""
    contenders = [
        Contender(PlayStyle.ATTACK, skill, MATCH_PIECES[skill]) for skill in reversed(Skill)
    ]
    for better, worse in pairwise(contenders):
        wins = _wins(better, worse, Rules.MODERN, jobs)
        yield _wins_figure(f"{better.skill} against {worse.skill}", wins, target=18)


def _wins(contender: Contender, rival: Contender, rules: str, jobs: int) -> int:
    with ProcessPoolExecutor(jobs) as pool:
        return sum(pool.map(partial(_beats, contender, rival, rules), range(1, ROUNDS + 1)))


def _beats(contender: Contender, rival: Contender, rules: str, seed: int) -> bool:
    strategies = [contender.strategy(seed), rival.strategy(seed)]
    paces = [contender.pieces_a_second, rival.pieces_a_second]
    return round_winner(strategies, paces, seed, rules) == 0


def _wins_figure(what: str, wins: int, target: int) -> Figure:
    return Figure(what, f"{wins} of {ROUNDS}", str(target), wins >= target)


# Speed


def choosing(jobs: int) -> Iterator[Figure]:
    """Time the choice of a placement alone, with no keys or game."""
    empty = situation_in(View(role=Role.PLAYER))
    straight = _choices_a_second(empty.grid, empty.grid.drops, seed=1)
    yield _speed_figure("Choosing on 10x20, straight drops", straight, target=20_000)
    with_slides = _choices_a_second(empty.grid, empty.placements_from_spawn, seed=2)
    yield _speed_figure("Choosing on 10x20, with slides", with_slides, target=12_000)


def tcp(jobs: int) -> Iterator[Figure]:
    """Time a real match, with the start of every process."""
    start = time.monotonic()
    cpu_before = _children_cpu()
    pieces = sum(game["pieces"] for game in _match("--games=5"))
    seconds = time.monotonic() - start
    cpu_ms = 1000 * (_children_cpu() - cpu_before) / pieces
    figure = _speed_figure("tetris match --player normal", pieces / seconds, target=500)
    yield figure._replace(measured=f"{figure.measured}, on {cpu_ms:.2f} ms of CPU each")


def _choices_a_second(
    grid: BitGrid, placements: Callable[[int, str], Sequence[Placement]], seed: int
) -> float:
    random = Random(seed)
    shapes = [_any_shape(random) for _ in range(TIMED_PIECES)]
    board = 0
    start = time.process_time()
    for shape in shapes:
        board = best_rated(grid, board, placements(board, shape))[0].board
    return TIMED_PIECES / (time.process_time() - start)


def _speed_figure(what: str, speed: float, target: int) -> Figure:
    return Figure(what, f"{speed:,.0f} pieces a second", f"{target:,}", speed >= target)


def _match(*options: str) -> list[dict[str, int]]:
    """Run `tetris match` with the normal bot, and return its games."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "match.json")
        command = commands.own("match", "--player=normal", "--seed=1", f"--json={file}", *options)
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
        return json.loads(file.read_text())["games"]


def _children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


# Surviving


def chooser(jobs: int) -> Iterator[Figure]:
    """Measure how much the hard chooser shortens the normal bot's games."""
    low_grid = ["--games=8", "--height=10", "--max-pieces=4000"]
    alone = statistics.fmean(game["rows"] for game in _match(*low_grid))
    against = statistics.fmean(game["rows"] for game in _match(*low_grid, "--chooser=hard"))
    measured = f"{alone:,.1f} lines alone, {against:,.1f} against it"
    yield Figure("The hard chooser on 10x10", measured, "a fiftieth", 50 * against <= alone)


def paper(jobs: int) -> Iterator[Figure]:
    """Repeat the experiment for which the DT-10 weights were published."""
    mean, measured = _mean_lines(papers_game, games=200, jobs=jobs)
    what = "DT-10, the paper's game, 200 games"
    yield Figure(what, measured, "4,400 to 5,700", 4400 <= mean <= 5700)


def preview(jobs: int) -> Iterator[Figure]:
    """Play the paper's game with one preview, as the hard bot does."""
    game = partial(papers_game, has_preview=True, most_lines=25_000)
    mean, measured = _mean_lines(game, games=30, jobs=jobs)
    yield Figure("The same with one preview, 30 games", measured, "above 20,000", mean > 20_000)


def papers_game(seed: int, has_preview: bool = False, most_lines: float = math.inf) -> int:
    """Return the lines cleared on 10x10, with straight drops, until no piece fits under the top."""
    grid = grid_of(width=10, rows=10, safe_rows=10)
    random = Random(seed)
    board = 0
    pieces = 0
    lines = 0
    shape = _any_shape(random)
    while lines < most_lines:
        placements = grid.drops(board, shape)
        if not placements:
            break
        next_shape = _any_shape(random)
        if has_preview:
            next_placements = partial(grid.drops, shape=next_shape)
            board = best_with_preview(grid, board, placements, next_placements).board
        else:
            board = best_rated(grid, board, placements)[0].board
        shape = next_shape
        pieces += 1
        cells_cleared = 4 * pieces - board.bit_count()
        lines = cells_cleared // grid.width
    return int(min(lines, most_lines))


def _any_shape(random: Random) -> str:
    """Draw a shape with `random()`, the one method that gives the same numbers in every Python."""
    return SHAPES[int(random.random() * len(SHAPES))]


def _mean_lines(play: Callable[[int], int], games: int, jobs: int) -> tuple[float, str]:
    """Return the mean lines of these games, and that in words with its standard error."""
    with ProcessPoolExecutor(jobs) as pool:
        lines = list(pool.map(play, range(1, games + 1)))
    mean = statistics.fmean(lines)
    error = statistics.stdev(lines) / math.sqrt(games)
    return mean, f"{mean:,.0f} +/- {error:,.0f} lines"


PARTS = {
    part.__name__: part
    for part in (attack, fours, dig, versus, ladder, choosing, tcp, chooser, paper, preview)
}


@click.command(help=f"Run these PARTS, or else all: {', '.join(PARTS)}.")
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)), metavar="[PARTS]...")
@click.option("--jobs", type=click.IntRange(1), default=os.cpu_count(), help="Cores for the games.")
@click.option("--tbp", metavar="CMD", help="Measure this TBP bot's attack beside ours.")
def main(parts: Sequence[str], jobs: int, tbp: str | None) -> None:
    """Print each figure as it is measured."""
    click.echo(f"Python {platform.python_version()}, {platform.machine()}, {os.cpu_count()} cores")
    start = time.monotonic()
    usual_parts = list(PARTS)
    if tbp:
        usual_parts = ["attack"]
        try:
            figure = outside(tbp)
        except TetrisError as error:
            raise click.ClickException(str(error)) from None
        click.echo(f"     {figure.what}: {figure.measured}")
    for name in parts or usual_parts:
        for figure in PARTS[name](jobs):
            verdict = "ok  " if figure.holds else "MISS"
            click.echo(f"{verdict} {figure.what}: {figure.measured} (target: {figure.target})")
    click.echo(f"This took {time.monotonic() - start:.0f} s.")


if __name__ == "__main__":
    main()
