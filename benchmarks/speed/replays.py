"""Verifying, seeking in and reviewing the replay of an hour's game."""

import os
import random
import select
import subprocess
from contextlib import closing
from pathlib import Path
from time import perf_counter

from benchmarks.speed.common import TETRIS, spread
from tetris_suite.bots.thinker import Thinker
from tetris_suite.core.game import replay_format
from tetris_suite.core.game.game import Action, Game
from tetris_suite.core.rules.settings import SECOND, Settings
from tetris_suite.records.replay_reader import read_replay
from tetris_suite.replays.viewing import Viewing

_HOUR = 3600 * SECOND
_KEY_GAP = SECOND // 10


def an_hour():
    path = Path(os.environ["BENCH_HOME"], "hour.replay")
    game = record_an_hour(path)
    played = read_replay(path)
    size = path.stat().st_size / 1024
    yield (
        f"{len(played.inputs)} keys, {game.pieces} pieces, {game.lines} lines, {size:.0f} KB",
        None,
    )

    started = perf_counter()
    subprocess.run([*TETRIS, "replay", "--verify", path], check=True, stdout=subprocess.DEVNULL)
    seconds = perf_counter() - started
    yield f"`tetris replay --verify` takes {seconds:.2f} s (under 2)", seconds < 2

    viewing = Viewing(played)
    chance, times = random.Random(1), []
    for _ in range(200):
        started = perf_counter()
        viewing.seek(chance.randrange(_HOUR))
        times.append(perf_counter() - started)
    yield (
        f"a seek: {spread(times)}, longest {max(times) * 1e3:.0f} ms (under 100)",
        max(times) < 0.1,
    )

    times = []
    started = perf_counter()
    with closing(Thinker()) as thinker:
        while not viewing.review.is_complete:
            step_started = perf_counter()
            thinker.acknowledge()
            has_news = viewing.work(thinker)
            times.append(perf_counter() - step_started)
            if not has_news:
                select.select([thinker.answered], [], [])
    yield f"judging all its pieces takes {perf_counter() - started:.0f} s", None
    yield f"meanwhile a key waits for: {spread(times)}, longest {max(times) * 1e3:.0f} ms", None


def record_an_hour(path):
    """Ten keys a second, laying Os side by side, which can go on for ever."""
    settings = Settings.of({"pieces": "O", "speedup": 1})
    game, lines = Game(settings, 1), [replay_format.header_lines(replay_format.Header(settings, 1))]
    keys = [
        action
        for shift in (-4, -2, 0, 2, 4)
        for action in (
            Action.ROTATE,
            *[Action.LEFT if shift < 0 else Action.RIGHT] * abs(shift),
            *(Action.DOWN, Action.DROP),
        )
    ]
    for number, time in enumerate(range(0, _HOUR, _KEY_GAP)):
        game.advance(time, action := keys[number % len(keys)])
        lines.append(replay_format.input_line(time, action))
        if number % 8 == 0:
            lines.append(replay_format.tally_line(game))
    game.advance(_HOUR, Action.QUIT)
    path.write_text(
        "".join(
            [*lines, replay_format.input_line(_HOUR, Action.QUIT), replay_format.tally_line(game)]
        )
    )
    return game
