"""A game as a job: the command that plays it in a process of its own, and what that does."""

import json
import time
from pathlib import Path
from typing import NamedTuple

from tetris_suite.arena.entrant import Entrant
from tetris_suite.arena.game_runner import GameConfig, play_game
from tetris_suite.arena.round_runner import play_round
from tetris_suite.base.files import write_text
from tetris_suite.launcher import commands
from tetris_suite.launcher.jobs import RESULT, Job, files_named, read_json

REPLAY = "game.replay"
_PROGRESS, _PROGRESS_EVERY = "progress.json", 0.2


class Progress(NamedTuple):
    port: int
    pieces: int
    lines: int


def job(folder: Path, config: GameConfig, seed: int, keeps_replay: bool = False) -> Job:
    if keeps_replay:
        config = config._replace(engine_options=[*config.engine_options, f"--record={REPLAY}"])
    command = commands.own("game", json.dumps([seed, *config]), cwd=folder)
    entrants = filter(None, (config.player, config.chooser, config.rival))
    files = [files_named(each.template or each.tbp or "", Path(each.folder)) for each in entrants]
    return Job(folder, command, folder, files)


def progress_of(job: Job) -> Progress | None:
    return Progress(*found) if (found := read_json(job.folder / _PROGRESS)) else None


def play(text: str) -> None:
    """In the job's own process and folder."""
    seed, player, chooser, max_pieces, options, rival = json.loads(text)
    chooser, rival = (seat and Entrant(*seat) for seat in (chooser, rival))
    config = GameConfig(Entrant(*player), chooser, max_pieces, options, rival)
    due = 0.0

    def on_progress(*progress: int) -> None:
        nonlocal due
        if time.monotonic() >= due:
            due = time.monotonic() + _PROGRESS_EVERY
            write_text(draft := Path(f"{_PROGRESS}.draft"), json.dumps(progress))
            draft.replace(_PROGRESS)

    result = (play_round if config.rival else play_game)(config, seed, on_progress)
    write_text(Path(RESULT), json.dumps(result._asdict()))
