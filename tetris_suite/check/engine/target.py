"""The engine under test: one that we start, or one that is already listening."""

import socket

from tetris_suite.base import sockets
from tetris_suite.check.case import CannotRunError
from tetris_suite.launcher import commands, readiness
from tetris_suite.launcher.engines import ON_TRIAL
from tetris_suite.launcher.supervisor import Crew


class Target:
    """An engine at an address. All that we can do for a new game is to connect again."""

    is_ours_alone = False

    def __init__(self, host: str, port: int) -> None:
        self._address = host, port

    def __str__(self) -> str:
        return sockets.format_address(*self._address)

    def renew(self) -> None:
        pass

    def close(self) -> None:
        pass

    def connect(self) -> socket.socket:
        """Raises OSError."""
        try:
            return socket.create_connection(self._address, timeout=5)
        except UnicodeError:
            raise OSError("no such host") from None


class Command(Target):
    """An engine that is started afresh for each game."""

    is_ours_alone = True

    def __init__(self, template: str) -> None:
        if "{port}" not in template:
            raise CannotRunError("--cmd has no {port}. Put it where the engine takes its port.")
        self._template = template
        self._crew: Crew | None = None

    def renew(self) -> None:
        self.close()
        self._crew = Crew()
        port = readiness.free_port()
        command = commands.foreign(self._template, sockets.LOOPBACK, port)
        engine = self._crew.start("engine", command, ON_TRIAL)
        self._address = sockets.local_host(readiness.await_listening(engine, port)), port

    def close(self) -> None:
        if self._crew:
            self._crew.close()
            self._crew = None
