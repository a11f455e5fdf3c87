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
from tetris_suite.arena.results import BoardFigures, Forfeit, GameProgress, GameResult, Ruling
from tetris_suite.base.files import write_text
from tetris_suite.base.setting_types import spell
from tetris_suite.core.protocol.enums import SEATS, Ending, Role
from tetris_suite.launcher import commands
from tetris_suite.launcher.folder_scan import ProgramFiles
from tetris_suite.launcher.jobs import RESULT, Job, JobOutcome, read_json
from tetris_suite.launcher.team import stored_dialect

REPLAY = "game.replay"
_PROGRESS = "progress.json"
_SECONDS_BETWEEN_PROGRESS = 0.2
_LETTERS_OF_A_NAME_IN_A_KEY = 32


def job_for(folder: Path, config: GameConfig, seed: int, keeps_replay: bool = False) -> Job:
    """Return the job that plays this game in this folder."""
    if keeps_replay:
        config = config.with_engine_options({"record": REPLAY})
    return Job(
        folder=folder,
        command=commands.own("game", _to_argument(config, seed), cwd=folder, reports=True),
        cwd=folder,
        inputs=_stored_inputs(config),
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
    config = GameConfig._make(sent["config"])
    config = config._replace(players=[Entrant._make(player) for player in config.players])
    if config.chooser:
        config = config._replace(chooser=Entrant._make(config.chooser))
    return config, sent["seed"]


# The stored format


def result_of(outcome: JobOutcome, seed: int) -> GameResult:
    """Return the result of a job that has played the game with this seed."""
    stored = outcome.result
    if "forfeits" not in stored:
        return _result_of_release_1(stored, seed)
    return GameResult(
        seed,
        stored["reason"],
        boards=[BoardFigures(*figures) for figures in stored["boards"]],
        winner=stored["winner"],
        forfeits=[
            Forfeit(board, Role(role), reason, detail, output)
            for board, role, reason, detail, output in stored["forfeits"]
        ],
        idle_boards=stored["idle_boards"],
    )


def _stored_result(result: GameResult) -> dict[str, Any]:
    return {
        "reason": result.reason,
        "boards": [[board.score, board.lines, board.pieces] for board in result.boards],
        "winner": result.winner,
        "forfeits": [
            [each.board, each.role, each.reason, each.detail, each.output]
            for each in result.forfeits
        ],
        "idle_boards": result.idle_boards,
    }


def _result_of_release_1(stored: dict[str, Any], seed: int) -> GameResult:
    """Read a result of release 1.0, which ended a round at its first forfeit.

    The rival never had to show that it could play, so such a round has a loser and no winner.
    """
    reason = stored["reason"]
    detail = stored["detail"]
    winner = stored.get("winner") or None
    forfeits = []
    if "winner" in stored:
        figures = zip(stored["scores"], stored["rows"], stored["pieces"], strict=True)
        boards = [BoardFigures._make(board) for board in figures]
        if reason in (Ruling.CRASHED, Ruling.STALLED, Ending.QUIT):
            loser = 2 if winner == 1 else 1
            forfeits = [Forfeit(loser, Role.PLAYER, reason, detail)]
            winner = None
    else:
        boards = [BoardFigures(stored["score"], stored["rows"], stored["pieces"])]
        culprit, _, rest = reason.partition("-")
        if culprit in SEATS:
            reason = rest
            forfeits = [Forfeit(1, Role(culprit), reason, detail)]
        elif detail:
            forfeits = [Forfeit(1, Role.PLAYER, reason, detail)]
    idle_boards = [number for number, board in enumerate(boards, start=1) if not board.pieces]
    return GameResult(seed, reason, boards, winner, forfeits, idle_boards)


def _stored_inputs(config: GameConfig) -> list[object]:
    """Return what else the result depends on. Release 1.0 had nothing of these."""
    inputs: list[object] = []
    if any(player.dialect for player in config.players):
        inputs.append([stored_dialect(player.dialect) for player in config.players])
    if config.any_process:
        inputs.append("any process")
    return inputs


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
        words.append(f"--name={entrant.name[:_LETTERS_OF_A_NAME_IN_A_KEY]}")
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
