"""`tetris play` as a player meets it: keys, launch, and doing nothing."""

import subprocess
import sys
from statistics import median
from time import perf_counter

from benchmarks.speed import peers
from benchmarks.speed.common import MB, NO_CONFIG, TETRIS, cpu_seconds, percentile, spread
from benchmarks.speed.pty_game import Game, Run

OURS = Game("tetris play", (*TETRIS, "play", *NO_CONFIG), "Score")
MENU = Game("the menu", tuple(TETRIS), "Settings")
_ROUNDS, _KEYS_A_ROUND = 3, 100
_LAUNCHES = 15
_IDLE_SECONDS = 30


def key_to_screen():
    games = [OURS]
    for install in (peers.vitetris, peers.terminis, peers.textual_tetris):
        try:
            games.append(install())
        except peers.UnavailableError as why:
            yield f"{install.__name__} is skipped: {why}", None

    # In turns, so that a busy minute falls on all alike.
    times = {game.name: [] for game in games}
    for game in games * _ROUNDS:
        with Run(game) as run:
            run.watch(1)
            times[game.name] += run.key_times(_KEYS_A_ROUND)
    for name, seconds in times.items():
        yield f"{name}: {spread(seconds)} ({len(seconds)} of {_ROUNDS * _KEYS_A_ROUND} keys)", None

    ours = times.pop(OURS.name)
    if in_c := times.pop("vitetris", None):
        ratio = median(ours) / median(in_c)
        yield f"median: {ratio:.1f} times vitetris's (target: 8 at most)", ratio <= 8
    if times:
        best = min(map(median, times.values()))
        ratio, worst = median(ours) / best, percentile(ours, 99) / best
        yield f"median: {ratio:.2f} of the fastest Python peer's (0.25 at most)", ratio <= 0.25
        yield f"p99: {worst:.2f} of that peer's median (below 1)", worst < 1


def launch():
    limits = {OURS: 2.2, MENU: 1.5}
    times, bare = {game: [] for game in limits}, []
    for _ in range(_LAUNCHES):
        started = perf_counter()
        subprocess.run([sys.executable, "-c", "import prompt_toolkit.application"], check=True)
        bare.append(perf_counter() - started)
        for game in limits:
            with Run(game) as run:
                times[game].append(run.launch_seconds)
    yield f"bare import {median(bare) * 1e3:.0f} ms", None
    for game, limit in limits.items():
        first, ratio = median(times[game]), median(times[game]) / median(bare)
        text = f"{first * 1e3:.0f} ms, {ratio:.2f} times the import ({limit} at most)"
        yield f"{game.name}: first frame {text}", ratio <= limit


def idle():
    with Run(OURS) as run:
        run.watch(2)
        processes = run.processes()
        before = cpu_seconds(processes)
        run.watch(_IDLE_SECONDS)
        percent = (cpu_seconds(processes) - before) / _IDLE_SECONDS * 100
        memory = sum(process.memory_info().rss for process in processes) / MB
    yield f"{percent:.2f}% of a core, the game running (under 0.5)", percent < 0.5
    yield f"{memory:.1f} MB resident in {len(processes)} processes (under 85)", memory < 85
