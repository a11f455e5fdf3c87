"""Where the client under test comes from: a command that we run, or a person."""

import socket
from collections.abc import Callable

from tetris_suite.base import sockets
from tetris_suite.base.errors import LaunchError
from tetris_suite.check.case import CannotRunError
from tetris_suite.check.client.connection import ClientConnection, accept
from tetris_suite.check.client.pty_process import PtyProcess
from tetris_suite.launcher import commands, readiness

_TIME_TO_START = 300.0
_TIME_TO_START_AGAIN = 30.0


class SpawnedClient:
    """A client that the checker starts and types into."""

    timeout = 2.0
    """Seconds from a key to its word."""

    def __init__(self, template: str) -> None:
        if "{port}" not in template:
            raise CannotRunError("--cmd has no {port}. Put it where the client takes the port.")
        self._template = template

    def accept(self) -> ClientConnection | None:
        with sockets.listen(sockets.LOOPBACK, 0) as listener:
            terminal = PtyProcess(commands.foreign(self._template, *sockets.address_of(listener)))
            try:
                if client := accept(listener, terminal, readiness.PATIENCE):
                    return client
                if terminal.child.status is not None:
                    raise terminal.child.failure("before it connected")
                raise LaunchError(
                    f"the client did not connect within {readiness.PATIENCE:g} s. "
                    "Put {host} and {port} where it takes them.",
                    terminal.child.output(),
                )
            except BaseException:
                terminal.close()
                raise

    def press(self, client: ClientConnection, key: str, purpose: str) -> None:
        if terminal := client.terminal:
            terminal.type(key.encode() + b"\n" * terminal.waits_for_enter)

    def close(self) -> None:
        pass


class ManualClient:
    """A client that a person starts, and presses the keys of when asked."""

    timeout = 30.0

    def __init__(self, listener: socket.socket, tell: Callable[[str], object]) -> None:
        self._listener = listener
        self._tell = tell
        self._has_connected = False

    def accept(self) -> ClientConnection | None:
        address = sockets.format_address(*sockets.address_of(self._listener))
        again = " again" * self._has_connected
        self._tell(f"Start the client{again}, as the player, on {address}.")
        seconds = _TIME_TO_START_AGAIN if self._has_connected else _TIME_TO_START
        client = accept(self._listener, None, seconds)
        if not client and not self._has_connected:
            raise CannotRunError(f"no client came to {address} in {seconds:g} s. Start one sooner.")
        self._has_connected = True
        return client

    def press(self, client: ClientConnection, key: str, purpose: str) -> None:
        self._tell(f"Press {key.upper()} in the client, for {purpose}.")

    def close(self) -> None:
        self._listener.close()
