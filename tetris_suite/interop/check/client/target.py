"""Where the client under test comes from: a command that we run, or a person."""

import select
import socket
from collections.abc import Callable
from typing import Protocol

from tetris_suite.base import sockets
from tetris_suite.base.errors import LaunchError
from tetris_suite.interop.check.case import CannotRunError
from tetris_suite.interop.check.client.connection import ClientConnection
from tetris_suite.interop.check.client.pty_process import PtyProcess
from tetris_suite.interop.check.logged_socket import wait
from tetris_suite.launcher import commands
from tetris_suite.launcher.readiness import PATIENCE

_TIME_TO_START = 300.0
_TIME_TO_START_AGAIN = 30.0


class ClientTarget(Protocol):
    """A target starts the client under test, and presses its keys."""

    timeout: float
    """A key's word has to come within this many seconds."""

    def accept(self) -> ClientConnection | None:
        """Return a new run of the client, or None if it does not come again."""

    def press(self, client: ClientConnection, key: str, purpose: str) -> None:
        """Press a key, which is meant to send the word `purpose`."""


class SpawnedClient:
    """This target is a command, which the checker starts and types into."""

    timeout = 2.0

    def __init__(self, template: str) -> None:
        if "{port}" not in template:
            raise CannotRunError("--cmd has no {port}. Put it where the client takes the port.")
        self._template = template

    def accept(self) -> ClientConnection | None:
        with sockets.listen(sockets.LOOPBACK, port=0) as listener:
            host, port = sockets.address_of(listener)
            terminal = PtyProcess(commands.foreign(self._template, host, port))
            try:
                return ClientConnection(_await_connection(listener, terminal), terminal)
            except BaseException:
                terminal.close()
                raise

    def press(self, client: ClientConnection, key: str, purpose: str) -> None:
        if client.terminal:
            client.terminal.press(key)


class ManualClient:
    """This target is a person, who starts the client and presses its keys when asked."""

    timeout = 30.0

    def __init__(self, listener: socket.socket, tell: Callable[[str], object]) -> None:
        self._listener = listener
        self._tell = tell
        self._has_connected = False

    def accept(self) -> ClientConnection | None:
        address = sockets.format_address(*sockets.address_of(self._listener))
        if self._has_connected:
            self._tell(f"Start the client again, as the player, on {address}.")
            if not _has_caller(self._listener, _TIME_TO_START_AGAIN):
                return None
        else:
            self._tell(f"Start the client, as the player, on {address}.")
            if not _has_caller(self._listener, _TIME_TO_START):
                problem = f"no client came to {address} in {_TIME_TO_START:g} s"
                raise CannotRunError(f"{problem}. Start one sooner.")
        self._has_connected = True
        peer, _ = self._listener.accept()
        return ClientConnection(peer, terminal=None)

    def press(self, client: ClientConnection, key: str, purpose: str) -> None:
        self._tell(f"Press {key.upper()} in the client, for {purpose}.")


def did_not_connect(terminal: PtyProcess) -> LaunchError:
    """Return the error for a client that is running, but has not connected in time."""
    return LaunchError(
        f"the client did not connect within {PATIENCE:g} s. "
        "Put {host} and {port} where it takes them.",
        terminal.crash().lines,
    )


def _await_connection(listener: socket.socket, terminal: PtyProcess) -> socket.socket:
    child = terminal.child
    wait([terminal], PATIENCE, until=lambda: _has_caller(listener) or child.has_ended)
    if _has_caller(listener):
        peer, _ = listener.accept()
        return peer
    if child.has_ended:
        raise child.failure("before it connected")
    raise did_not_connect(terminal)


def _has_caller(listener: socket.socket, seconds: float = 0) -> bool:
    readable, _, _ = select.select([listener], [], [], seconds)
    return bool(readable)
