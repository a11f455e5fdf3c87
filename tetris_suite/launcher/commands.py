"""Whole command lines, for our own programs and for other teams'. None goes through a shell."""

import os
import shlex
import sys

from tetris_suite.base.errors import LaunchError
from tetris_suite.launcher.reports import OPTION as REPORT_OPTION

_PACKAGE = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))


def own(
    *arguments: str, cwd: str | os.PathLike[str] = os.curdir, reports: bool = False
) -> list[str]:
    """Return the command that runs `tetris ARGUMENTS` on this same Python, in the folder `cwd`.

    With `reports`, the program reports its errors and warnings to its parent, which must then read
    its stderr. A Supervisor does so: see `Child.reports`.
    """
    command = [sys.executable]
    # -P keeps a stray random.py in the user's folder from being imported. A checkout that has not
    # been installed is found only through that folder, though.
    if os.path.abspath(cwd) != os.path.dirname(_PACKAGE):
        command.append("-P")
    command += ["-m", "tetris_suite"]
    if reports:
        command.append(REPORT_OPTION)
    return [*command, *arguments]


def foreign(template: str, host: str, port: int) -> list[str]:
    """Return the command of another team's program, with {host}, {port} and {python} filled in.

    They are filled in after the command is split into words, so a path may have spaces.
    """
    try:
        words = shlex.split(template)
    except ValueError as error:
        raise LaunchError(
            f"cannot read the command {template!r}: {error}. Check its quotes."
        ) from None
    if not words:
        raise LaunchError("a command is empty. Give a program, such as './engine {port}'.")
    return [_filled_in(word, host, port) for word in words]


def _filled_in(word: str, host: str, port: int) -> str:
    word = os.path.expanduser(word).replace("{host}", host).replace("{port}", str(port))
    return word.replace("{python}", sys.executable)
