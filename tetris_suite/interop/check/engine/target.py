"""The engine under test: one that we start, or one that is already listening."""

import socket

from tetris_suite.base import sockets
from tetris_suite.base.errors import LaunchError
from tetris_suite.interop.check.case import CannotRunError, SkipError
from tetris_suite.interop.check.logged_socket import REAL_TIME
from tetris_suite.launcher.child import Child
from tetris_suite.launcher.engines import start_for_test
from tetris_suite.launcher.supervisor import Supervisor


class RunningEngine:
    """An engine at an address. All that we can do for a new game is to connect again."""

    is_spawned = False
    clock = REAL_TIME

    def __init__(self, host: str, port: int) -> None:
        self._address = host, port

    def __str__(self) -> str:
        return sockets.format_address(*self._address)

    def another(self) -> "RunningEngine | None":
        return None

    def ensure_running(self) -> None:
        pass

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
        self._child: Child | None = None
        self._is_used = False

    def another(self) -> "SpawnedEngine":
        return SpawnedEngine(self._template)

    def ensure_running(self) -> None:
        if self._child and self._child.status is None:
            return
        self.close()
        self._supervisor = Supervisor()
        try:
            self._child, self._address = start_for_test(self._supervisor, self._template)
        except LaunchError as error:
            if self._is_used:  # What it has shown so far must still be reported.
                raise SkipError(f"It could not be started again: {error}") from None
            raise
        self._is_used = False

    def restart(self) -> None:
        if self._is_used:
            self.close()
        self.ensure_running()

    def close(self) -> None:
        supervisor, self._supervisor, self._child = self._supervisor, None, None
        if supervisor:
            supervisor.close()

    def connect(self) -> socket.socket:
        self._is_used = True
        return super().connect()
