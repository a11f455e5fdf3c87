"""The game that `main` starts with, if the engine was started to continue one or to play one on."""

from pathlib import Path
from typing import NamedTuple

from tetris_suite.base.errors import TetrisError
from tetris_suite.core.game.rebuilding import RebuiltGame, play_on
from tetris_suite.core.game.replay_format import ReplayError
from tetris_suite.records.continuing import TakenGame
from tetris_suite.records.recorder import Recorder
from tetris_suite.records.replay_reader import read_replay


class Continue(NamedTuple):
    """This asks for the unfinished game that has the replay of this name."""

    replay: str


class PlayOn(NamedTuple):
    """This asks for practice from a moment of a replay. A round needs its board."""

    path: Path
    time: int
    board: int | None


def load(wish: Continue | PlayOn, recorder: Recorder | None) -> TakenGame | RebuiltGame:
    """Rebuild the game that is asked for, or raise TetrisError."""
    if isinstance(wish, Continue):
        if not (recorder and recorder.archive):
            raise TetrisError(
                "a game that is continued has to be recorded. "
                "Drop --no-record, and unset TETRIS_NO_RECORD."
            )
        return recorder.archive.unfinished.take(wish.replay).result()
    try:
        return play_on(read_replay(wish.path), wish.time, wish.board)
    except ReplayError as error:
        raise TetrisError(f"{wish.path} {error}.") from None
