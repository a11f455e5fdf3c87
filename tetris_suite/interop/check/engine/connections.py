"""Our connections to one game."""

from collections.abc import Callable

from tetris_suite.interop.check import logged_socket
from tetris_suite.interop.check.engine.decoder import BoardDecoder
from tetris_suite.interop.check.engine.target import RunningEngine
from tetris_suite.interop.check.evidence import transcript

TIMEOUT = 2.5
"""Seconds for an answer that is due."""
SHORT_WAIT = 0.2
"""Seconds for an answer that may never come. No verdict may depend on this being long enough."""


class EngineConnection(logged_socket.LoggedSocket):
    """One connection to the engine, with the board that its diffs have drawn."""

    def __init__(self, target: RunningEngine, who: str) -> None:
        self.stream = BoardDecoder()
        super().__init__(target.connect(), who, self.stream.feed, target.clock)


class Connections:
    def __init__(self, target: RunningEngine) -> None:
        self.all: list[EngineConnection] = []
        self._target = target

    def connect(self, who: str) -> EngineConnection:
        """Raises OSError."""
        self.all.append(EngineConnection(self._target, who))
        return self.all[-1]

    def now(self) -> float:
        return self._target.clock.now()

    def find(self, who: str) -> EngineConnection | None:
        return next((link for link in self.all if link.who == who and not link.closed), None)

    def wait(self, seconds: float, until: Callable[[], object] = bool) -> bool:
        return logged_socket.wait(self.all, seconds, until, self._target.clock)

    def traffic(self, *roles: str) -> str:
        links = [link for link in self.all if link.who in roles or not roles]
        return transcript(chunk for link in links for chunk in link.chunks)

    def close(self) -> None:
        for link in self.all:
            link.close()
