"""What the user is told of a program that has crashed, and the file that keeps all that it wrote.

The file is written only when a crash is reported, so a program that ends well leaves none. It goes
in the user's own folder of crashes, from which the oldest are deleted, or else in a job's folder.
"""

import contextlib
import os
import re
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from tetris_suite.base.files import MEBIBYTE
from tetris_suite.base.paths import state_folder
from tetris_suite.base.text import printable
from tetris_suite.launcher import tracebacks
from tetris_suite.launcher.output import plain_text

FOLDER_VARIABLE = "TETRIS_CRASH_FOLDER"
"""A job has its own folder in this variable, which all that it starts inherit."""
FILE_NOTE = "All of its output is in "
"""The line that names the file starts with this."""

_MOST_FILES = 100
_MOST_BYTES = 50 * MEBIBYTE
_FOR_OWNER_ONLY = 0o700
_PREFIX = "crash-"
_SUFFIX = ".log"
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_CONTROL_OR_STRAY_BYTE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\udc80-\udcff]")
_MISSING_SUITE = re.compile(r"No module named '?tetris_suite\b(?!\.)")
_ADVICE_FOR_MISSING_SUITE = (
    "That Python does not have the suite. In the command, write {python} in its place, "
    'as in "{python} bot.py": it stands for the suite\'s own.'
)


class Crash(NamedTuple):
    """A Crash is what a failed program has written. All of its text is printable."""

    excerpt: list[str]
    """These are the output's last lines, with the whole of its last traceback."""
    error_line: str
    """This is the one line that best says what went wrong, such as `KeyError: 'J'`."""
    advice: str = ""
    file_note: str = ""
    """This sentence names the file that has all of the output, or says why there is none."""
    place: str = ""
    """This is the line of the traceback that says where the error was raised."""

    @property
    def lines(self) -> list[str]:
        """Return all that is shown below the error. It is empty if the program wrote nothing."""
        return [line for line in (*self.excerpt, self.advice, self.file_note) if line]


def record(name: str, output: bytes, folder: Path | None = None) -> Crash:
    """Keep a failed program's output in a file, and return what to show of it."""
    text = plain_text(output)
    excerpt = tracebacks.excerpt(text)
    if not excerpt:
        return Crash(excerpt=[], error_line="")
    try:
        file_note = f"{FILE_NOTE}{_save(name, output, folder)}"
    except OSError as error:
        file_note = f"Its output could not be kept in a file: {error.strerror}."
    lacks_suite = any(_MISSING_SUITE.search(line) for line in excerpt)
    return Crash(
        excerpt,
        tracebacks.error_line(text),
        advice=_ADVICE_FOR_MISSING_SUITE if lacks_suite else "",
        file_note=printable(file_note),
        place=tracebacks.place(text),
    )


def _save(name: str, output: bytes, folder: Path | None) -> Path:
    """Write a new file that only the user can read, and return its path. This raises OSError."""
    folder = folder or Path(os.environ.get(FOLDER_VARIABLE) or state_folder() / "crashes")
    folder.mkdir(mode=_FOR_OWNER_ONLY, parents=True, exist_ok=True)
    word = re.sub(r"[^a-z0-9]+", "-", name.lower())
    prefix = f"{_PREFIX}{time.strftime('%Y%m%d-%H%M%S')}-{word}-"
    descriptor, path = tempfile.mkstemp(_SUFFIX, prefix, folder)
    try:
        with open(descriptor, "w", encoding="utf-8") as file:
            file.write(_safe_to_print(output))
    except OSError:
        os.unlink(path)
        raise
    _delete_oldest(folder)
    return Path(path)


def _safe_to_print(output: bytes) -> str:
    """Return output as text that cannot control the terminal on which its file is shown."""
    text = output.decode(errors="surrogateescape").replace("\r\n", "\n")
    return _CONTROL_OR_STRAY_BYTE.sub("?", _COLOUR.sub("", text))


def _delete_oldest(folder: Path) -> None:
    with contextlib.suppress(OSError):  # Another of our processes is doing the same.
        files = {path: path.stat() for path in folder.glob(f"{_PREFIX}*{_SUFFIX}")}
        newest_first = sorted(files, key=lambda path: files[path].st_mtime_ns, reverse=True)
        size = 0
        for count, path in enumerate(newest_first, start=1):
            size += files[path].st_size
            if count > _MOST_FILES or size > _MOST_BYTES:
                path.unlink()
