"""Command lines for our own programs and for other teams'. None goes through a shell."""

import os
import shlex
import sys

from tetris_suite.base.errors import LaunchError

_PACKAGE_PARENT = os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))


def own(*arguments: str, cwd: str | os.PathLike[str] = os.curdir) -> list[str]:
    """`tetris ARGUMENTS`, on this same Python, to be run in `cwd`."""
    # -P keeps a stray random.py in the user's folder from being imported.
    isolate = [] if os.path.abspath(cwd) == _PACKAGE_PARENT else ["-P"]
    return [sys.executable, *isolate, "-m", "tetris_suite", *arguments]


def foreign(template: str, host: str, port: int) -> list[str]:
    try:
        words = shlex.split(template)
    except ValueError as error:
        raise LaunchError(
            f"cannot read the command {template!r}: {error}. Check its quotes."
        ) from None
    if not words:
        raise LaunchError("a command is empty. Give a program, such as './engine {port}'.")
    return [
        os.path.expanduser(word).replace("{host}", host).replace("{port}", str(port))
        for word in words
    ]
