"""One client on one engine: their processes, and the relay in front of the engine."""

import shlex
from collections.abc import Callable, Sequence
from contextlib import ExitStack, chdir, closing, suppress
from pathlib import Path
from time import monotonic
from typing import NamedTuple

from tetris_suite.base import sockets
from tetris_suite.base.errors import LaunchError
from tetris_suite.core.protocol.dialect import Dialect
from tetris_suite.core.protocol.enums import Role
from tetris_suite.interop.check import logged_socket
from tetris_suite.interop.check.client.pty_process import PtyProcess
from tetris_suite.interop.check.evidence import transcript
from tetris_suite.interop.matrix.relay import Relay
from tetris_suite.launcher import commands, readiness
from tetris_suite.launcher.child import Child
from tetris_suite.launcher.engines import start_for_test
from tetris_suite.launcher.supervisor import Supervisor

_SLICE = 0.02
_LONGEST_GAME = 60.0
_MOST_BYTES = 1 << 20
_MOST_CONNECTIONS = 20
_TIME_TO_EXIT = 0.5


class PairError(Exception):
    """The pair does not work. The message is the cause."""


class Program(NamedTuple):
    command: str
    folder: Path
    dialect: Dialect


class RunningPair:
    """It changes the working folder for a moment, so a process can have only one at a time."""

    def __init__(
        self, stack: ExitStack, engine: Program, client: Program, proxy: Sequence[str] | None
    ) -> None:
        """`proxy` is its dialect options, or None for no proxy. `stack` ends all that starts."""
        self.has_chooser = False
        self._engine_dialect = engine.dialect
        self._supervisor = stack.enter_context(Supervisor())
        with chdir(engine.folder):
            self._engine, address = start_for_test(self._supervisor, engine.command)
        self.relay = stack.enter_context(closing(Relay(address)))
        address = self.relay.address
        if proxy is not None:
            to = sockets.format_address(*address)
            words = commands.own("proxy", "--port", "{port}", "--to", to, *proxy)
            _, address = start_for_test(self._supervisor, shlex.join(words))
        with chdir(client.folder):
            terminal = PtyProcess(commands.foreign(client.command, *address))
        self.terminal = stack.enter_context(closing(terminal))
        self._deadline = monotonic() + _LONGEST_GAME

    def await_client(self) -> None:
        if not self.wait(readiness.PATIENCE, lambda: self.relay.links):
            raise LaunchError(
                f"the client did not connect within {readiness.PATIENCE:g} s. "
                "Put {host} and {port} where it takes them.",
                self.terminal.child.output(),
            )
        # Keys that come before it has set up its terminal may be thrown away.
        self.wait(1.5, lambda: not self.terminal.waits_for_enter)

    def press(self, key: str) -> None:
        self.terminal.type(key.encode() + b"\n" * self.terminal.waits_for_enter)

    def seat_chooser(self) -> None:
        """Some engines hold the game until a second client comes."""
        if not self.has_chooser:
            self.has_chooser = True
            greeting = self._engine_dialect.greeting_for(Role.CHOOSER)
            with suppress(OSError):  # It may take only one client.
                self.relay.add_visitor(greeting and greeting + self._engine_dialect.line_ending)

    def wait(self, seconds: float, until: Callable[[], object] = bool) -> bool:
        """Returns whether the condition holds. Raises PairError if play cannot go on."""
        for _ in range(max(1, round(seconds / _SLICE))):
            if logged_socket.wait([*self.relay.sources, self.terminal], _SLICE, until):
                return True
            self._keep_up()
        return False

    def traffic(self) -> str:
        if not self.relay.links:
            return ""
        _, _, lines = transcript(self.relay.link.to_engine.chunks).partition("\n")
        return f"The last bytes on the engine's connection:\n{lines}"

    def _keep_up(self) -> None:
        try:
            self.relay.keep_up()
        except OSError:
            raise _ended(self._engine, "The engine refused the connection.") from None
        client = self.terminal.child
        if not self.relay.links:
            if client.status is not None:
                raise _ended(client, "The client did not connect.")
        elif closed_by := self.relay.link.closed_by:
            if closed_by == "client" and self._reconnects():
                return
            child = client if closed_by == "client" else self._engine
            raise _ended(child, f"The {closed_by} closed the connection.")
        elif self.relay.link.bytes_passed > _MOST_BYTES:
            raise PairError(f"Over {_MOST_BYTES >> 20} MiB passed: one side sends without pause.")
        elif len(self.relay.links) > _MOST_CONNECTIONS:
            raise PairError(f"The client opened over {_MOST_CONNECTIONS} connections.")
        if monotonic() > self._deadline:
            raise PairError(f"The keys could not all be tried in {_LONGEST_GAME:g} s.")

    def _reconnects(self) -> bool:
        """Whether its first connection was only a trial, such as a start script makes."""

        def is_settled() -> bool:
            self.relay.keep_up()
            return len(self.relay.links) > 1 or self.terminal.child.status is not None

        if len(self.relay.links) > 1:
            return False
        with suppress(OSError):
            logged_socket.wait([self.terminal], 3, is_settled)
        return len(self.relay.links) > 1


def _ended(child: Child, what: str) -> PairError:
    if not child.wait(_TIME_TO_EXIT):
        return PairError(what)
    return PairError(f"{what} {as_cause(child.failure())}")


def as_cause(error: LaunchError) -> str:
    message = str(error)
    return "\n  ".join([message[:1].upper() + message[1:], *error.output])
