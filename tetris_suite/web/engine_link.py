"""One connection to the engine: the asyncio shell around the client library's `ClientCore`.

The core is a state machine with no socket and no clock, and it knows both protocols and how to
reconnect. This module feeds it bytes and the time. After each such step, `_settle` does what the
core now asks for: it opens or closes a socket, writes the core's bytes, and sets a timer.
"""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Protocol

from tetris_suite.base.sockets import is_this_machine
from tetris_suite.client import ClientError, ConnectionLostError, View
from tetris_suite.client.connection import ClientCore
from tetris_suite.client.listing import MAX_ROOMS, Reply
from tetris_suite.client.view import Link
from tetris_suite.core.protocol import messages as m
from tetris_suite.core.protocol.enums import Word

_MOST_EARLY_BYTES = 2**20
_MOST_ANSWER_LINES = 2 * MAX_ROOMS
_GOODBYE_TIME = 1
_READ_BUFFER = bytearray(4096)
"""The buffer is small, so that reading a long answer does not hold up other visitors' keys."""


def _do_nothing() -> None:
    pass


class DeadlineTimer:
    """A deadline timer calls `wake` at the earliest of the times that it has been set to.

    It is never put off, as waking early is harmless, and cheaper than moving a timer at every key.
    """

    def __init__(self, wake: Callable[[], None]) -> None:
        self._wake = wake
        self._handle: asyncio.TimerHandle | None = None

    def set(self, deadline: float | None) -> None:
        """Wake no later than this time on the event loop's clock. None changes nothing."""
        if deadline is None:
            return
        if self._handle:
            if self._handle.when() <= deadline:
                return
            self._handle.cancel()
        self._handle = asyncio.get_running_loop().call_at(deadline, self._on_time)

    def _on_time(self) -> None:
        self._handle = None
        self._wake()


class EngineReader(Protocol):
    """A reader is given all that happens on one socket to the engine."""

    def receive(self, data: bytes) -> None: ...

    def lose_socket(self) -> None: ...


class EngineSocket(asyncio.BufferedProtocol):
    """A socket passes what it reads to its `link`. Until it has one, it keeps `early_bytes`."""

    def __init__(self) -> None:
        self.link: EngineReader | None = None
        self.early_bytes = bytearray()
        self._has_new_bytes = asyncio.Event()
        self._is_lost = False

    async def wait_for_bytes(self) -> None:
        """Wait until `early_bytes` has grown, or the connection is lost."""
        self._has_new_bytes.clear()
        await self._has_new_bytes.wait()

    def hand_to(self, reader: EngineReader) -> None:
        """Tell a reader of all that has happened so far, and of all that happens from now on."""
        self.link = reader
        if self.early_bytes:
            reader.receive(bytes(self.early_bytes))
        if self._is_lost and self.link:
            reader.lose_socket()

    def close_if_unused(self) -> None:
        """Close the socket, unless a link has taken it."""
        if not self.link:
            self.transport.abort()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        assert isinstance(transport, asyncio.Transport)
        self.transport = transport
        # A connection that was reset at once has no peer.
        peer = transport.get_extra_info("peername") or ("", 0)
        self.host: str = peer[0]
        self.port: int = peer[1]
        own_host = transport.get_extra_info("sockname")[0]
        self.is_local = is_this_machine(self.host, own_host)

    def get_buffer(self, sizehint: int) -> bytearray:
        return _READ_BUFFER

    def buffer_updated(self, nbytes: int) -> None:
        data = bytes(_READ_BUFFER[:nbytes])
        if self.link:
            self.link.receive(data)
        elif len(self.early_bytes) < _MOST_EARLY_BYTES:
            self.early_bytes += data
            self._has_new_bytes.set()
        else:
            self.transport.abort()

    def connection_lost(self, exc: Exception | None) -> None:
        self._is_lost = True
        self._has_new_bytes.set()
        if self.link:
            self.link.lose_socket()


class AsyncEngineLink:
    """A link is one client of the engine. It outlasts its socket, as `redial` can open another."""

    def __init__(
        self,
        core: ClientCore,
        socket: EngineSocket,
        *,
        redial: Callable[[], Awaitable[EngineSocket]],
    ) -> None:
        self.core = core
        self.error: ClientError | None = None
        """A failure closes the link, and is kept here."""
        self.on_change: Callable[[], None] = _do_nothing
        """This is called after every step, whether or not the view has changed."""
        self._redial = redial
        self._loop = asyncio.get_running_loop()
        self._socket: EngineSocket | None = None
        self._reconnecting: asyncio.Task[None] | None = None
        self._timer = DeadlineTimer(self._wake)
        self._changed = asyncio.Event()
        self._adopt(socket)

    @property
    def view(self) -> View:
        return self.core.view

    @property
    def is_closed(self) -> bool:
        return self.core.view.link == Link.CLOSED

    def send(self, command: m.Command) -> None:
        """Send a command."""
        self._step(lambda now: self.core.send(command, now))

    def send_key(self, move: m.Command, number: int) -> None:
        """Send a move under the page's number for it, which `core.acknowledged` gives back."""
        self._step(lambda now: self.core.send_key(move, number, now))

    async def ask(self, question: m.Command | m.Request) -> Reply:
        """Return an extended engine's reply to a question, or raise ClientError."""
        reply = self.core.ask(question, self._loop.time(), max_lines=_MOST_ANSWER_LINES)
        self._settle()
        await self.until(lambda: not (reply.is_pending or self.is_closed))
        return reply

    async def until(self, condition: Callable[[], bool]) -> None:
        """Wait until a condition holds. Raise ClientError if the link closes first."""
        while True:
            if self.error:
                raise self.error
            if condition():
                return
            if self.is_closed:
                raise ConnectionLostError("the engine has closed the connection.")
            self._changed.clear()
            await self._changed.wait()

    def leave(self) -> None:
        """Say BYE and close. That ends a player's game, which `close` alone only pauses."""
        self.on_change = _do_nothing
        self.send(m.Command(Word.BYE))
        # An extended engine closes the connection itself, once it has read the word.
        delay = _GOODBYE_TIME if self.view.extended else 0
        self._loop.call_later(delay, self.close)

    def close(self) -> None:
        """Drop the connection for good."""
        self.on_change = _do_nothing
        self.core.close()
        self._settle()

    # The socket calls these two.

    def receive(self, data: bytes) -> None:
        """Pass bytes from the engine to the core."""
        self._step(lambda now: self.core.receive(data, now))

    def lose_socket(self, *, refused: bool = False) -> None:
        """Tell the core that its socket has ended, or that a new one could not be opened."""
        self._socket = None
        self._reconnecting = None
        self._step(lambda now: self.core.lost(now, refused=refused))

    def _wake(self) -> None:
        self._step(self.core.wake)

    def _step(self, action: Callable[[float], object]) -> None:
        """Call something in the core with the present time, and act on the result."""
        try:
            action(self._loop.time())
        except ClientError as error:
            self.error = error
        self._settle()

    def _settle(self) -> None:
        """Make the socket and the timer match the core, and tell whoever is waiting."""
        core = self.core
        if not core.wants_socket:
            self._drop_socket()
        elif self._socket:
            if core.outgoing:
                self._socket.transport.write(bytes(core.outgoing))
                core.outgoing.clear()
        elif not self._reconnecting:
            self._reconnecting = self._loop.create_task(self._reconnect())
        self._timer.set(core.deadline)
        self._changed.set()
        self.on_change()

    def _adopt(self, socket: EngineSocket) -> None:
        self._socket = socket
        self._reconnecting = None
        self._settle()
        if self._socket:
            socket.hand_to(self)

    async def _reconnect(self) -> None:
        try:
            socket = await self._redial()
        except OSError as error:
            self.lose_socket(refused=isinstance(error, ConnectionRefusedError))
        else:
            self._adopt(socket)

    def _drop_socket(self) -> None:
        if self._reconnecting:
            self._reconnecting.cancel()
            self._reconnecting = None
        if self._socket:
            self._socket.link = None
            self._socket.transport.abort()
            self._socket = None
