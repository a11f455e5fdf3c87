"""Reading the text files that users keep, and writing files for them."""

import json
import os
from pathlib import Path

from tetris_suite.base.errors import TetrisError

MEBIBYTE = 1024 * 1024
_FOR_OWNER_ONLY = 0o600


def read_text(path: Path, kind: str, mebibytes: int, errors: str = "strict") -> str:
    """Read a file in UTF-8, UTF-16 or UTF-32, with every line ending made LF.

    A file of more than `mebibytes` is refused, in a message that calls it `kind`, as in "a replay".
    """
    largest = mebibytes * MEBIBYTE
    try:
        with path.open("rb") as file:
            data = file.read(largest + 1)
    except OSError as error:
        raise TetrisError(f"{path}: cannot read it: {error.strerror}. Check the path.") from None
    if len(data) > largest:
        problem = f"it is larger than {kind} can be ({mebibytes} MiB)"
        raise TetrisError(f"{path}: {problem}. Check the path.")
    try:
        text = data.decode(json.detect_encoding(data), errors)
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        problem = f"line {line} is not {error.encoding}"
        raise TetrisError(f"{path}: {problem}. Save the file as UTF-8.") from None
    return text.replace("\r\n", "\n").replace("\r", "\n")


def replace_text(path: Path, text: str) -> None:
    """Write all of a file or none of it. A link stays a link, and permissions are kept."""
    import tempfile

    target = Path(os.path.realpath(path))
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".draft-", dir=target.parent) as folder:
            draft = Path(folder, target.name)
            with draft.open("w", encoding="utf-8") as file:
                file.write(text)
                file.flush()
                os.fsync(file.fileno())
            if target.exists():
                # Renaming would replace even a read-only file, so first see that it can be written.
                target.open("a").close()
                draft.chmod(target.stat().st_mode)
            draft.replace(target)
    except OSError as error:
        advice = "Check the disk and its permissions."
        raise TetrisError(f"cannot write {path}: {error.strerror}. {advice}") from None


def write_secret(path: Path, text: str) -> None:
    """Write a file through to the disk. Only its owner can read it. This raises OSError."""
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, _FOR_OWNER_ONLY)
    with open(descriptor, "w", encoding="ascii") as file:
        file.write(text)
        file.flush()
        os.fsync(descriptor)


def flush_to_disk(path: Path) -> None:
    """See that a power cut cannot undo what a file or a folder now holds. This raises OSError."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def write_text(path: Path, text: str, encoding: str = "utf-8") -> None:
    """Write a file that the user has named for output, which may be a device such as stdout."""
    try:
        path.write_text(text, encoding=encoding)
    except OSError as error:
        raise TetrisError(f"cannot write {path}: {error.strerror}. Name another file.") from None
