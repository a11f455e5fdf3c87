"""One client on one engine: their processes, and the relay in front of the engine."""

import shlex
from contextlib import ExitStack, chdir, closing, suppress
from pathlib import Path
from time import monotonic
from typing import NamedTuple

from tetris_suite.base.errors import LaunchError
from tetris_suite.base.files import MEBIBYTE
from tetris_suite.core.protocol.dialect import Dialect
from tetris_suite.core.protocol.enums import Role
from tetris_suite.interop.check import logged_socket
from tetris_suite.interop.check.client.pty_process import PtyProcess
from tetris_suite.interop.check.client.target import did_not_connect
from tetris_suite.interop.check.evidence import transcript
from tetris_suite.interop.check.logged_socket import Condition, never
from tetris_suite.interop.matrix.relay import Relay
from tetris_suite.interop.matrix.results import Side
from tetris_suite.launcher import commands, readiness
from tetris_suite.launcher.child import Child
from tetris_suite.launcher.engines import start_for_test
from tetris_suite.launcher.specs import Port, ProxySpec
from tetris_suite.launcher.supervisor import Supervisor

_SLICE = 0.02
_LONGEST_GAME = 60.0
_MOST_MEBIBYTES = 1
_MOST_CONNECTIONS = 20
_TIME_TO_EXIT = 0.5
_TIME_TO_RECONNECT = 3
_TIME_TO_SET_UP_TERMINAL = 1.5


class PairError(Exception):
    """The pair does not work. The message is the cause."""


class Program(NamedTuple):
    """A program is a team's engine or client, which runs in the team's folder."""

    command: str
    folder: Path
    dialect: Dialect
    dialect_name: str | None = None
    """This is the dialect's file or its built-in name, as the proxy takes it."""


def proxy_between(engine: Program, client: Program, to: tuple[str, int], port: Port) -> ProxySpec:
    """Describe the proxy that translates for this pair, to an engine at the address `to`."""
    engine_host, engine_port = to
    return ProxySpec(
        engine_host=engine_host,
        engine_port=engine_port,
        port=port,
        engine_dialect=engine.dialect_name,
        client_dialect=client.dialect_name,
    )


class RunningPair:
    """A running pair is a chain: the client, perhaps our proxy, the relay, and the engine.

    Closing `stack` ends all of them. Starting one changes the working folder for a moment, so a
    process can have only one pair at a time.
    """

    def __init__(
        self, stack: ExitStack, engine: Program, client: Program, with_proxy: bool
    ) -> None:
        self.has_chooser = False
        self._engine_dialect = engine.dialect
        self._supervisor = stack.enter_context(Supervisor())
        with chdir(engine.folder):
            self._engine, address = start_for_test(self._supervisor, engine.command)
        self.relay = stack.enter_context(closing(Relay(address)))
        address = self.relay.address
        if with_proxy:
            proxy = proxy_between(engine, client, to=address, port="{port}")
            _, address = start_for_test(self._supervisor, shlex.join(commands.own(*proxy.argv())))
        with chdir(client.folder):
            terminal = PtyProcess(commands.foreign(client.command, *address))
        self.terminal = stack.enter_context(closing(terminal))
        self._deadline = monotonic() + _LONGEST_GAME

    def await_client(self) -> None:
        """Wait until the client has connected, and is ready for keys."""
        if not self.wait(readiness.PATIENCE, until=lambda: self.relay.links):
            raise did_not_connect(self.terminal)
        # Keys that come before it has set up its terminal may be thrown away.
        self.wait(_TIME_TO_SET_UP_TERMINAL, until=lambda: not self.terminal.waits_for_enter)

    def seat_chooser(self) -> None:
        """Join as the chooser, as some engines hold the game until a second client comes."""
        self.has_chooser = True
        greeting = self._engine_dialect.greeting_for(Role.CHOOSER)
        if greeting:
            greeting += self._engine_dialect.line_ending
        with suppress(OSError):  # The engine may take only one client.
            self.relay.add_visitor(greeting)

    def wait(self, seconds: float, until: Condition = never) -> bool:
        """Play on until the condition holds, and say if it does. Raise PairError if play stops."""
        for _ in range(max(1, round(seconds / _SLICE))):
            if logged_socket.wait([*self.relay.sources, self.terminal], _SLICE, until):
                return True
            self._keep_up()
        return False

    def traffic(self) -> str:
        """Show the last bytes that the engine sent and was sent."""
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
            if client.has_ended:
                raise _ended(client, "The client did not connect.")
        elif self.relay.link.closed_by is Side.ENGINE:
            raise _ended(self._engine, "The engine closed the connection.")
        elif self.relay.link.closed_by is Side.CLIENT:
            if not self._reconnects():
                raise _ended(client, "The client closed the connection.")
        elif self.relay.link.bytes_passed > _MOST_MEBIBYTES * MEBIBYTE:
            raise PairError(f"Over {_MOST_MEBIBYTES} MiB passed: one side sends without pause.")
        elif len(self.relay.links) > _MOST_CONNECTIONS:
            raise PairError(f"The client opened over {_MOST_CONNECTIONS} connections.")
        if monotonic() > self._deadline:
            raise PairError(f"The keys could not all be tried in {_LONGEST_GAME:g} s.")

    def _reconnects(self) -> bool:
        """Tell whether the client's first connection was only a trial, as a start script makes."""

        def is_settled() -> bool:
            self.relay.keep_up()
            return len(self.relay.links) > 1 or self.terminal.child.has_ended

        if len(self.relay.links) > 1:
            return False
        with suppress(OSError):
            logged_socket.wait([self.terminal], _TIME_TO_RECONNECT, until=is_settled)
        return len(self.relay.links) > 1


def _ended(child: Child, what: str) -> PairError:
    """Report what happened, and how the program ended if it has."""
    if not child.wait(_TIME_TO_EXIT):
        return PairError(what)
    return PairError(f"{what} {as_cause(child.failure())}")


def as_cause(error: LaunchError) -> str:
    """Write an error as a sentence, with the program's last output below it."""
    message = str(error)
    return "\n  ".join([message[:1].upper() + message[1:], *error.output])
