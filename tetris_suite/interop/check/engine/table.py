"""Our connections to one game."""

from collections.abc import Callable

from tetris_suite.interop.check import wire
from tetris_suite.interop.check.engine.stream import Stream
from tetris_suite.interop.check.engine.target import Target
from tetris_suite.interop.check.evidence import transcript


class Link(wire.Wire):
    def __init__(self, target: Target, who: str) -> None:
        self.stream = Stream()
        super().__init__(target.connect(), who, self.stream.feed)


class Table:
    def __init__(self, target: Target) -> None:
        self.links: list[Link] = []
        self._target = target

    def connect(self, who: str) -> Link:
        """Raises OSError."""
        self.links.append(Link(self._target, who))
        return self.links[-1]

    def wait(self, seconds: float, until: Callable[[], object] = bool) -> bool:
        return wire.wait(self.links, seconds, until)

    def traffic(self, *roles: str) -> str:
        links = [link for link in self.links if link.who in roles or not roles]
        return transcript(chunk for link in links for chunk in link.chunks)

    def close(self) -> None:
        for link in self.links:
            link.close()
