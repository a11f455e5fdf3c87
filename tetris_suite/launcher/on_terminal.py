"""Run one of our commands on the user's terminal, for a screen that comes back afterwards."""

import contextlib
import os
import subprocess
import sys
import termios
from collections.abc import Mapping, Sequence

from tetris_suite.base.errors import LaunchError
from tetris_suite.launcher import commands
from tetris_suite.launcher.child import failure
from tetris_suite.launcher.output import plain_lines
from tetris_suite.launcher.reports import Reports


def run_on_terminal(arguments: Sequence[str], env: Mapping[str, str] | None = None) -> list[str]:
    """Run `tetris ARGUMENTS` to its end, and return what went wrong. `env` adds variables."""
    command = commands.own(*arguments, reports=True)
    terminal_modes = termios.tcgetattr(sys.stdin)
    # The child stays in our process group, so that Ctrl-Z and `fg` reach us both.
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, env={**os.environ, **(env or {})}
    ) as child:
        try:
            _, stderr = child.communicate()
        finally:  # A signal may be ending us.
            child.terminate()
            child.wait()
    with contextlib.suppress(termios.error):
        # This also drops unread keys: a held Q must not end the caller's screen too.
        termios.tcsetattr(sys.stdin, termios.TCSAFLUSH, terminal_modes)
    return problems_of(child.returncode, stderr)


def problems_of(status: int, stderr: bytes) -> list[str]:
    """Return what the user should be told of a command that has ended with this status.

    The caller's screen has no room for a traceback, so that is printed on the terminal's own.
    """
    reports = Reports()
    other_output = reports.take_from(stderr)
    if reports.error:
        return [*reports.warnings, *_in_short(reports.error)]
    if status == 0:
        return reports.warnings or [line.strip() for line in plain_lines(other_output)]
    from tetris_suite.launcher import crashes

    # A command that crashed has left a traceback, and one that was killed has left nothing.
    return _in_short(failure("game", status, crashes.record("game", other_output).lines or None))


def _in_short(error: LaunchError) -> list[str]:
    """Print an error that has output. Return its message, its cause and the file that has more."""
    from tetris_suite.launcher.tracebacks import error_line

    if not error.output:
        return [str(error)]
    print(error, *error.output, sep="\n  ", flush=True)
    *output, last_line = error.output
    if cause := error_line("\n".join(output)):
        return [f'{error} "{cause}".', last_line]
    return [str(error), last_line]
