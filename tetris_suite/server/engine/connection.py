"""A connection turns a client's bytes into messages, and sees that it cannot harm the others.

All clients share one event loop, so a connection never waits. Whenever it cannot go on, it *stops
reading* instead, for one of the reasons in `StopReason`. The kernel's buffers then fill up, and TCP
itself makes the client wait. No command is lost, and no memory is used.

Writing never waits either. What the client has not read yet is its *backlog*. A client whose
backlog passes the limit is dropped, as a game cannot be slowed down for it. A long answer, such as
the list of rooms, is different: it is written only as fast as the client reads.

A write costs about as much as a move, and wakes the client. So all that a client is sent in reply
to one read, such as a move and its PONG, is *gathered* into one write.

A connection does not know what messages mean. It hands them to its `ConnectionHandler`.
"""

import asyncio
import contextlib
import logging
from collections import deque
from collections.abc import Callable, Iterable
from enum import Enum, auto
from functools import partial
from typing import Protocol

from tetris_suite.base.sockets import format_address
from tetris_suite.core.protocol import messages as m
from tetris_suite.core.protocol.client_decoder import ClientDecoder
from tetris_suite.core.protocol.dialect import Dialect
from tetris_suite.core.protocol.enums import Word
from tetris_suite.server.engine.addresses import BURST, Address
from tetris_suite.server.engine.identity import Ends
from tetris_suite.server.engine.lobby import Lobby

log = logging.getLogger(__name__)

_READ_SIZE = 256
"""Small reads keep a flooding client from delaying the others."""
_ANSWER_WRITE_SIZE = 4096

# What is charged against a rate, in ordinary commands.
_COST_OF_RESTART = 100
_COST_OF_WORD: dict[str, int] = {Word.RESTART: _COST_OF_RESTART, Word.ROOMS: 500}
_COST_OF_SCORES = 2500
_ANSWER_BYTES_A_COMMAND = 2048
"""An address pays for an answer by its real size, and not by the fixed costs above."""

# Times, in seconds.
_RESTART_WHEN_BEHIND = 0.1
"""A RESTART costs this much while games are ending faster than they are saved."""
_LINGER = 2.0
"""Closing with input unread resets the connection, which can discard what we last sent."""
_LONGEST_ANSWER_STALL = 10
_SECOND_LOOK_DELAY = 0.05


class StopReason(Enum):
    """A connection stops reading for each of these reasons, until all are gone."""

    RATE = auto()
    """The client has sent more than its rate allows."""
    BACKLOG = auto()
    """The client is behind with reading what we send."""
    PASSWORD = auto()
    """A guess at the password has to wait."""
    SCORES = auto()
    """A search for scores is running."""
    ANSWER = auto()
    """A long answer is being written."""
    RESTORING = auto()
    """The client's room is being restored, or made from a replay."""


_STOPS_INBOX = frozenset(
    (StopReason.PASSWORD, StopReason.SCORES, StopReason.ANSWER, StopReason.RESTORING)
)
"""For these, messages that have been read already wait too, so that answers stay in order."""


class TimerName(Enum):
    """A connection has at most one timer running under each of these names."""

    LINGER = auto()
    ANSWER_STALLED = auto()
    PASSWORD_LATE = auto()
    SIGN_OF_LIFE = auto()
    KEEPALIVE = auto()
    PAUSE_AFTER = auto()
    UNDECIDED = auto()


class ConnectionHandler(Protocol):
    """A handler is told what happens on a connection."""

    def on_open(self) -> None:
        """Greet the client, who can now be written to."""

    def on_message(self, message: m.ClientMessage) -> None:
        """Act on the client's next message."""

    def on_end_of_input(self) -> None:
        """React to the client's having closed its side."""

    def on_lost(self) -> None:
        """Clean up, as the socket has closed."""


class Connection(asyncio.BufferedProtocol):
    """A connection is one client's socket. Making one at a full address raises RefusalError."""

    def __init__(
        self, ends: Ends, lobby: Lobby, handler: ConnectionHandler, dialect: Dialect
    ) -> None:
        self.account = lobby.accounts.enter(ends.address)
        self.name = format_address(ends.host, ends.port)
        """The log calls the client by this name."""
        self.inbox: deque[m.ClientMessage] = deque()
        """The messages that have been read, and not yet handled."""
        self.is_closing = False
        self._lobby = lobby
        self._loop = lobby.loop
        self._limits = lobby.limits
        self._handler = handler
        self._decoder = ClientDecoder(dialect)
        self._buffer = bytearray(_READ_SIZE)
        self._stop_reasons: set[StopReason] = set()
        self._timers: dict[TimerName | StopReason, asyncio.TimerHandle] = {}
        self._heard_at = self._loop.time()
        self._paid_until = self._loop.time()
        self._is_gathering = False
        self._gathered = b""
        self._unsent_answer: deque[bytes] = deque()
        self._answer_sent = asyncio.Event()

    # What asyncio calls

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        assert isinstance(transport, asyncio.Transport)
        self._transport = transport
        # Past this mark, asyncio calls `pause_writing`.
        transport.set_write_buffer_limits(high=self._limits.max_backlog // 4)
        self._handler.on_open()

    def get_buffer(self, sizehint: int) -> bytearray:
        return self._buffer

    def buffer_updated(self, nbytes: int) -> None:
        if self.is_closing:
            return
        self._heard_at = self._loop.time()
        messages = self._decoder.feed(bytes(self._buffer[:nbytes]))
        self.inbox.extend(messages)
        self._is_gathering = True
        self._handle_inbox()
        self._is_gathering = False
        self._write_gathered()
        self._charge_for(messages)

    def pause_writing(self) -> None:
        self.stop_reading(StopReason.BACKLOG)

    def resume_writing(self) -> None:
        self.resume_reading(StopReason.BACKLOG)
        if self._unsent_answer:
            self._heard_at = self._loop.time()  # The client is reading, so it is alive.
            self._write_answer()

    def eof_received(self) -> None:
        self._handler.on_end_of_input()
        self.set_timer(TimerName.LINGER, _LINGER, self._transport.abort)

    def connection_lost(self, exc: Exception | None) -> None:
        self.is_closing = True
        for timer in self._timers.values():
            timer.cancel()
        self._lobby.accounts.leave(self.account)
        self._handler.on_lost()

    # Reading

    def stop_reading(self, reason: StopReason, seconds: float | None = None) -> None:
        """Stop reading for this long, or else until `resume_reading` is called with this reason."""
        self._stop_reasons.add(reason)
        self._transport.pause_reading()
        if seconds is not None:
            self.set_timer(reason, seconds, partial(self.resume_reading, reason))

    def resume_reading(self, reason: StopReason) -> None:
        """Take away one reason for not reading, and read on if that was the last."""
        self._stop_reasons.discard(reason)
        self._handle_inbox()
        if not self._stop_reasons:
            self._transport.resume_reading()

    def _handle_inbox(self) -> None:
        while self.inbox and not self.is_closing and _STOPS_INBOX.isdisjoint(self._stop_reasons):
            self._handler.on_message(self.inbox.popleft())

    # Writing

    def send(self, data: bytes) -> None:
        """Send these bytes without waiting, and drop a client that has left too many unread."""
        if self._is_gathering:
            self._gathered += data
        else:
            self._write(data)

    def _write_gathered(self) -> None:
        if data := self._gathered:
            self._gathered = b""
            self._write(data)

    def _write(self, data: bytes) -> None:
        if self.is_closing or self._transport.is_closing():
            return
        self._transport.write(data)
        if self._transport.get_write_buffer_size() > self._limits.max_backlog:
            self._drop_for_not_reading()

    def send_answer(self, lines: Iterable[bytes]) -> None:
        """Send an answer of any length. No further message is handled until it has all gone."""
        self._write_gathered()
        self._unsent_answer.extend(lines)
        self._answer_sent.clear()
        size = sum(len(line) for line in self._unsent_answer)
        if seconds := self._lobby.accounts.charge(self.account, size / _ANSWER_BYTES_A_COMMAND):
            self._pay(seconds)
        self._write_answer()

    async def wait_until_answered(self) -> None:
        """Wait until all that was given to `send_answer` has been written."""
        await self._answer_sent.wait()

    def _write_answer(self) -> None:
        """Write as much of the answer as the client is ready for."""
        lines = self._unsent_answer
        while lines and StopReason.BACKLOG not in self._stop_reasons:
            data = bytearray()
            while lines and len(data) < _ANSWER_WRITE_SIZE:
                data += lines.popleft()
            if not (self.is_closing or self._transport.is_closing()):
                self._transport.write(data)

        if lines:
            self.stop_reading(StopReason.ANSWER)
            self.set_timer(
                TimerName.ANSWER_STALLED, _LONGEST_ANSWER_STALL, self._drop_for_not_reading
            )
            return
        self._answer_sent.set()
        if StopReason.ANSWER in self._stop_reasons:
            self.cancel_timer(TimerName.ANSWER_STALLED)
            self.resume_reading(StopReason.ANSWER)

    # Closing

    def close(self) -> None:
        """End the stream after all that has been sent, and give the client a moment to read it."""
        if self.is_closing:
            return
        self._write_gathered()
        self.is_closing = True
        with contextlib.suppress(OSError):
            self._transport.write_eof()
        self.set_timer(TimerName.LINGER, _LINGER, self._transport.abort)

    def drop(self, why: str) -> None:
        """Close the socket at once, and say why in the log."""
        log.info("dropped %s: %s", self.name, why)
        self._transport.abort()

    def _drop_for_not_reading(self) -> None:
        self.drop("it is not reading")

    # The rate. `addresses` explains the accounting.

    def move_to(self, address: Address) -> None:
        """Count the connection at another address from now on, or raise RefusalError."""
        new_account = self._lobby.accounts.enter(address)
        self._lobby.accounts.leave(self.account)
        self.account = new_account
        self.name = address.name

    def _charge_for(self, messages: list[m.ClientMessage]) -> None:
        """Charge for one read, to both the connection's own rate and its address's."""
        rate = self._limits.max_rate
        most = rate * BURST  # Any one command fits in a burst, however low the rate.
        count = len(messages) or 1  # Junk is not free either.
        own_cost: float = count
        restarts = 0
        for message in messages:
            if isinstance(message, m.Command):
                if message.word in _COST_OF_WORD:
                    own_cost += min(most, _COST_OF_WORD[message.word]) - 1
                    if message.word == Word.RESTART:
                        restarts += 1
            elif isinstance(message, m.StoreRequest):
                own_cost += min(most, _COST_OF_SCORES) - 1
        own_seconds = own_cost / rate

        recorder = self._lobby.recorder
        if restarts and recorder and recorder.is_behind:
            own_seconds = max(own_seconds, restarts * _RESTART_WHEN_BEHIND)

        work = count + restarts * _COST_OF_RESTART
        shared_seconds = self._lobby.accounts.charge(self.account, work)
        self._pay(max(own_seconds, shared_seconds))

    def _pay(self, seconds: float) -> None:
        now = self._loop.time()
        self._paid_until = max(self._paid_until, now) + seconds
        if self._paid_until > now + BURST:
            self.stop_reading(StopReason.RATE, seconds=self._paid_until - now - BURST)

    # Timers

    def set_timer(
        self, name: TimerName | StopReason, seconds: float, callback: Callable[[], object]
    ) -> None:
        """Call back after this long, unless the connection is lost or this timer is set again."""
        if timer := self._timers.get(name):
            timer.cancel()
        self._timers[name] = self._loop.call_later(seconds, callback)

    def cancel_timer(self, name: TimerName) -> None:
        """Cancel the timer, if it is running."""
        if timer := self._timers.pop(name, None):
            timer.cancel()

    def watch_for_silence(
        self,
        timer: TimerName,
        seconds: float,
        on_silence: Callable[[], None],
        *,
        is_second_look: bool = False,
    ) -> None:
        """Call `on_silence` once, when the client has sent nothing for this long."""
        if self.is_closing:
            return
        look_again = partial(self.watch_for_silence, timer, seconds, on_silence)
        time_left = self._silent_since() + seconds - self._loop.time()
        if time_left > 0:
            self.set_timer(timer, time_left, look_again)
        elif not is_second_look:
            # If this process was suspended, the client's bytes are still waiting to be read.
            self.set_timer(timer, _SECOND_LOOK_DELAY, partial(look_again, is_second_look=True))
        else:
            on_silence()

    def _silent_since(self) -> float:
        """Return when the silence began. A time in which we were not reading does not count."""
        if StopReason.SCORES in self._stop_reasons:
            self._heard_at = self._loop.time()
        slowed_until = self._paid_until - BURST
        return max(self._heard_at, slowed_until)
