"""Make a game into a job, so that it runs in a process of its own and its result is kept.

`job_for` gives the job, whose command is the hidden `tetris game`. That command calls `play_job` in
the job's folder, and leaves three files there: its progress while it runs, its result, and perhaps
a replay. `progress_of` and `result_of` read the first two back.

A report's folder can be resumed at any later time, so the second half of this module is a stored
format: the words from which a game's key is made, and the JSON of its result. Neither may change
when the classes that they describe do.
"""

import json
import time
from pathlib import Path
from typing import Any

from tetris_suite.arena.config import Entrant, GameConfig
from tetris_suite.arena.results import BoardFigures, GameProgress, GameResult
from tetris_suite.base.files import write_text
from tetris_suite.base.setting_types import spell
from tetris_suite.core.protocol.enums import SEATS
from tetris_suite.launcher import commands
from tetris_suite.launcher.folder_scan import ProgramFiles
from tetris_suite.launcher.jobs import RESULT, Job, JobOutcome, read_json

REPLAY = "game.replay"
_PROGRESS = "progress.json"
_SECONDS_BETWEEN_PROGRESS = 0.2


def job_for(folder: Path, config: GameConfig, seed: int, keeps_replay: bool = False) -> Job:
    """Return the job that plays this game in this folder."""
    if keeps_replay:
        config = config.with_engine_options({"record": REPLAY})
    return Job(
        folder=folder,
        command=commands.own("game", _to_argument(config, seed), cwd=folder, reports=True),
        cwd=folder,
        programs=_programs(config),
        identity=commands.own("game", _stored_identity(config, seed), cwd=folder),
    )


def _programs(config: GameConfig) -> list[ProgramFiles]:
    entrants = list(config.players)
    if config.chooser:
        entrants.append(config.chooser)
    return [ProgramFiles(each.template or each.tbp or "", Path(each.folder)) for each in entrants]


def play_job(argument: str) -> None:
    """Play the game that a job's command describes. Call this in the job's process and folder."""
    # The process that only makes jobs need not wait for the client library to load.
    from tetris_suite.arena.runner import play_game

    config, seed = _from_argument(argument)
    next_write_at = 0.0

    def write_progress(progress: GameProgress) -> None:
        nonlocal next_write_at
        if time.monotonic() < next_write_at:
            return
        next_write_at = time.monotonic() + _SECONDS_BETWEEN_PROGRESS
        # The parent may read at any moment, and renaming never shows it half a file.
        draft = Path(f"{_PROGRESS}.draft")
        write_text(draft, json.dumps(progress))
        draft.replace(_PROGRESS)

    result = play_game(config, seed, write_progress)
    write_text(Path(RESULT), json.dumps(_stored_result(result)))


def progress_of(job: Job) -> GameProgress | None:
    """Return how far a running job's game has got, or None if its engine is still starting."""
    found = read_json(job.folder / _PROGRESS)
    if not found:
        return None
    return GameProgress._make(found)


def _to_argument(config: GameConfig, seed: int) -> str:
    return json.dumps({"seed": seed, "config": config})


def _from_argument(argument: str) -> tuple[GameConfig, int]:
    # JSON has turned each NamedTuple into a list.
    sent = json.loads(argument)
    players, max_pieces, engine_options, chooser = sent["config"]
    config = GameConfig([Entrant._make(player) for player in players], max_pieces, engine_options)
    if chooser:
        config = config._replace(chooser=Entrant._make(chooser))
    return config, sent["seed"]


# The stored format


def result_of(outcome: JobOutcome, seed: int) -> GameResult:
    """Return the result of a job that has played the game with this seed."""
    stored = outcome.result
    if "winner" in stored:
        figures = zip(stored["scores"], stored["rows"], stored["pieces"], strict=True)
        boards = [BoardFigures._make(board) for board in figures]
        winner = stored["winner"] or None
        return GameResult(seed, stored["reason"], boards, winner, detail=stored["detail"])

    board = BoardFigures(stored["score"], stored["rows"], stored["pieces"])
    result = GameResult(seed, stored["reason"], [board], detail=stored["detail"])
    first_word, _, rest = result.reason.partition("-")
    for role in SEATS:
        if first_word == role:
            return result._replace(reason=rest, culprit=role)
    return result


def _stored_result(result: GameResult) -> dict[str, Any]:
    if len(result.boards) > 1:
        return {
            "winner": result.winner or 0,
            "reason": result.reason,
            "detail": result.detail,
            "scores": [board.score for board in result.boards],
            "rows": [board.lines for board in result.boards],
            "pieces": [board.pieces for board in result.boards],
        }
    [board] = result.boards
    return {
        "seed": result.seed,
        "rows": board.lines,
        "score": board.score,
        "pieces": board.pieces,
        "reason": result.full_reason,
        "detail": result.detail,
    }


def _stored_identity(config: GameConfig, seed: int) -> str:
    """Return the text that stands for this game in its job's key."""
    player = _stored_entrant(config.players[0])
    chooser = _stored_entrant(config.chooser) if config.chooser else None
    rival = _stored_entrant(config.players[1]) if config.is_round else None
    engine_words = []
    for layer in config.engine_options:
        engine_words += [_stored_option(name, value) for name, value in layer.items()]
    return json.dumps([seed, player, chooser, config.max_pieces, engine_words, rival])


def _stored_entrant(entrant: Entrant) -> list[object]:
    words = []
    if entrant.name is not None:
        words.append(f"--name={entrant.name}")
    if entrant.style is not None:
        words.append(f"--style={entrant.style}")
    if entrant.think is not None:
        # For a team, which has a name, a whole number of seconds is stored with its ".0".
        think = spell(entrant.think) if entrant.name is None else entrant.think
        words.append(f"--think={think}")
    return [entrant.skill, entrant.template, entrant.tbp, words, entrant.folder]


def _stored_option(name: str, value: object) -> str:
    if value is True:
        return f"--{name}"
    if value is False:
        return f"--no-{name}"
    return f"--{name}={spell(value)}"
