"""Child processes that never outlive their parent.

Every child leads a process group of its own, so that whatever it starts can be ended with it. There
are three ways in which we ourselves can end, and each ends the children:

- Leaving the Supervisor's `with` block, by an exception too, calls `close`.
- SIGTERM and SIGHUP raise SystemExit, once `exit_on_signals` is called, and so leave that block.
- SIGKILL lets us do nothing, so the `watchdog` process does it. A child names itself to the
  watchdog between fork and exec. If we did so afterwards, we could be killed in between.

A child is first asked to stop, with SIGTERM, and is killed if it has not done so in time. The
engine gets much longer than the others, as it has games to save.
"""

import contextlib
import os
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from queue import Empty, SimpleQueue
from typing import Any, NoReturn

from tetris_suite.base.errors import LaunchError, TetrisError
from tetris_suite.base.sockets import (
    ADMIN_PASSWORD_VARIABLE,
    ADMIN_TICKET_VARIABLE,
    PASSWORD_VARIABLE,
)
from tetris_suite.launcher import reports, watchdog
from tetris_suite.launcher.child import SIGNAL_STATUS_BASE, Child, signal_group
from tetris_suite.launcher.foreground import Foreground
from tetris_suite.launcher.output import deaf_to_signals, write_all

Env = Mapping[str, str]
"""An Env has the variables to add to a child's environment."""

_SECRETS = (PASSWORD_VARIABLE, ADMIN_PASSWORD_VARIABLE, ADMIN_TICKET_VARIABLE)
_STDIN = 0
_STDOUT = 1
_STDERR = 2
_HEAD_START = 0.1
"""Each child has this many seconds to end before the next one is told to."""
_TIME_TO_DIE = 1.0


def environment_for_child(env: Env) -> dict[str, str]:
    """Return our environment with `env` added. A child gets no password that `env` lacks."""
    inherited = {name: value for name, value in os.environ.items() if name not in _SECRETS}
    return {**inherited, **env}


def exit_on_signals() -> None:
    """Make SIGTERM and SIGHUP unwind the stack, so that each Supervisor ends its children."""

    def leave(number: int, frame: object) -> NoReturn:
        raise SystemExit(SIGNAL_STATUS_BASE + number)

    signal.signal(signal.SIGTERM, leave)
    signal.signal(signal.SIGHUP, leave)


def exit_with_parent() -> None:
    """End this process, without a word to anyone, when its parent closes its input or is killed."""

    def wait_for_end_of_input() -> None:
        while os.read(_STDIN, 1):
            pass
        os._exit(0)

    with deaf_to_signals():
        threading.Thread(target=wait_for_end_of_input, daemon=True).start()


class Supervisor:
    """A supervisor starts children, and ends them all when its `with` block is left.

    Leaving raises LaunchError if a child from `start_server` has failed, even as it stopped.
    """

    def __init__(self, shows_logs: bool = False) -> None:
        self.shows_logs = shows_logs
        """What the servers write to their stderr is passed on to ours, as well as kept."""
        self._children: list[Child] = []
        self._servers: list[Child] = []
        self._savers: list[Child] = []
        self._adopted_groups: list[int] = []
        self._changes: SimpleQueue[Child] = SimpleQueue()
        self._foreground: Foreground | None = None
        self._on_terminal: Child | None = None

        reading_end, self._watchdog_pipe = os.pipe()
        self._watchdog = self._spawn(
            "watchdog", watchdog.COMMAND, env={}, stdin=reading_end, start_new_session=True
        )
        os.close(reading_end)

    def __enter__(self) -> "Supervisor":
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        still_running = [server for server in self._servers if not server.has_ended]
        self.close()
        if isinstance(error, TetrisError):
            # That error stays the main one, but the user must also learn of scores that were lost.
            for later in self._failures_of(still_running):
                error.output = [*error.output, str(later), *later.output]
        elif not isinstance(error, Exception):  # There was no error, or only a signal.
            failures = self._failures_of(self._servers)
            if failures:
                raise failures[0]

    # Starting

    def start(
        self,
        name: str,
        command: Sequence[str],
        env: Env,
        pty: int | None = None,
        cwd: os.PathLike[str] | None = None,
        pipes: tuple[int, int] | None = None,
        on_output: Callable[[bytes], None] | None = None,
    ) -> Child:
        """Start a child away from our terminal. Raises LaunchError.

        With `pty`, the slave end of one, that is its terminal. With `pipes`, those are its input
        and its output. With neither, its output is kept, and its input stays open and silent, as
        some programs quit at the end of input. Another thread gives `on_output` all that is kept.
        """

        def prepare() -> None:
            watchdog.register(self._watchdog_pipe, os.getpid())
            if pty is not None:
                _make_stdin_the_controlling_terminal()

        streams: dict[str, Any] = {"stdin": subprocess.PIPE}
        if pty is not None:
            streams.update(stdin=pty, stdout=pty)
        elif pipes is not None:
            streams["stdin"], streams["stdout"] = pipes
        child = self._spawn(
            name,
            command,
            env,
            on_output=on_output,
            cwd=cwd,
            start_new_session=True,
            preexec_fn=prepare,
            **streams,
        )
        self._children.append(child)
        return child

    def start_server(
        self,
        name: str,
        command: Sequence[str],
        env: Env,
        listener: int,
        saves: bool,
        other_fds: Sequence[int] = (),
    ) -> Child:
        """Start one of our own servers, which takes over `listener` and any `other_fds`.

        One that `saves` is given the time to do so when it is stopped.
        """

        def prepare() -> None:
            watchdog.register(self._watchdog_pipe, os.getpid(), saves)

        streams: dict[str, Any] = {"stdin": subprocess.PIPE}
        show_log = None
        if self.shows_logs:
            streams["stdout"] = subprocess.DEVNULL
            show_log = partial(write_all, _STDERR)
        child = self._spawn(
            name,
            command,
            env,
            on_output=show_log,
            pass_fds=[listener, *other_fds],
            start_new_session=True,
            preexec_fn=prepare,
            **streams,
        )
        self._children.append(child)
        self._servers.append(child)
        if saves:
            self._savers.append(child)
        return child

    def start_on_terminal(
        self, name: str, command: Sequence[str], env: Env, shows_stderr: bool = False
    ) -> Child:
        """Start the one child that has our terminal.

        Its stderr is kept. With `shows_stderr` it is shown too, as some programs draw there.
        """
        foreground = Foreground()

        def prepare() -> None:
            watchdog.register(self._watchdog_pipe, os.getpid())
            foreground.give_to(os.getpgrp())
            signal.signal(signal.SIGTTOU, signal.SIG_DFL)

        output_ends = None
        relay = None
        if shows_stderr:
            from tetris_suite.launcher.stderr_terminal import StderrTerminal

            stderr = StderrTerminal(size_of=_STDOUT)
            output_ends = stderr.master, stderr.slave
            relay = stderr.relay_to(_STDERR)
        try:
            child = self._spawn(
                name,
                command,
                env,
                on_output=relay,
                output_ends=output_ends,
                stdout=None,
                process_group=0,
                preexec_fn=prepare,
            )
        except LaunchError:
            foreground.take_back(child_group=None, reset_screen=False)
            raise
        foreground.on_continue = lambda: self._changes.put(child)
        self._foreground = foreground
        self._on_terminal = child
        self._children.append(child)
        return child

    def adopt(self, group: int) -> None:
        """Also end this process group, which someone else has started for us."""
        watchdog.register(self._watchdog_pipe, group)
        self._adopted_groups.append(group)

    def _spawn(
        self,
        name: str,
        command: Sequence[str],
        env: Env,
        on_output: Callable[[bytes], None] | None = None,
        output_ends: tuple[int, int] | None = None,
        **popen_options: Any,
    ) -> Child:
        """Start a process. Its Child keeps whichever of stdout and stderr the options leave out.

        Those go through a pipe, unless `output_ends` has other ends to read from and to write to.
        """
        reading_end, writing_end = output_ends or os.pipe()
        popen_options.setdefault("stdout", writing_end)
        popen_options.setdefault("stderr", writing_end)
        try:
            process = subprocess.Popen(command, env=environment_for_child(env), **popen_options)
        except (OSError, ValueError) as error:
            os.close(reading_end)
            cause = getattr(error, "strerror", error)
            raise LaunchError(
                f"cannot start the {name}: {command[0]}: {cause}. Check its command."
            ) from None
        finally:
            os.close(writing_end)
        return Child(
            name,
            process,
            output_pipe=reading_end,
            on_change=self._changes.put,
            sends_reports=reports.OPTION in command,
            on_output=on_output,
        )

    # Waiting

    def next_exit(self, seconds: float | None = None) -> Child | None:
        """Return the next child to end, or None if none does in time.

        While it waits, this also passes Ctrl-Z and `fg` between the shell and the child that has
        the terminal.
        """
        deadline = None if seconds is None else time.monotonic() + seconds
        while True:
            try:
                child = self._changes.get(timeout=_seconds_until(deadline))
            except Empty:
                return None
            if child.has_ended:
                if child is self._watchdog:
                    raise child.failure()
                return child
            if self._foreground and child is self._on_terminal:
                stopped_by = child.stopped_by
                child.stopped_by = None
                self._foreground.keep_up_with(child.pid, stopped_by)

    # Ending

    def close(self) -> None:
        """End every child's whole process group, and take the terminal back."""
        with _uninterrupted():
            self._ask_children_to_stop()
            self._kill_children_that_stay()
            for server in self._servers:
                server.await_last_output()
        self._watchdog.signal(signal.SIGKILL)
        self._watchdog.wait(_TIME_TO_DIE)
        os.close(self._watchdog_pipe)
        if self._foreground and self._on_terminal:
            # A child that was killed or has crashed has had no chance to tidy the screen.
            child = self._on_terminal
            status = child.status or 0
            is_untidy = status < 0 or (status > 0 and child.has_traceback)
            self._foreground.take_back(child.pid, reset_screen=is_untidy)

    def _ask_children_to_stop(self) -> None:
        # The last to start is the first to go, so that no client sees its engine vanish.
        for child in reversed(self._children):
            child.signal(signal.SIGTERM)
            child.signal(signal.SIGCONT)
            child.wait(_HEAD_START)
        for group in self._adopted_groups:
            signal_group(group, signal.SIGTERM)

    def _kill_children_that_stay(self) -> None:
        deadline = time.monotonic() + watchdog.GRACE
        for child in self._children:
            has_ended = child.wait(max(0, deadline - time.monotonic()))
            if not has_ended and child in self._savers:
                notice = f"Waiting for the {child.name} to save its games...\n"
                with contextlib.suppress(OSError):  # The terminal may have gone.
                    os.write(_STDOUT, notice.encode())
                child.wait(watchdog.SAVING_TIME)
            # Even a child that has ended may have left others in its group.
            child.signal(signal.SIGKILL)
            child.wait(_TIME_TO_DIE)
        for group in self._adopted_groups:
            signal_group(group, signal.SIGKILL)

    def _failures_of(self, servers: Sequence[Child]) -> list[LaunchError]:
        failures = []
        for server in servers:
            # SIGTERM kills a server that has not yet set up its handlers, which is no failure.
            if not server.status or server.status == -signal.SIGTERM:
                continue
            failures.append(server.failure())
        return failures


def _make_stdin_the_controlling_terminal() -> None:
    import fcntl
    import termios

    fcntl.ioctl(_STDIN, termios.TIOCSCTTY, 0)


def _seconds_until(deadline: float | None) -> float | None:
    if deadline is None:
        return None
    return max(0, deadline - time.monotonic())


@contextlib.contextmanager
def _uninterrupted() -> Iterator[None]:
    """Ignore a second Ctrl-C, which would leave the children's failures unreported."""
    if threading.current_thread() is not threading.main_thread():  # Only that may set handlers.
        yield
        return
    usual_handlers = {}
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        usual_handlers[number] = signal.signal(number, signal.SIG_IGN)
    try:
        yield
    finally:
        for number, handler in usual_handlers.items():
            signal.signal(number, handler)
