"""Reads a replay file."""

import codecs
from pathlib import Path

from tetris_suite.errors import TetrisError
from tetris_suite.game import record


def read_record(path: Path) -> record.Record:
    try:
        with path.open("rb") as file:
            data = file.read(record.LARGEST + 1)
    except OSError as error:
        raise TetrisError(f"cannot read {path}: {error.strerror}. Check the path.") from None
    if len(data) > record.LARGEST:
        raise TetrisError(f"{path} is larger than a replay can be ({record.LARGEST >> 20} MiB).")
    is_utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        return record.parse(data.decode("utf-16" if is_utf16 else "utf-8-sig", errors="replace"))
    except record.RecordError as error:
        raise TetrisError(f"{path} {error}.") from None
