"""The asyncio shell around a ClientCore: one connection to the engine."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial

from tetris_suite.base.sockets import is_this_machine
from tetris_suite.client import ClientError, ConnectionLostError, View
from tetris_suite.client.connection import ClientCore
from tetris_suite.client.view import Link
from tetris_suite.core.protocol import messages as m

_MAX_EARLY_BYTES = 2**20
_LONGEST_ANSWER = 200_000
"""In lines. That is twice the most rooms that an engine can be given."""
_GOODBYE_TIME = 1
_READ_BUFFER = bytearray(4096)
"""Small, so that a long answer does not hold up other visitors' keys."""


class EngineSocket(asyncio.BufferedProtocol):
    """It keeps what arrives until it has a `link`."""

    def __init__(self) -> None:
        self.link: EngineLink | None = None
        self.early = bytearray()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        assert isinstance(transport, asyncio.Transport)
        self.transport = transport
        self.peer: tuple[str, int] = (transport.get_extra_info("peername") or ("", 0))[:2]
        self.is_local = is_this_machine(self.peer[0], transport.get_extra_info("sockname")[0])

    def get_buffer(self, sizehint: int) -> bytearray:
        return _READ_BUFFER

    def buffer_updated(self, nbytes: int) -> None:
        data = bytes(_READ_BUFFER[:nbytes])
        if self.link:
            self.link.receive(data)
        elif len(self.early) < _MAX_EARLY_BYTES:
            self.early += data
        else:
            self.transport.abort()

    def close_if_unused(self) -> None:
        if not self.link:
            self.transport.abort()

    def connection_lost(self, exc: Exception | None) -> None:
        if self.link:
            self.link.lose_socket()


class EngineLink:
    """`dial` opens a socket for reconnecting. A failure is kept in `error`, and closes the link."""

    def __init__(
        self,
        core: ClientCore,
        socket: EngineSocket,
        dial: Callable[[], Awaitable[EngineSocket]],
        password: str | None,
    ) -> None:
        self.core = core
        self.password = password
        self.error: ClientError | None = None
        self.on_change: Callable[[], None] = lambda: None
        self._dial = dial
        self._loop = asyncio.get_running_loop()
        self._socket: EngineSocket | None = None
        self._dialling: asyncio.Task[None] | None = None
        self._timer: asyncio.TimerHandle | None = None
        self._changed, self._asking = asyncio.Event(), asyncio.Lock()
        self._answer: list[m.EngineMessage] | None = None
        self._adopt(socket)

    @property
    def view(self) -> View:
        return self.core.view

    @property
    def is_closed(self) -> bool:
        return self.core.view.link == Link.CLOSED

    def send(self, command: m.Command, pings: bool = False) -> None:
        def step(now: float) -> None:
            self.core.send(command, now)
            if pings:
                self.core.ping(now)

        self._run(step)

    @property
    def pongs(self) -> int:
        return self.core.heartbeat.pongs

    async def ask(self, question: m.Command | m.Request) -> list[m.EngineMessage]:
        """All that an extended engine sends until it has answered."""
        async with self._asking:
            answer = self._answer = []
            self.core.request(question)
            self._run(self.core.ping)
            ours = self.core.heartbeat.pings
            await self.until(lambda: self.pongs >= ours and not self.is_closed)
            self._answer = None
        return answer

    async def until(self, holds: Callable[[], bool]) -> None:
        """Raises ClientError if the link closes first."""
        while not (self.error is None and holds()):
            if self.is_closed:
                raise self.error or ConnectionLostError("the engine has closed the connection.")
            self._changed.clear()
            await self._changed.wait()

    def leave(self) -> None:
        """Send BYE, which ends a player's game. `close` only pauses it."""
        self.on_change = lambda: None
        self.send(m.Command("BYE"))
        self._loop.call_later(_GOODBYE_TIME * self.view.extended, self.close)

    def close(self) -> None:
        self.on_change = lambda: None
        self._run(lambda now: self.core.close())

    def receive(self, data: bytes) -> None:
        # In two steps, so that there is a view with just the keys that the PONG answers.
        end = data.find(b"\n", at) + 1 if (at := data.rfind(b"PONG ")) >= 0 else 0
        for part in (data[:end], data[end:]):
            if part and self._socket:
                self._run(partial(self._receive, part))

    def lose_socket(self, refused: bool = False) -> None:
        self._socket = self._dialling = None
        self._run(partial(self.core.lost, refused=refused))

    def _receive(self, data: bytes, now: float) -> None:
        messages = self.core.receive(data, now)
        if self._answer is not None and len(self._answer) < _LONGEST_ANSWER:
            self._answer += messages

    def _adopt(self, socket: EngineSocket) -> None:
        self._socket, self._dialling, socket.link = socket, None, self
        self._run(lambda now: None)
        self.receive(bytes(socket.early))

    async def _reconnect(self) -> None:
        try:
            self._adopt(await self._dial())
        except OSError as error:
            self.lose_socket(refused=isinstance(error, ConnectionRefusedError))

    def _wake(self) -> None:
        self._timer = None
        self._run(self.core.wake)

    def _run(self, step: Callable[[float], object]) -> None:
        """Take one step in the core, and make the socket and the timer match it."""
        core = self.core
        try:
            step(self._loop.time())
        except ClientError as error:
            self.error = error
        if not core.wants_socket:
            self._drop_socket()
        elif not (self._socket or self._dialling):
            self._dialling = self._loop.create_task(self._reconnect())
        elif self._socket and core.outgoing:
            self._socket.transport.write(bytes(core.outgoing))
            core.outgoing.clear()
        # A timer that fires early is harmless, and cheaper than moving it at every key.
        if (due := core.deadline) is not None and (not self._timer or due < self._timer.when()):
            if self._timer:
                self._timer.cancel()
            self._timer = self._loop.call_at(due, self._wake)
        self._changed.set()
        self.on_change()

    def _drop_socket(self) -> None:
        if self._dialling:
            self._dialling.cancel()
        if self._socket:
            self._socket.link = None
            self._socket.transport.abort()
        self._socket = self._dialling = None
