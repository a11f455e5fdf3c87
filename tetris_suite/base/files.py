"""Reading the text files that users keep, and writing reports."""

import json
from pathlib import Path

from tetris_suite.base.errors import TetrisError


def read_text(path: Path, kind: str, mebibytes: int, errors: str = "strict") -> str:
    """UTF-8, UTF-16 or UTF-32, with or without a BOM. Every line ending comes back as LF."""
    try:
        with path.open("rb") as file:
            data = file.read((mebibytes << 20) + 1)
        if len(data) <= mebibytes << 20:
            text = data.decode(json.detect_encoding(data), errors)
            return text.replace("\r\n", "\n").replace("\r", "\n")
        problem = f"it is larger than {kind} can be ({mebibytes} MiB). Check the path."
    except OSError as error:
        problem = f"cannot read it: {error.strerror}. Check the path."
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        problem = f"line {line} is not {error.encoding}. Save the file as UTF-8."
    raise TetrisError(f"{path}: {problem}")


def write_text(path: Path, text: str) -> None:
    try:
        path.write_text(text, encoding="utf-8")
    except OSError as error:
        raise TetrisError(f"cannot write {path}: {error.strerror}. Name another file.") from None
