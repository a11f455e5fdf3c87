"""A socket that keeps its last bytes as evidence, and waiting on several such sockets at once.

The checker tells the time, and lets it pass, only through a `WireClock`. Given another clock, and
sockets to match, it checks a simulated engine without waiting for it.
"""

import contextlib
import select
import socket
import time
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from typing import Protocol

from tetris_suite.interop.check.evidence import Chunk

Condition = Callable[[], object]
"""A condition holds when it returns a true value."""

_CHUNKS_KEPT = 200
_READ_SIZE = 65536
_SEND_TIMEOUT = 2
_POLL_SECONDS = 0.01
_LONGEST_COUNTED_POLL = 5 * _POLL_SECONDS
# Where the system has this option, it spares us 40 ms a move on a peer that writes a diff in parts.
_QUICK_ACK = getattr(socket, "TCP_QUICKACK", None)


class Readable(Protocol):
    """A readable is a socket or a terminal that `wait` can read from."""

    closed: bool

    def fileno(self) -> int:
        """Return the file descriptor to wait on."""

    def read(self) -> None:
        """Take in whatever has arrived."""


class WireClock:
    """A wire clock tells the time, and lets it pass until some bytes arrive."""

    def now(self) -> float:
        """Return the seconds since some fixed moment."""
        return time.monotonic()

    def await_readable(self, sources: Sequence[Readable], seconds: float) -> list[Readable]:
        """Wait this long at most for something to arrive, and return the sources that have it."""
        readable, _, _ = select.select(sources, [], [], seconds)
        return readable


REAL_TIME = WireClock()


class LoggedSocket:
    """A logged socket hands what it reads to `on_data`, and keeps its last reads and writes."""

    def __init__(
        self,
        peer: socket.socket,
        who: str,
        on_data: Callable[[bytes], object],
        clock: WireClock = REAL_TIME,
    ) -> None:
        self.who = who
        self.closed = False
        self.read_at = 0.0
        self.chunks: deque[Chunk] = deque(maxlen=_CHUNKS_KEPT)
        self._socket = peer
        self._on_data = on_data
        self._clock = clock
        peer.settimeout(_SEND_TIMEOUT)
        self._turn_on(socket.TCP_NODELAY)

    def fileno(self) -> int:
        """Return the socket's file descriptor."""
        return self._socket.fileno()

    def send(self, data: bytes) -> None:
        """Send the bytes. If the peer has gone, `read` finds that out, after its last bytes."""
        self.chunks.append(Chunk(self._clock.now(), self.who, sent=True, data=data))
        with contextlib.suppress(OSError):
            self._socket.sendall(data)

    def read(self) -> None:
        """Take in the bytes that have arrived, or close the socket if the peer has closed it."""
        try:
            data = self._socket.recv(_READ_SIZE)
        except OSError:
            data = b""
        if not data:
            self.close()
            return
        if _QUICK_ACK:
            self._turn_on(_QUICK_ACK)
        self.read_at = self._clock.now()
        self.chunks.append(Chunk(self.read_at, self.who, sent=False, data=data))
        self._on_data(data)

    def close(self) -> None:
        """Close the socket. Its chunks are kept."""
        self.closed = True
        self._socket.close()

    def _turn_on(self, option: int) -> None:
        with contextlib.suppress(OSError):  # The peer may have gone already.
            self._socket.setsockopt(socket.IPPROTO_TCP, option, 1)


def never() -> bool:
    """Return False. With this as its condition, a wait takes all of its time."""
    return False


def changes(probe: Callable[[], object]) -> Callable[[], bool]:
    """Return the condition that `probe` gives something other than it does now."""
    before = probe()
    return lambda: probe() != before


def wait(
    sources: Iterable[Readable],
    seconds: float,
    until: Condition = never,
    clock: WireClock = REAL_TIME,
) -> bool:
    """Read from all the sources until the condition holds, and return whether it does.

    Time for which this process was not run is not counted, as the peer may not have run either.
    That is why the wait is made of short polls: one that took far too long shows such a stall.
    """
    sources = list(sources)
    poll_seconds = 0.0
    while True:
        start = clock.now()
        still_open = [source for source in sources if not source.closed]
        for source in clock.await_readable(still_open, poll_seconds):
            source.read()
        if until():
            return True
        if seconds <= 0:
            return False
        seconds -= min(clock.now() - start, _LONGEST_COUNTED_POLL)
        poll_seconds = max(0, min(seconds, _POLL_SECONDS))
