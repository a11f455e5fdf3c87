"""Reads a replay file."""

import codecs
from pathlib import Path

from tetris_suite.base.errors import TetrisError
from tetris_suite.game import replay_format


def read_replay(path: Path) -> replay_format.Replay:
    try:
        with path.open("rb") as file:
            data = file.read(replay_format.LARGEST + 1)
    except OSError as error:
        raise TetrisError(f"cannot read {path}: {error.strerror}. Check the path.") from None
    if len(data) > replay_format.LARGEST:
        raise TetrisError(
            f"{path} is larger than a replay can be ({replay_format.LARGEST >> 20} MiB)."
        )
    is_utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        return replay_format.parse(
            data.decode("utf-16" if is_utf16 else "utf-8-sig", errors="replace")
        )
    except replay_format.ReplayError as error:
        raise TetrisError(f"{path} {error}.") from None
