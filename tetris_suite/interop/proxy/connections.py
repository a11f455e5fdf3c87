"""The proxy's connections: one from each client, paired with one to the engine."""

import asyncio
import contextlib
import socket

from tetris_suite.client.quiz_stream import QuizStream
from tetris_suite.core.protocol import messages as m
from tetris_suite.core.protocol.client_decoder import ClientDecoder
from tetris_suite.core.protocol.dialect import Dialect
from tetris_suite.core.protocol.enums import ROLES, Role
from tetris_suite.core.protocol.extended_codec import encode
from tetris_suite.interop.proxy.trace import Trace
from tetris_suite.interop.proxy.translators import ClientTranslator, EngineTranslator, Messages

Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]

_READ_SIZE = 4096
_MAX_EARLY_WORDS = 2000
"""More than one read can hold. Words pile up only while a client waits for its role."""
_LARGEST_BACKLOG = 256 * 1024
# Closing with input unread resets the connection, which can discard what was last sent.
_LINGER = 1.0


class TracedSocket:
    """One socket, traced. Writing never waits."""

    def __init__(self, streams: Streams, peer: str, number: int, trace: Trace) -> None:
        self.number = number
        self._reader, self._writer = streams
        self._peer = peer
        self._trace = trace
        self._ended = False
        with contextlib.suppress(OSError):
            sock = self._writer.get_extra_info("socket")
            sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    def note(self, text: str) -> None:
        self._trace.note(self.number, text)

    async def read(self) -> bytes:
        """Empty at the end of the stream."""
        try:
            data = await self._reader.read(_READ_SIZE)
        except OSError:
            return b""
        if data:
            self._trace.passed(self.number, f"{self._peer} -> proxy", data)
        if len(data) == _READ_SIZE:
            await asyncio.sleep(0)  # A full buffer would otherwise let one peer keep the loop.
        return data

    def write(self, data: bytes) -> None:
        if not data or self._ended or self._writer.is_closing():
            return
        self._trace.passed(self.number, f"proxy -> {self._peer}", data)
        self._writer.write(data)
        if self._writer.transport.get_write_buffer_size() > _LARGEST_BACKLOG:
            self.note(f"the {self._peer} is not reading, so it is dropped")
            self._writer.transport.abort()

    def end(self) -> None:
        """Send the end of the stream, and close once the peer has had time to see it."""
        if not self._ended:
            self._ended = True
            with contextlib.suppress(OSError):
                self._writer.write_eof()
            asyncio.get_running_loop().call_later(_LINGER, self._writer.transport.abort)


class ClientLink(TracedSocket):
    def __init__(self, streams: Streams, number: int, trace: Trace, dialect: Dialect) -> None:
        super().__init__(streams, "client", number, trace)
        self.wanted_role: Role | None = None
        """The role that it greeted with."""
        self.engine: EngineLink | None = None
        self.words: list[str] = []
        self.has_moved = False
        self.has_gone = False
        self._decoder = ClientDecoder(dialect, quiz_only=True)
        self._translator = ClientTranslator(dialect)

    async def listen(self) -> None:
        """Take in its next bytes."""
        data = await self.read()
        self.has_gone = not data
        for message in self._decoder.feed(data):
            if isinstance(message, m.Greeting):
                self.wanted_role = message.role
            elif isinstance(message, m.Command):
                self.words += [message.word] * (len(self.words) < _MAX_EARLY_WORDS)
            elif isinstance(message, m.Error):
                self.write(encode([message]))
                self.has_gone = True

    def tell(self, role: Role, messages: Messages) -> None:
        self.write(self._translator.write(role, messages))


class EngineLink(TracedSocket):
    def __init__(
        self, streams: Streams, trace: Trace, dialect: Dialect, seat: Role, client: ClientLink
    ) -> None:
        super().__init__(streams, "engine", client.number, trace)
        self.seat = seat
        """The seat that the engine gave it, as far as the proxy can tell."""
        self.seat_is_sure = dialect.greeting_names_role
        self.heard = asyncio.Event()
        self._loop = asyncio.get_running_loop()
        self._stream = QuizStream(dialect, seat)
        self._translator = EngineTranslator(dialect)
        self._timer: asyncio.TimerHandle | None = None
        self._flush()
        self.client, client.engine = client, self
        # An engine that names the seat gets the chance to, before the client is welcomed.
        if "welcome" not in dialect.lines:
            self._forward([])

    def reassign(self, client: ClientLink) -> ClientLink:
        """Serve this client from now on. Returns the previous one, whose board is erased."""
        self._forward(self._translator.wiped())
        last, self.client, self.number = self.client, client, client.number
        last.engine, client.engine = None, self
        self._forward(self._translator.state())
        return last

    def send(self, word: str) -> None:
        self._stream.words.add(word)
        self._flush()

    async def drain(self) -> None:
        while due := self._stream.words.deadline:
            await asyncio.sleep(due - self._loop.time())

    async def relay(self) -> None:
        """Pass on what the engine sends, until it closes."""
        while data := await self.read():
            self.heard.set()
            self._handle(self._stream.receive(data, self._loop.time()))
        self._wake()

    def _flush(self) -> None:
        self.write(self._stream.output(self._loop.time()))
        if self._timer:
            self._timer.cancel()
        if due := self._stream.deadline:
            self._timer = self._loop.call_at(due, self._wake)

    def _wake(self) -> None:
        self._handle(self._stream.wake())

    def _handle(self, decoded: Messages) -> None:
        self._flush()
        messages = self._translator.translate(decoded)
        for message in messages:
            if isinstance(message, m.Welcome):
                self.seat, self.seat_is_sure = message.role, True
            elif isinstance(message, m.Error):
                self.note(f"cannot go on with the engine: {message.text}")
                self.end()
        if messages:
            self._forward(messages)

    def _forward(self, messages: Messages) -> None:
        # A client that holds another's seat until that one comes is told its own role instead.
        wanted_role = self.client.wanted_role
        is_early = wanted_role and ROLES.index(wanted_role) > ROLES.index(self.seat)
        self.client.tell(wanted_role if wanted_role and is_early else self.seat, messages)
