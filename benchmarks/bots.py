"""Measures the bots against their targets: `make bench-bots`. See docs/bot-internals.md."""

import json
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
from tetris_suite.bots.bitboard import Placement, grid_of
from tetris_suite.bots.rating import best_outcomes
from tetris_suite.bots.situation import situation_in
from tetris_suite.bots.skills import HARD, MATCH_PIECES, SKILLS, USUAL_THINK
from tetris_suite.bots.strategies import best_with_preview
from tetris_suite.bots.strategy import Strategy
from tetris_suite.bots.styles import Attack, Survive
from tetris_suite.bots.tbp import TbpBot
from tetris_suite.bots.tbp_process import TbpProcess
from tetris_suite.client import View
from tetris_suite.core.rules.shapes import SHAPES
from tetris_suite.launcher.commands import foreign, own
from tetris_suite.launcher.supervisor import Supervisor

TIMED_PIECES = 200_000
ATTACK_SEEDS, ATTACK_PIECES = range(1, 11), 300


class Figure(NamedTuple):
    what: str
    measured: str
    target: str
    holds: bool


def papers_game(seed: int, preview: bool = False, most_rows: float = float("inf")) -> int:
    """The lines cleared on 10x10, with straight drops, until no piece fits under the top."""
    grid, random = grid_of(10, 10, 10), Random(seed)
    board = pieces = rows = 0
    shape = _any_shape(random)
    while rows < most_rows and (placements := grid.drops(board, shape)):
        shape = _any_shape(random)
        if preview:
            outcome = best_with_preview(grid, board, placements, partial(grid.drops, shape=shape))
        else:
            outcome = best_outcomes(grid, board, placements, 1)[0]
        board, pieces = outcome.board, pieces + 1
        rows = (4 * pieces - board.bit_count()) // grid.width
    return int(min(rows, most_rows))


def paper(jobs: int) -> Iterator[Figure]:
    mean, text = _mean_rows(papers_game, 200, jobs)
    yield Figure("DT-10, the paper's game, 200 games", text, "4,400 to 5,700", 4400 <= mean <= 5700)


def preview(jobs: int) -> Iterator[Figure]:
    mean, text = _mean_rows(partial(papers_game, preview=True, most_rows=25_000), 30, jobs)
    yield Figure("The same with one preview, 30 games", text, "above 20,000", mean > 20_000)


def choosing(jobs: int) -> Iterator[Figure]:
    empty = situation_in(View(role="player"))

    def speed(placements: Callable[[int, str], Sequence[Placement]], seed: int) -> float:
        random, board = Random(seed), 0
        shapes = [_any_shape(random) for _ in range(TIMED_PIECES)]
        start = time.process_time()
        for shape in shapes:
            board = best_outcomes(empty.grid, board, placements(board, shape), 1)[0].board
        return TIMED_PIECES / (time.process_time() - start)

    yield _speed("Choosing on 10x20, straight drops", speed(empty.grid.drops, 1), 20_000)
    yield _speed("Choosing on 10x20, with slides", speed(empty.fresh_placements, 2), 12_000)


def tcp(jobs: int) -> Iterator[Figure]:
    start, cpu_before = time.monotonic(), _children_cpu()
    pieces = sum(game["pieces"] for game in _match("--games=5"))
    seconds, cpu = time.monotonic() - start, _children_cpu() - cpu_before
    figure = _speed("tetris match --player normal", pieces / seconds, 500)
    yield figure._replace(
        measured=f"{figure.measured}, on {1000 * cpu / pieces:.2f} ms of CPU each"
    )


def chooser(jobs: int) -> Iterator[Figure]:
    alone, against = (
        statistics.fmean(
            game["rows"] for game in _match("--games=8", "--height=10", "--max-pieces=4000", *seat)
        )
        for seat in ([], ["--chooser=hard"])
    )
    text = f"{alone:,.1f} lines alone, {against:,.1f} against it"
    yield Figure("The hard chooser on 10x10", text, "a fiftieth", 50 * against <= alone)


def attack(jobs: int) -> Iterator[Figure]:
    with ProcessPoolExecutor(jobs) as pool:
        games = list(pool.map(_attack_game, ATTACK_SEEDS))
    yield _attack_figure("hard", games)
    median = 1000 * statistics.median(time for game in games for time in game.thinking)
    yield Figure("Its thinking", f"{median:.0f} ms a piece at the median", "200", median <= 200)
    memory = max(game.memory for game in games) / 2**20
    yield Figure("Its process", f"{memory:.0f} MB", "under 100", memory < 100)


def fours(jobs: int) -> Iterator[Figure]:
    with ProcessPoolExecutor(jobs) as pool:
        games = list(pool.map(partial(_attack_game, rules="classic"), ATTACK_SEEDS))
    share = sum(4 * game.fours for game in games) / sum(game.lines for game in games)
    text = f"{share:.0%} of lines; {sum(game.is_lost for game in games)} games lost"
    yield Figure("Four at a time, under classic rules", text, "half", share >= 0.5)


def versus(jobs: int) -> Iterator[Figure]:
    for rules, least in (("modern", 18), ("classic", 11)):
        wins = _wins((HARD, None), (3, 3), 20, jobs, rules)
        what = f"hard: attack against survive, {rules} rules"
        yield Figure(what, f"{wins} of 20", str(least), wins >= least)


def ladder(jobs: int) -> Iterator[Figure]:
    for skills in pairwise(reversed(SKILLS)):
        wins = _wins(skills, [MATCH_PIECES[skill] for skill in skills], 20, jobs)
        yield Figure(" against ".join(skills), f"{wins} of 20", "18", wins >= 18)


def outside(command: str) -> Figure:
    """One game at a time, as it thinks by the clock."""
    with (
        Supervisor() as supervisor,
        closing(TbpProcess(supervisor, foreign(command, "", 0))) as bot,
    ):
        strategy = TbpBot(bot, USUAL_THINK, lambda seconds: time.sleep(max(0, seconds)))
        games = [_attack_game(seed, strategy=strategy) for seed in ATTACK_SEEDS]
    return _attack_figure(bot.name, games)


_ALL = attack, fours, versus, ladder, choosing, tcp, chooser, paper, preview
PARTS = {part.__name__: part for part in _ALL}


@click.command(help=f"Run these PARTS, or else all: {', '.join(PARTS)}.")
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)), metavar="[PARTS]...")
@click.option("--jobs", type=click.IntRange(1), default=os.cpu_count(), help="Cores for the games.")
@click.option("--tbp", metavar="CMD", help="Measure this TBP bot's attack beside ours.")
def main(parts: Sequence[str], jobs: int, tbp: str | None) -> None:
    click.echo(f"Python {platform.python_version()}, {platform.machine()}, {os.cpu_count()} cores")
    start = time.monotonic()
    if tbp:
        try:
            click.echo("     {}: {}".format(*outside(tbp)))
        except TetrisError as error:
            raise click.ClickException(str(error)) from None
    for name in parts or (["attack"] if tbp else PARTS):
        for what, measured, target, holds in PARTS[name](jobs):
            click.echo(f"{'ok  ' if holds else 'MISS'} {what}: {measured} (target: {target})")
    click.echo(f"This took {time.monotonic() - start:.0f} s.")


class _Played(NamedTuple):
    attack: int
    pieces: int
    lines: int
    fours: int
    spins: int
    is_lost: bool
    thinking: list[float]
    memory: int


def _attack_game(seed: int, rules: str = "modern", strategy: Strategy | None = None) -> _Played:
    bot = BotGame(strategy or Attack(HARD), seed, rules).play(ATTACK_PIECES)
    game, memory = bot.game, psutil.Process().memory_info().rss
    counts = game.garbage.attack, game.pieces, game.lines, game.result.clears[3], game.result.spins
    return _Played(*counts, bool(game.ending), bot.thinking, memory)


def _attack_figure(name: str, games: Sequence[_Played]) -> Figure:
    each = sum(game.attack for game in games) / sum(game.pieces for game in games)
    spins, lost = sum(game.spins for game in games), sum(game.is_lost for game in games)
    text = f"{each:.2f} rows a piece, {spins} T-spins, {lost} games lost"
    return Figure(f"Attack of {name}", text, "0.60, none lost", each >= 0.6 and not lost)


def _wins(
    skills: Sequence[str | None],
    paces: Sequence[float],
    rounds: int,
    jobs: int,
    rules: str = "modern",
) -> int:
    """The first's. Each is `attack` at that skill, or with None `survive` at `hard`."""
    with ProcessPoolExecutor(jobs) as pool:
        return sum(pool.map(partial(_first_wins, skills, paces, rules), range(1, rounds + 1)))


def _first_wins(
    skills: Sequence[str | None], paces: Sequence[float], rules: str, seed: int
) -> bool:
    strategies = [Attack(skill) if skill else Survive(HARD, seed) for skill in skills]
    return round_winner(strategies, paces, seed, rules) == 0


def _any_shape(random: Random) -> str:
    """By `random()`, the one method that gives the same numbers in every Python."""
    return SHAPES[int(random.random() * len(SHAPES))]


def _mean_rows(game: Callable[[int], int], games: int, jobs: int) -> tuple[float, str]:
    with ProcessPoolExecutor(jobs) as pool:
        rows = list(pool.map(game, range(1, games + 1)))
    mean, error = statistics.fmean(rows), statistics.stdev(rows) / games**0.5
    return mean, f"{mean:,.0f} +/- {error:,.0f} lines"


def _speed(what: str, speed: float, target: int) -> Figure:
    return Figure(what, f"{speed:,.0f} pieces a second", f"{target:,}", speed >= target)


def _match(*options: str) -> list[dict[str, int]]:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "match.json")
        command = own("match", "--player=normal", "--seed=1", f"--json={file}", *options)
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
        return list(json.loads(file.read_text())["games"])


def _children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


if __name__ == "__main__":
    main()
