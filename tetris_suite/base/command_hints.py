"""Commands that are shown to users, in a form that they can paste."""

import os
import shlex
import shutil
import sys
from collections.abc import Sequence
from functools import cache

from tetris_suite.base.sockets import DEFAULT_PORT, format_address

COMMAND_VARIABLE = "TETRIS_COMMAND"
"""bin/tetris sets this to its own path."""


@cache
def program() -> str:
    """Return the command that runs this copy of the suite from any folder of this machine."""
    script = os.environ.get(COMMAND_VARIABLE) or f"{os.path.dirname(sys.executable)}/tetris"
    on_path = shutil.which("tetris")
    if on_path and os.path.realpath(on_path) == os.path.realpath(script):
        return "tetris"
    if os.access(script, os.X_OK):
        return _short(script)
    return f"{_short(sys.executable)} -m tetris_suite"


def join_command(host: str, port: int, options: Sequence[str] = (), elsewhere: bool = False) -> str:
    """Return the command that joins this engine.

    With `elsewhere` it is for another machine, where the suite is installed as plain `tetris`.
    """
    words = shlex.join(["join", short_address(host, port), *options])
    if elsewhere:
        return f"tetris {words}"
    return f"{program()} {words}"


def short_address(host: str, port: int) -> str:
    """Write an address as one would type it, which is without the port if that is the default."""
    if port == DEFAULT_PORT:
        return host
    return format_address(host, port)


def _short(path: str) -> str:
    """Quote a path for a shell, with `~` for the home folder."""
    home = os.path.expanduser("~/")
    if home != "/" and path.startswith(home):
        return "~/" + shlex.quote(path.removeprefix(home))
    return shlex.quote(path)
