"""A socket that keeps its last bytes as evidence, and waiting on several at once."""

import contextlib
import select
import socket
from collections import deque
from collections.abc import Callable, Iterable
from time import monotonic
from typing import Protocol

from tetris_suite.interop.check.evidence import Chunk

_CHUNKS_KEPT = 200
_POLL = 0.01
# Where the system has it, this spares us 40 ms a move on a peer that writes a diff in parts.
_QUICK_ACK = getattr(socket, "TCP_QUICKACK", None)


class Readable(Protocol):
    closed: bool

    def fileno(self) -> int: ...

    def read(self) -> None: ...


class LoggedSocket:
    def __init__(self, peer: socket.socket, who: str, on_data: Callable[[bytes], object]) -> None:
        self.who = who
        self.closed = False
        self.read_at = 0.0
        self.chunks: deque[Chunk] = deque(maxlen=_CHUNKS_KEPT)
        self._socket = peer
        self._on_data = on_data
        peer.settimeout(2)
        with contextlib.suppress(OSError):  # The peer may have gone already.
            peer.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    def fileno(self) -> int:
        return self._socket.fileno()

    def send(self, data: bytes) -> None:
        self.chunks.append(Chunk(monotonic(), self.who, True, data))
        with contextlib.suppress(OSError):  # Reading will find the end, after any last bytes.
            self._socket.sendall(data)

    def read(self) -> None:
        try:
            data = self._socket.recv(65536)
        except OSError:
            data = b""
        if not data:
            self.close()
            return
        if _QUICK_ACK:
            with contextlib.suppress(OSError):
                self._socket.setsockopt(socket.IPPROTO_TCP, _QUICK_ACK, 1)
        self.read_at = monotonic()
        self.chunks.append(Chunk(self.read_at, self.who, False, data))
        self._on_data(data)

    def close(self) -> None:
        self.closed = True
        self._socket.close()


def wait(sources: Iterable[Readable], seconds: float, until: Callable[[], object] = bool) -> bool:
    """Read from all the sources until the condition holds, and return whether it does.

    Time for which this process was not run is not counted: the peer may not have run either.
    """
    sources = list(sources)
    pause = 0.0
    while True:
        start = monotonic()
        ready, _, _ = select.select([s for s in sources if not s.closed], [], [], pause)
        for source in ready:
            source.read()
        if until():
            return True
        if seconds <= 0:
            return False
        seconds -= min(monotonic() - start, 5 * _POLL)
        pause = max(0, min(seconds, _POLL))


def changes(probe: Callable[[], object]) -> Callable[[], bool]:
    """The condition that `probe` gives something other than it does now."""
    before = probe()
    return lambda: probe() != before
