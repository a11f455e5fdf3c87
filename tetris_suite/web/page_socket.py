"""One page's WebSocket: JSON messages in both directions, limits on them, and a heartbeat.

Sending never waits, so that one slow page cannot hold up the others. Messages join a queue, which
a task writes out, and a page that lets its queue grow too long is dropped.

The heartbeat is a message of our own, because a browser answers the WebSocket's pings even while
the page's scripts are frozen, and a script cannot see them. Each ping holds a random word, so that
only a page that really reads can answer it.
"""

import asyncio
import contextlib
import secrets
from collections.abc import AsyncGenerator, Callable, Mapping

from aiohttp import WSMsgType, web

from tetris_suite.web.limits import MessageRates, Visitor, websocket_allowance
from tetris_suite.web.messages import (
    LONGEST_READ,
    MessageType,
    PageMessage,
    PageRefusalError,
    RefusalCode,
    to_json,
)

_LONGEST_BACKLOG = 2**20
_TICK = 1
_SILENCE_LIMIT = 8
"""A page is dropped after leaving a ping unanswered for this many seconds."""
_CLOSING_TIME = 2
_COSTS: dict[str | None, int] = {
    MessageType.INVITE: 50,
    MessageType.ADD_BOT: 20,
    MessageType.WHO: 20,
    MessageType.KICK: 20,
    MessageType.CLOSE: 20,
}
"""In the limit on a page's rate, each of these messages counts as this many keys."""


class PageSocket:
    """A page's socket is an async context manager, which accepts and then closes the WebSocket."""

    def __init__(self, request: web.Request, visitor: Visitor, rates: MessageRates) -> None:
        self.visitor = visitor
        self.response = web.WebSocketResponse(
            timeout=_CLOSING_TIME, compress=False, max_msg_size=LONGEST_READ
        )
        self._request = request
        self._loop = asyncio.get_running_loop()
        self._is_closing = False

        self._shared_rates = rates
        self._own_rate = websocket_allowance()
        self._has_said_what_it_wants = False

        self._unsent: asyncio.Queue[str | None] = asyncio.Queue()
        """None in this queue tells the writer to close the WebSocket."""
        self._backlog = 0
        self._longest_unsent = 0

        self._unanswered_ping: str | None = None
        self._silent_seconds = 0
        self._silence_limit = _SILENCE_LIMIT
        self._urgent_silence_limit = _SILENCE_LIMIT
        self._is_urgent: Callable[[], bool] = lambda: False

    async def __aenter__(self) -> "PageSocket":
        await self.response.prepare(self._request)
        self._writer = self._loop.create_task(self._write())
        self._timer = self._loop.call_later(_TICK, self._tick)
        return self

    async def __aexit__(self, *error: object) -> None:
        self.close()
        await self._writer
        self._timer.cancel()

    # Receiving

    async def messages(self) -> AsyncGenerator[PageMessage, None]:
        """Yield the page's messages until its connection ends, or raise PageRefusalError."""
        async for received in self.response:
            if self._is_closing or received.type is WSMsgType.ERROR:
                return
            message = PageMessage.parse(received.data)
            self._charge_for(message)
            if message.type == MessageType.PONG:
                self._on_pong(message)
            else:
                self._has_said_what_it_wants = True
                yield message

    def _charge_for(self, message: PageMessage) -> None:
        if self._own_rate.wait_time(self.visitor):
            text = "The page sent too many keys a second. Join again."
            raise PageRefusalError(RefusalCode.TOO_FAST, text)
        cost = self._shared_rates.charge(self.visitor, _COSTS.get(message.type, 1))
        self._own_rate.take(self.visitor, cost)

    # Sending

    @property
    def is_behind(self) -> bool:
        """Some messages are still waiting to be sent to the page."""
        return self._backlog > 0

    def send(self, message: Mapping[str, object]) -> None:
        """Queue a message for the page."""
        self.send_json(to_json(message))

    def send_json(self, text: str) -> None:
        """Queue a message that is already encoded, as one for many pages is."""
        # The longest message does not count, as a list of rooms may be over the limit by itself.
        if self._backlog - self._longest_unsent > _LONGEST_BACKLOG:
            self.abort()
        elif not self._is_closing:
            self._backlog += len(text)
            self._longest_unsent = max(self._longest_unsent, len(text))
            self._unsent.put_nowait(text)

    async def _write(self) -> None:
        with contextlib.suppress(ConnectionError):
            while (text := await self._unsent.get()) is not None:
                await self.response.send_str(text)
                self._backlog -= len(text)
                self._longest_unsent = min(self._longest_unsent, self._backlog)
            await self.response.close()

    # Closing

    def refuse(self, refusal: PageRefusalError) -> None:
        """Tell the page why it cannot go on, and close its connection."""
        self.send({"error": {"code": refusal.code, "text": refusal.text}})
        self.close()

    def close(self) -> None:
        """Close the connection once the queue has been sent, or soon if the page does not read."""
        if not self._is_closing:
            self._is_closing = True
            self._unsent.put_nowait(None)
            self._loop.call_later(_CLOSING_TIME, self.abort)

    def abort(self) -> None:
        """Drop the connection at once."""
        if self._request.transport:
            self._request.transport.abort()

    # The heartbeat

    def drop_after_silence(self, seconds: int, *, when: Callable[[], bool]) -> None:
        """Drop the page after this much silence if `when()` holds, and never sooner otherwise."""
        self._urgent_silence_limit = seconds
        self._is_urgent = when
        self._silence_limit = max(_SILENCE_LIMIT, seconds)

    def _tick(self) -> None:
        # Counting ticks, and not reading the clock, keeps a stall of ours from dropping every page.
        self._timer = self._loop.call_later(_TICK, self._tick)
        if self._unanswered_ping is None:
            self._unanswered_ping = secrets.token_hex(4)
            self.send({"ping": self._unanswered_ping})
            return
        self._silent_seconds += _TICK
        limit = self._urgent_silence_limit if self._is_urgent() else self._silence_limit
        if self._silent_seconds >= limit:
            self.abort()

    def _on_pong(self, pong: PageMessage) -> None:
        # A page must not be able to hold a connection open by answering pings and nothing else.
        if self._has_said_what_it_wants and pong.raw_text("ping") == self._unanswered_ping:
            self._unanswered_ping = None
            self._silent_seconds = 0
