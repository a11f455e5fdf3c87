"""Reads a replay file."""

from pathlib import Path

from tetris_suite.base.errors import TetrisError
from tetris_suite.base.files import read_text
from tetris_suite.core.game.replay_format import LARGEST, Replay, ReplayError, RoundReplay, parse


def read_replay(path: Path) -> Replay | RoundReplay:
    try:
        # Only a name can hold a bad byte without damage to the game, and it is not worth refusing.
        return parse(read_text(path, "a replay", LARGEST >> 20, errors="replace"))
    except ReplayError as error:
        raise TetrisError(f"{path} {error}.") from None
