"""Programs side by side, in a tmux of their own.

We start a private tmux server, even inside the user's tmux, so that their sessions, options and
keys are left alone. Each program runs in a pane of its one window, and a tmux client on our
terminal shows that window.

A pane's program is a child of the tmux server, so we cannot wait for it as for our own. Instead,
tmux keeps a pane whose program has ended, and signals a channel named `died`. A second tmux client
waits on that channel, and so ends whenever a pane's program does. We then ask tmux for each pane's
exit status and text. A pane forgets most of a long traceback, so its stderr passes through us.
"""

import contextlib
import os
import shutil
import signal
import subprocess
import time
from collections.abc import Sequence
from typing import NamedTuple

from tetris_suite.base.errors import LaunchError
from tetris_suite.launcher.child import Child
from tetris_suite.launcher.output import TAIL_LINES, KeptOutput, plain_lines
from tetris_suite.launcher.reports import Reports
from tetris_suite.launcher.stderr_terminal import StderrTerminal
from tetris_suite.launcher.supervisor import Env, Supervisor, environment_for_child

_SET_UP = (
    ("set-option", "-g", "status", "off"),
    ("set-option", "-g", "prefix", "None"),
    ("set-option", "-s", "escape-time", "10"),
    ("set-option", "-s", "set-clipboard", "on"),  # A console may offer a shared game's link.
    # A dead pane keeps its last output for us to read.
    ("set-option", "-wg", "remain-on-exit", "on"),
    ("set-hook", "-g", "pane-died", "wait-for -S died"),
    # Every pane gets every key, and each console takes only its own.
    ("set-option", "-wg", "synchronize-panes", "on"),
    ("set-option", "-wg", "pane-border-style", "fg=colour244"),
    ("set-option", "-wg", "pane-active-border-style", "fg=colour244"),
)
_NEW_PANE_FACTS = "#{pane_id} #{pane_pid} #{pane_tty} #{pid} #{socket_path}"
_DEATH_FACTS = "#{pane_dead},#{pane_dead_status},#{pane_dead_signal}"
_WITH_STDERR_AT = ("/bin/sh", "-c", 'exec "$@" 2>"$0"')
"""A path and a command follow these words."""
_LOOKS_FOR_STATUS = 10
_TIME_BETWEEN_LOOKS = 0.05
_STDOUT = 1
_USUAL_SIZE = os.terminal_size((80, 24))
_COLUMNS_BESIDE_WELL = 19


def panes_that_fit(grid_width: int) -> int:
    """Return how many consoles fit side by side on our terminal, which is one at least."""
    console_width = 2 * grid_width + _COLUMNS_BESIDE_WELL
    # Each pane but the last has a border of one column.
    return max(1, (_terminal_size().columns + 1) // (console_width + 1))


class ProgramExit(NamedTuple):
    """A ProgramExit says how a program ended."""

    status: int
    """This is its exit status, or minus the signal that killed it."""
    output: list[str]
    """These are the last lines of its pane, or of what it wrote other than on our terminal."""
    error: LaunchError | None
    """One of our own programs reported this."""
    written: bytes
    """This has all of its stderr."""


class _PaneStderr:
    """A pane's stderr is a terminal of ours, which the program opens by its path."""

    def __init__(self) -> None:
        self._terminal = StderrTerminal(size_of=_STDOUT)
        self.path = os.ttyname(self._terminal.slave)
        self._kept = KeptOutput()
        self._is_finished = False

    def follow(self, screen_path: str | None) -> None:
        """Keep what the program writes, and show it on the terminal with this path, if any."""
        relay = None
        if screen_path:
            with contextlib.suppress(OSError):  # The program has ended already.
                relay = self._terminal.relay_to(os.open(screen_path, os.O_WRONLY | os.O_NOCTTY))
        self._kept.follow(self._terminal.master, relay)

    def finish(self) -> bytes:
        """Return all that the program wrote, now that it has ended."""
        if not self._is_finished:
            self._is_finished = True
            # Reading ends when nobody has this open. Until now, the program might not have.
            os.close(self._terminal.slave)
            self._kept.await_end()
        return self._kept.whole()


class Panes:
    """Panes are the programs in one private tmux server, each known by a name."""

    def __init__(self, supervisor: Supervisor, env: Env) -> None:
        self._supervisor = supervisor
        self._tmux = ["tmux", "-2", "-f", os.devnull, "-L", f"tetris-{os.getpid()}"]
        self._env = {**env, "TMUX": ""}  # tmux declines to run inside itself otherwise.
        self._pane_ids: dict[str, str] = {}
        self._stderrs: dict[str, _PaneStderr] = {}
        self._socket_path = ""
        self._server_pid: int | None = None

    def open(self, name: str, command: Sequence[str], shows_stderr: bool = False) -> int:
        """Start a program in a new pane on the right, and return its process id.

        Its stderr is kept. With `shows_stderr` it is shown too, as some programs draw there.
        """
        if not shutil.which(command[0]):
            raise LaunchError(
                f"cannot start the {name}: {command[0]} is no program. Check its command."
            )
        stderr = self._stderrs[name] = _PaneStderr()
        new_pane = ["-P", "-F", _NEW_PANE_FACTS, *_WITH_STDERR_AT, stderr.path, *command]
        if self._pane_ids:
            rightmost = list(self._pane_ids.values())[-1]
            split = ["split-window", "-d", "-h", "-t", rightmost, *new_pane]
            facts = self._run(split, ["select-layout", "even-horizontal"])
        else:
            size = _terminal_size()
            session = ["new-session", "-d", "-x", str(size.columns), "-y", str(size.lines)]
            facts = self._run(["start-server"], *_SET_UP, [*session, *new_pane])

        pane_id, pid, terminal, server_pid, self._socket_path = facts.strip().split(" ", maxsplit=4)
        stderr.follow(terminal if shows_stderr else None)
        self._pane_ids[name] = pane_id
        self._server_pid = int(server_pid)
        self._supervisor.adopt(self._server_pid)
        self._supervisor.adopt(int(pid))
        return int(pid)

    def show(self) -> Child:
        """Start the tmux client that shows the panes on our terminal."""
        return self._supervisor.start_on_terminal("tmux", [*self._tmux, "attach"], self._env)

    def watch(self) -> Child:
        """Start a child that ends when any pane's program does."""
        return self._supervisor.start("tmux watcher", [*self._tmux, "wait-for", "died"], self._env)

    def nudge(self) -> None:
        """Make tmux look for programs that have ended. Version 3.3 can miss their SIGCHLD."""
        if self._server_pid:
            with contextlib.suppress(OSError):
                os.kill(self._server_pid, signal.SIGCHLD)

    def exit_of(self, name: str) -> ProgramExit | None:
        """Return how this pane's program has ended, or None while it runs."""
        status = self._status_of(name)
        if status is None:
            return None
        # -J joins the lines that were wrapped, and -S adds some that have scrolled away.
        text = self._run(["capture-pane", "-p", "-J", "-S", "-50", "-t", self._pane_ids[name]])
        lines = [line for line in plain_lines(text.encode()) if "Pane is dead" not in line]
        reports = Reports()
        stderr = reports.take_from(self._stderrs[name].finish())
        return ProgramExit(status, lines[-TAIL_LINES:], reports.error, stderr)

    def close(self) -> None:
        """Give the terminal back. The supervisor ends the server and the programs."""
        with contextlib.suppress(LaunchError):  # With -E, tmux does not print "[detached]".
            self._run(["detach-client", "-s", "0", "-E", "true"])
        with contextlib.suppress(OSError):
            os.unlink(self._socket_path)

    def _status_of(self, name: str) -> int | None:
        # A pane can be dead a moment before its status is known.
        for _ in range(_LOOKS_FOR_STATUS):
            self.nudge()
            facts = self._run(["display", "-p", "-t", self._pane_ids[name], _DEATH_FACTS])
            is_dead, status, killer = facts.strip().split(",")
            if is_dead != "1":
                return None
            if status:
                return int(status)
            if killer:
                return -_signal_number(killer)
            time.sleep(_TIME_BETWEEN_LOOKS)
        # Before 3.3, tmux does not say which signal.
        raise LaunchError(f"the {name} was killed by a signal. Start again to go on.")

    def _run(self, *commands: Sequence[str]) -> str:
        """Have our tmux run these commands, and return what they print."""
        words: list[str] = []
        for command in commands:
            if words:
                words.append(";")
            words += map(_escaped, command)
        result = subprocess.run(
            [*self._tmux, *words],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            env=environment_for_child(self._env),
        )
        if result.returncode:
            raise tmux_failure(result.returncode, plain_lines(result.stderr))
        return result.stdout.decode(errors="replace")


def tmux_failure(status: int, output: list[str]) -> LaunchError:
    """Return the error for a tmux that has failed, with a remedy that fits what it said."""
    cause = " ".join(output) or f"status {status}"
    if "terminal" in cause or "terminfo" in cause:
        remedy = "set TERM=xterm-256color"
    else:
        remedy = "upgrade tmux"
    return LaunchError(f"tmux failed: {cause}. Play without --panes, or {remedy}.")


def _escaped(word: str) -> str:
    """Keep tmux from taking a word that ends in a semicolon for the end of a command."""
    if word.endswith(";"):
        return word.removesuffix(";") + r"\;"
    return word


def _signal_number(text: str) -> int:
    """Read a signal from tmux, which gives a name where the C library has one, as on macOS."""
    if text.isdigit():
        return int(text)
    return getattr(signal, f"SIG{text.upper()}", signal.SIGKILL)


def _terminal_size() -> os.terminal_size:
    """Return the size of our terminal. Some give 0 for what they do not know."""
    columns, lines = os.get_terminal_size(_STDOUT)
    return os.terminal_size((columns or _USUAL_SIZE.columns, lines or _USUAL_SIZE.lines))
