"""One page's WebSocket: JSON messages, a limit on their size and rate, and a heartbeat."""

import asyncio
import contextlib
import json
import secrets
from collections.abc import AsyncGenerator, Callable, Mapping
from typing import Any

from aiohttp import WSMsgType, web

from tetris_suite.base.text import printable
from tetris_suite.web.errors import RefusalError
from tetris_suite.web.limits import Allowance, MessageRates, Visitor

_LONGEST_MESSAGE = 4096
_LONGEST_TEXT = 1000
_MAX_BACKLOG = 2**20
_GIVES_UP_AFTER = 8
"""Seconds without an answer to a ping."""
_COST_OF = {"invite": 50, "who": 20, "kick": 20, "close": 20}
_CLOSING_TIME = 2

to_json = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


class Message:
    """From a page. Its getters give None for a missing field, and raise RefusalError."""

    def __init__(self, fields: Mapping[str, Any]) -> None:
        self._fields = fields
        self.type = self.secret("type")

    def secret(self, name: str) -> str | None:
        """As it was sent."""
        value = self._fields.get(name)
        if value is not None and not (isinstance(value, str) and len(value) <= _LONGEST_TEXT):
            raise bad_message(f"Its {name} is not text of {_LONGEST_TEXT} characters at most.")
        return value or None

    def text(self, name: str) -> str | None:
        return printable(self.secret(name) or "") or None

    def number(self, name: str) -> int | None:
        value = self._fields.get(name)
        if value is not None and not (type(value) is int and 0 <= value < 2**53):
            raise bad_message(f"Its {name} is not a whole number.")
        return value


def bad_message(why: str) -> RefusalError:
    return RefusalError("bad-message", f"The page sent something wrong. {why} Check the link.")


class PageSocket:
    """A context manager, which closes the connection."""

    def __init__(self, request: web.Request, visitor: Visitor, rates: MessageRates) -> None:
        self.visitor = visitor
        self._shared_rates = rates
        self.socket = web.WebSocketResponse(
            timeout=_CLOSING_TIME, compress=False, max_msg_size=16 * _LONGEST_MESSAGE
        )
        self.has_opened = False
        """It has said what it wants."""
        self.on_silence: Callable[[int], None] = lambda seconds: None
        self.patience = _GIVES_UP_AFTER
        self._request = request
        self._loop = asyncio.get_running_loop()
        self._unsent: asyncio.Queue[str | None] = asyncio.Queue()
        self._backlog = self._longest_unsent = self._silence = 0
        self._is_closing = False
        self._ping: str | None = None
        self._rate = Allowance(burst=500, per_second=100)

    async def __aenter__(self) -> "PageSocket":
        await self.socket.prepare(self._request)
        # asyncio would map and unmap 256 KiB for every read.
        setattr(self._request.transport, "max_size", 16 * _LONGEST_MESSAGE)  # noqa: B010
        self._writer = self._loop.create_task(self._write())
        self._timer = self._loop.call_later(1, self._tick)
        return self

    async def __aexit__(self, *error: object) -> None:
        self.close()
        await self._writer
        self._timer.cancel()

    @property
    def is_behind(self) -> bool:
        """Something is waiting to be sent to it."""
        return self._backlog > 0

    def send(self, message: Mapping[str, object]) -> None:
        self.send_json(to_json(message))

    def send_json(self, text: str) -> None:
        """One message, such as a list of rooms, may be of any size without being a backlog."""
        if self._backlog - self._longest_unsent > _MAX_BACKLOG:
            self.abort()
        elif not self._is_closing:
            self._backlog += len(text)
            self._longest_unsent = max(self._longest_unsent, len(text))
            self._unsent.put_nowait(text)

    def refuse(self, refusal: RefusalError) -> None:
        self.send({"error": {"code": refusal.code, "text": str(refusal)}})
        self.close()

    def close(self) -> None:
        """After what has been sent."""
        if not self._is_closing:
            self._is_closing = True
            self._unsent.put_nowait(None)
            self._loop.call_later(_CLOSING_TIME, self.abort)

    def abort(self) -> None:
        if transport := self._request.transport:
            transport.abort()

    async def messages(self) -> AsyncGenerator[Message, None]:
        """Until the connection ends. Raises RefusalError."""
        async for frame in self.socket:
            if self._is_closing or frame.type is WSMsgType.ERROR:
                return
            if len(frame.data) > _LONGEST_MESSAGE:
                raise bad_message(f"A message may be {_LONGEST_MESSAGE} characters at most.")
            message = _parse(frame.data)
            if self._rate.wait_for(None):
                raise RefusalError("too-fast", "The page sent too many keys a second. Join again.")
            cost = _COST_OF.get(message.type or "", 1)
            self._rate.take(None, self._shared_rates.cost_to_page(self.visitor, cost))
            if message.type != "pong":
                yield message
            elif self.has_opened and message.secret("ping") == self._ping:
                self._ping, self._silence = None, 0

    def _tick(self) -> None:
        """Ticks are counted, not time, so that a stall of ours is not held against the page."""
        self._timer = self._loop.call_later(1, self._tick)
        if self._ping is None:
            self._ping = secrets.token_hex(4)  # Only a page that reads can answer it.
            self.send({"ping": self._ping})
            return
        self._silence += 1
        self.on_silence(self._silence)
        if self._silence >= self.patience:
            self.abort()

    async def _write(self) -> None:
        with contextlib.suppress(ConnectionError):
            while (text := await self._unsent.get()) is not None:
                await self.socket.send_str(text)
                self._backlog -= len(text)
                self._longest_unsent = min(self._longest_unsent, self._backlog)
            await self.socket.close()


def _parse(data: str | bytes) -> Message:
    with contextlib.suppress(ValueError, RecursionError):
        if isinstance(fields := json.loads(data), dict):
            return Message(fields)
    raise bad_message("It is not a JSON object.")
