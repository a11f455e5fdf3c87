"""Child processes that never outlive their parent."""

import contextlib
import os
import signal
import subprocess
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from queue import Empty, SimpleQueue
from typing import NoReturn

from tetris_suite.base.errors import LaunchError, TetrisError
from tetris_suite.base.sockets import ADMIN_PASSWORD_VARIABLE, PASSWORD_VARIABLE
from tetris_suite.launcher import reports, watchdog
from tetris_suite.launcher.child import Child, failure
from tetris_suite.launcher.foreground import Foreground

Env = Mapping[str, str]
"""Variables to add to a child's environment."""

_GRACE = 1.5
_SECRETS = (PASSWORD_VARIABLE, ADMIN_PASSWORD_VARIABLE)


def environment_for_child(env: Env) -> dict[str, str]:
    """Return our environment with `env` added. A child gets no password that `env` lacks."""
    inherited = {name: value for name, value in os.environ.items() if name not in _SECRETS}
    return {**inherited, **env}


def exit_on_signals() -> None:
    """Make SIGTERM and SIGHUP unwind the stack, so that each Supervisor ends its children."""

    def leave(number: int, frame: object) -> NoReturn:
        raise SystemExit(128 + number)

    signal.signal(signal.SIGTERM, leave)
    signal.signal(signal.SIGHUP, leave)


class Supervisor:
    """A context manager. On leaving it, every child's whole process group is ended.

    Leaving it raises LaunchError if a child from `start_server` has failed, even as it stopped.
    With `shows_logs`, the stderr of a child that is away from our terminal is our own.
    """

    def __init__(self, shows_logs: bool = False) -> None:
        self.shows_logs = shows_logs
        self._log_stream = {"stderr": None} if shows_logs else {}
        self._children: list[Child] = []
        self._servers: list[Child] = []
        self._savers: list[Child] = []
        self._adopted: list[int] = []
        self._changes: SimpleQueue[Child] = SimpleQueue()
        self._foreground: tuple[Foreground, Child] | None = None
        orders, self._watchdog_pipe = os.pipe()
        self._watchdog = self._spawn(
            "watchdog", watchdog.COMMAND, {}, stdin=orders, start_new_session=True
        )
        os.close(orders)

    def __enter__(self) -> "Supervisor":
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        was_running = [server for server in self._servers if server.status is None]
        self.close()
        if isinstance(error, TetrisError):
            for later in self._failures(was_running):
                error.output = [*error.output, str(later), *later.output]
        elif not isinstance(error, Exception) and (failures := self._failures(self._servers)):
            raise failures[0]

    def start_server(
        self, name: str, command: Sequence[str], env: Env, listener: int, saves: bool
    ) -> Child:
        """Start one of our own servers, which takes over the descriptor `listener`.

        One that `saves` is given the time to do so when it is stopped.
        """
        child = self._spawn(
            name,
            command,
            env,
            stdin=subprocess.PIPE,
            pass_fds=[listener],
            start_new_session=True,
            preexec_fn=lambda: watchdog.register(self._watchdog_pipe, os.getpid(), saves),
            **self._log_stream,
        )
        self._children.append(child)
        self._servers.append(child)
        if saves:
            self._savers.append(child)
        return child

    def start(
        self,
        name: str,
        command: Sequence[str],
        env: Env,
        pty: int | None = None,
        cwd: os.PathLike[str] | None = None,
        pipes: tuple[int, int] | None = None,
    ) -> Child:
        """Start a child away from our terminal.

        With `pty`, the slave end of one, that is its terminal; `pipes` are its input and output.
        Otherwise its input stays open and silent, as some programs quit at the end of input, and
        its output is kept.
        """

        def prepare() -> None:
            watchdog.register(self._watchdog_pipe, os.getpid())
            if pty is not None:
                import fcntl
                import termios

                fcntl.ioctl(0, termios.TIOCSCTTY, 0)

        ends = pipes if pty is None else (pty, pty)
        streams = {"stdin": ends[0], "stdout": ends[1]} if ends else {"stdin": subprocess.PIPE}
        options = {"start_new_session": True, "preexec_fn": prepare}
        child = self._spawn(name, command, env, cwd=cwd, **options, **streams, **self._log_stream)
        self._children.append(child)
        return child

    def start_on_terminal(
        self, name: str, command: Sequence[str], env: Env, keep_stderr: bool = True
    ) -> Child:
        """Start the one child that has our terminal. Its stderr is kept, unless it draws there."""
        foreground = Foreground()

        def prepare() -> None:
            watchdog.register(self._watchdog_pipe, os.getpid())
            foreground.give_to(os.getpgrp())
            signal.signal(signal.SIGTTOU, signal.SIG_DFL)

        streams = {"stdout": None} if keep_stderr else {"stdout": None, "stderr": None}
        try:
            child = self._spawn(name, command, env, process_group=0, preexec_fn=prepare, **streams)
        except LaunchError:
            foreground.take_back(None, reset_screen=False)
            raise
        self._foreground = foreground, child
        foreground.on_continue = lambda: self._changes.put(child)
        self._children.append(child)
        return child

    def adopt(self, group: int) -> None:
        """Also end this process group, which someone else started for us."""
        watchdog.register(self._watchdog_pipe, group)
        self._adopted.append(group)

    def next_exit(self, seconds: float | None = None) -> Child | None:
        """The next child to end, each one once; None if none does in time."""
        end = None if seconds is None else time.monotonic() + seconds
        while True:
            try:
                child = self._changes.get(timeout=end and max(0, end - time.monotonic()))
            except Empty:
                return None
            if child is self._watchdog and child.status is not None:
                raise child.failure()
            if child.status is not None:
                return child
            if self._foreground and child is self._foreground[1]:
                stopped_by, child.stopped_by = child.stopped_by, None
                self._foreground[0].keep_up_with(child.pid, stopped_by)

    def close(self) -> None:
        with _uninterrupted():
            self._end_children()
        self._watchdog.signal(signal.SIGKILL)
        self._watchdog.wait(1)
        os.close(self._watchdog_pipe)
        if self._foreground:
            foreground, child = self._foreground
            foreground.take_back(child.pid, reset_screen=(child.status or 0) < 0)

    def _end_children(self) -> None:
        # Last in, first out: clients then see no engine vanish.
        for child in reversed(self._children):
            child.signal(signal.SIGTERM)
            child.signal(signal.SIGCONT)
            child.wait(0.1)
        self._signal_adopted(signal.SIGTERM)
        end = time.monotonic() + _GRACE
        for child in self._children:
            has_ended = child.wait(max(0, end - time.monotonic()))
            if not has_ended and child in self._savers:
                with contextlib.suppress(OSError):  # The terminal may have gone.
                    os.write(1, f"Waiting for the {child.name} to save its games...\n".encode())
                child.wait(watchdog.SAVING_TIME)
            child.signal(signal.SIGKILL)
            child.wait(1)
        self._signal_adopted(signal.SIGKILL)

    def _failures(self, servers: Sequence[Child]) -> list[LaunchError]:
        """A server that is stopped before it has set up its signal handlers has not failed."""
        return [
            failure(server.name, server.status, None if self._log_stream else server.output())
            for server in servers
            if server.status and server.status != -signal.SIGTERM
        ]

    def _signal_adopted(self, number: int) -> None:
        for group in self._adopted:
            with contextlib.suppress(OSError):
                os.killpg(group, number)

    def _spawn(self, name: str, command: Sequence[str], env: Env, **options: object) -> Child:
        output, sink = os.pipe()
        try:
            process = subprocess.Popen(  # type: ignore[call-overload]
                command,
                env=environment_for_child(env),
                **{"stdout": sink, "stderr": sink, **options},
            )
        except (OSError, ValueError) as error:
            os.close(output)
            cause = getattr(error, "strerror", error)
            raise LaunchError(
                f"cannot start the {name}: {command[0]}: {cause}. Check its command."
            ) from None
        finally:
            os.close(sink)
        return Child(
            name, process, output, self._changes.put, sends_reports=reports.OPTION in command
        )


@contextlib.contextmanager
def _uninterrupted() -> Iterator[None]:
    """Ignore a second Ctrl-C, which would leave the children's failures unreported."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    numbers = signal.SIGINT, signal.SIGTERM, signal.SIGHUP
    handlers = {number: signal.signal(number, signal.SIG_IGN) for number in numbers}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
