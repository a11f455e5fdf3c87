"""Programs side by side in a tmux of their own, which leaves the user's sessions and keys alone."""

import contextlib
import os
import signal
import subprocess
import time
from collections.abc import Sequence

from tetris_suite.base.errors import LaunchError
from tetris_suite.launcher.child import Child, plain_lines
from tetris_suite.launcher.supervisor import Env, Supervisor, environment_for_child

_SET_UP = (
    ("set-option", "-g", "status", "off"),
    ("set-option", "-g", "prefix", "None"),
    ("set-option", "-s", "escape-time", "10"),
    # A dead pane keeps its last output for us to read.
    ("set-option", "-wg", "remain-on-exit", "on"),
    ("set-hook", "-g", "pane-died", "wait-for -S died"),
    # Every pane gets every key, and each console takes only its own.
    ("set-option", "-wg", "synchronize-panes", "on"),
    ("set-option", "-wg", "pane-border-style", "fg=colour244"),
    ("set-option", "-wg", "pane-active-border-style", "fg=colour244"),
)


class Panes:
    def __init__(self, supervisor: Supervisor, env: Env) -> None:
        self._supervisor = supervisor
        self._tmux = ["tmux", "-2", "-f", os.devnull, "-L", f"tetris-{os.getpid()}"]
        self._env = {**env, "TMUX": ""}  # tmux declines to run inside itself otherwise.
        self._ids: dict[str, str] = {}
        self._socket = ""
        self._server: int | None = None

    def open(self, name: str, command: Sequence[str]) -> int:
        """Start a program in a new pane, and return its process id."""
        # With one word, tmux would use a shell; `env` makes sure of two.
        start = ["-P", "-F", "#{pane_id} #{pane_pid} #{pid} #{socket_path}", "env", *command]
        if self._ids:
            last = list(self._ids.values())[-1]
            split = ["split-window", "-d", "-h", "-t", last, *start]
            answer = self._run(split, ["select-layout", "even-horizontal"])
        else:
            columns, rows = os.get_terminal_size(1)
            size = ["-x", str(columns or 80), "-y", str(rows or 24)]
            answer = self._run(["start-server"], *_SET_UP, ["new-session", "-d", *size, *start])
        self._ids[name], pid, server, self._socket = answer.strip().split(" ", 3)
        self._server = int(server)
        self._supervisor.adopt(self._server)
        self._supervisor.adopt(int(pid))
        return int(pid)

    def show(self) -> Child:
        return self._supervisor.start_on_terminal("tmux", [*self._tmux, "attach"], self._env)

    def watch(self) -> Child:
        """A child that ends when any pane's does."""
        return self._supervisor.start("tmux watcher", [*self._tmux, "wait-for", "died"], self._env)

    def nudge(self) -> None:
        """tmux 3.3 can miss a pane's SIGCHLD, and then never learns that it ended."""
        if self._server:
            with contextlib.suppress(OSError):
                os.kill(self._server, signal.SIGCHLD)

    def ending(self, name: str) -> tuple[int, list[str]] | None:
        """The exit status and the last lines of this pane's program, if it has ended."""
        pane = self._ids[name]
        facts = "#{pane_dead},#{pane_dead_status},#{pane_dead_signal}"
        # A pane can be dead a moment before its status is known.
        for _ in range(10):
            self.nudge()
            dead, status, killer = (
                self._run(["display", "-p", "-t", pane, facts]).strip().split(",")
            )
            if dead != "1":
                return None
            if status or killer:
                break
            time.sleep(0.05)
        else:  # Before 3.3, tmux does not say which signal.
            raise LaunchError(f"the {name} was killed by a signal. Start again to go on.")
        text = self._run(["capture-pane", "-p", "-J", "-S", "-50", "-t", pane])
        lines = [line for line in plain_lines(text.encode()) if "Pane is dead" not in line]
        # Where the C library has names for signals, as on macOS, tmux gives one.
        number = int(killer) if killer.isdigit() else getattr(signal, f"SIG{killer.upper()}", 9)
        return int(status) if status else -number, lines[-12:]

    def close(self) -> None:
        with contextlib.suppress(LaunchError):  # With -E, tmux does not announce it.
            self._run(["detach-client", "-s", "0", "-E", "true"])
        with contextlib.suppress(OSError):
            os.unlink(self._socket)

    def _run(self, *commands: Sequence[str]) -> str:
        # tmux takes a word that ends in a semicolon for the end of a command.
        words = [
            word
            for command in commands
            for word in (";", *(w[:-1] + r"\;" if w.endswith(";") else w for w in command))
        ]
        result = subprocess.run(
            [*self._tmux, *words[1:]],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            env=environment_for_child(self._env),
        )
        if result.returncode:
            raise tmux_failure(result.returncode, plain_lines(result.stderr))
        return result.stdout.decode(errors="replace")


def tmux_failure(status: int, output: list[str]) -> LaunchError:
    cause = " ".join(output) or f"status {status}"
    blames_term = "terminal" in cause or "terminfo" in cause
    remedy = "set TERM=xterm-256color" if blames_term else "upgrade tmux"
    return LaunchError(f"tmux failed: {cause}. Play without --panes, or {remedy}.")
