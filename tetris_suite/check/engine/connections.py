"""Our connections to one game."""

import select
from collections.abc import Callable

from tetris_suite.check import logged_socket
from tetris_suite.check.engine.decoder import BoardDecoder
from tetris_suite.check.engine.target import RunningEngine
from tetris_suite.check.evidence import transcript
from tetris_suite.protocol.enums import Role

_END_OF_BURST = 0.003
_LONGEST_BURST = 16


class EngineConnection(logged_socket.LoggedSocket):
    """One connection to the engine, with the board that its diffs have drawn."""

    def __init__(self, target: RunningEngine, who: str) -> None:
        self.stream = BoardDecoder()
        super().__init__(target.connect(), who, self.stream.feed)

    def read(self) -> None:
        """A diff may come record by record, so read a whole burst before judging the board."""
        for _ in range(_LONGEST_BURST):
            super().read()
            may_go_on = self.who == Role.PLAYER and not self.closed
            if not (may_go_on and select.select([self], [], [], _END_OF_BURST)[0]):
                return


class Connections:
    def __init__(self, target: RunningEngine) -> None:
        self.all: list[EngineConnection] = []
        self._target = target

    def connect(self, who: str) -> EngineConnection:
        """Raises OSError."""
        self.all.append(EngineConnection(self._target, who))
        return self.all[-1]

    def wait(self, seconds: float, until: Callable[[], object] = bool) -> bool:
        return logged_socket.wait(self.all, seconds, until)

    def traffic(self, *roles: str) -> str:
        all = [link for link in self.all if link.who in roles or not roles]
        return transcript(chunk for link in all for chunk in link.chunks)

    def close(self) -> None:
        for link in self.all:
            link.close()
