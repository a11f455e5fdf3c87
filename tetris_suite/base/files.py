"""Reading the text files that users keep, and writing reports."""

import json
import os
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


def replace_text(path: Path, text: str) -> None:
    """All of it is written, or none. A link stays a link, and permissions are kept."""
    import tempfile

    target = Path(os.path.realpath(path))
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".draft-", dir=target.parent) as folder:
            with (draft := Path(folder, target.name)).open("w", encoding="utf-8") as file:
                file.write(text)
                file.flush()
                os.fsync(file.fileno())
            if target.exists():
                target.open("a").close()  # Renaming would replace even a read-only file.
                draft.chmod(target.stat().st_mode)
            draft.replace(target)
    except OSError as error:
        advice = "Check the disk and its permissions."
        raise TetrisError(f"cannot write {path}: {error.strerror}. {advice}") from None


def write_text(path: Path, text: str, encoding: str = "utf-8") -> None:
    try:
        path.write_text(text, encoding=encoding)
    except OSError as error:
        raise TetrisError(f"cannot write {path}: {error.strerror}. Name another file.") from None
