"""The engine under test: one that we start, or one that is already listening."""

import socket

from tetris_suite.base import sockets
from tetris_suite.check.case import CannotRunError
from tetris_suite.launcher.engines import TEST_ENV, start_foreign
from tetris_suite.launcher.supervisor import Supervisor


class RunningEngine:
    """An engine at an address. All that we can do for a new game is to connect again."""

    is_spawned = False

    def __init__(self, host: str, port: int) -> None:
        self._address = host, port

    def __str__(self) -> str:
        return sockets.format_address(*self._address)

    def restart(self) -> None:
        pass

    def close(self) -> None:
        pass

    def connect(self) -> socket.socket:
        """Raises OSError."""
        try:
            return socket.create_connection(self._address, timeout=5)
        except UnicodeError:
            raise OSError("no such host") from None


class SpawnedEngine(RunningEngine):
    """An engine that is started afresh for each game."""

    is_spawned = True

    def __init__(self, template: str) -> None:
        if "{port}" not in template:
            raise CannotRunError("--cmd has no {port}. Put it where the engine takes its port.")
        self._template = template
        self._supervisor: Supervisor | None = None

    def restart(self) -> None:
        self.close()
        self._supervisor = Supervisor()
        listener = sockets.listen(sockets.LOOPBACK, 0)
        _, port = sockets.address_of(listener)
        _, host = start_foreign(self._supervisor, listener, self._template, TEST_ENV)
        self._address = sockets.local_host(host), port

    def close(self) -> None:
        if self._supervisor:
            self._supervisor.close()
            self._supervisor = None
