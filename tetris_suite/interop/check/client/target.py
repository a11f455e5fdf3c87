"""Where the client under test comes from: a command that we run, or a person."""

import select
import socket
from collections.abc import Callable

from tetris_suite.base import sockets
from tetris_suite.base.errors import LaunchError
from tetris_suite.interop.check.case import CannotRunError
from tetris_suite.interop.check.client.connection import ClientConnection
from tetris_suite.interop.check.client.pty_process import PtyProcess
from tetris_suite.interop.check.logged_socket import wait
from tetris_suite.launcher import commands
from tetris_suite.launcher.readiness import PATIENCE

_TIME_TO_START, _TIME_TO_START_AGAIN = 300.0, 30.0


class SpawnedClient:
    """A client that the checker starts and types into."""

    timeout = 2.0  # Seconds from a key to its word.

    def __init__(self, template: str) -> None:
        if "{port}" not in template:
            raise CannotRunError("--cmd has no {port}. Put it where the client takes the port.")
        self._template = template

    def accept(self) -> ClientConnection | None:
        with sockets.listen(sockets.LOOPBACK, 0) as listener:
            terminal = PtyProcess(commands.foreign(self._template, *sockets.address_of(listener)))
            try:
                child = terminal.child
                wait([terminal], PATIENCE, lambda: _is_ready(listener) or child.status is not None)
                if _is_ready(listener):
                    return ClientConnection(listener.accept()[0], terminal)
                if child.status is not None:
                    raise child.failure("before it connected")
                what = f"the client did not connect within {PATIENCE:g} s."
                advice = "Put {host} and {port} where it takes them."
                raise LaunchError(f"{what} {advice}", child.output())
            except BaseException:
                terminal.close()
                raise

    def press(self, client: ClientConnection, key: str, purpose: str) -> None:
        if terminal := client.terminal:
            terminal.type(key.encode() + b"\n" * terminal.waits_for_enter)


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
        if _is_ready(self._listener, seconds):
            self._has_connected = True
            return ClientConnection(self._listener.accept()[0], None)
        if not self._has_connected:
            raise CannotRunError(f"no client came to {address} in {seconds:g} s. Start one sooner.")
        return None

    def press(self, client: ClientConnection, key: str, purpose: str) -> None:
        self._tell(f"Press {key.upper()} in the client, for {purpose}.")


def _is_ready(listener: socket.socket, seconds: float = 0) -> bool:
    return bool(select.select([listener], [], [], seconds)[0])
