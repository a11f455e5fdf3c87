"""How long an hour's game takes to come back."""

import os
import shutil
from pathlib import Path
from statistics import median
from time import perf_counter
from unittest import mock

from benchmarks.speed.common import NO_CONFIG, TETRIS
from benchmarks.speed.pty_game import Game, Run
from benchmarks.speed.replays import record_an_hour
from tetris_suite.base.paths import data_folder
from tetris_suite.core.game.person import Participants, Person
from tetris_suite.records.continuing import UnfinishedGames
from tetris_suite.records.unfinished import GameNote

_TIMES = 7
_NAME = "20260101-000000-00000000.replay"


def continuing():
    home = os.environ["BENCH_HOME"]
    hour = Path(home, "hour.replay")
    record_an_hour(hour)
    recording = {name: value for name, value in os.environ.items() if not name.startswith("XDG_")}
    recording |= {"HOME": home, "TETRIS_NO_RECORD": ""}

    new = Game("new", [*TETRIS, "play", *NO_CONFIG], ready="Score")
    continued = Game("continued", [*new.command, "--continue"], ready="PAUSED")
    rebuilds, launches = [], {"new": [], "continued": []}
    with mock.patch.dict(os.environ, recording, clear=True):
        for _ in range(_TIMES):
            games = _leave_unfinished(hour)
            started = perf_counter()
            games.take(_NAME).result()
            rebuilds.append(perf_counter() - started)
            games.finish(seconds=0)
            for game in (continued, new):
                _leave_unfinished(hour).finish(seconds=0)
                with Run(game) as run:
                    launches[game.name].append(run.launch_seconds)

    seconds = median(rebuilds)
    yield f"reading, checking and rebuilding it takes {seconds:.2f} s", None
    seconds, usual = median(launches["continued"]), median(launches["new"])
    text = f"{seconds:.2f} s (under 1), which is {seconds / usual:.2f} times a new game's"
    yield f"`tetris play --continue`: first frame after {text}", seconds < 1


def _leave_unfinished(replay):
    shutil.rmtree(data_folder(), ignore_errors=True)
    (data_folder() / "replays").mkdir(parents=True)
    shutil.copy(replay, data_folder() / "replays" / _NAME)
    games = UnfinishedGames(data_folder(), warn=print)
    who = Participants(Person.host("ann"))
    games.leave(GameNote(_NAME, who, hosting=None, date="", rules="classic", mode="marathon"))
    return games
