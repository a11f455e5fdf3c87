"""Measures the bots against their targets: `make bench-bots`. docs/bots.md gives the method."""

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
from functools import partial
from pathlib import Path
from random import Random
from typing import NamedTuple

import click

from tetris_suite.bots.bitboard import Placement, grid_of
from tetris_suite.bots.rating import best_outcomes
from tetris_suite.bots.situation import situation_in
from tetris_suite.bots.strategies import best_with_preview
from tetris_suite.client import View
from tetris_suite.launcher.commands import own
from tetris_suite.rules.shapes import SHAPES

TIMED_PIECES = 200_000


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


PARTS = {part.__name__: part for part in (choosing, tcp, chooser, paper, preview)}


@click.command(help=f"Run these PARTS, or else all: {', '.join(PARTS)}.")
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)), metavar="[PARTS]...")
@click.option(
    "--jobs", type=click.IntRange(1), default=os.cpu_count(), help="Cores for the paper's games."
)
def main(parts: Sequence[str], jobs: int) -> None:
    click.echo(f"Python {platform.python_version()}, {platform.machine()}, {os.cpu_count()} cores")
    start = time.monotonic()
    for name in parts or PARTS:
        for what, measured, target, holds in PARTS[name](jobs):
            click.echo(f"{'ok  ' if holds else 'MISS'} {what}: {measured} (target: {target})")
    click.echo(f"This took {time.monotonic() - start:.0f} s.")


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
