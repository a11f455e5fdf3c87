"""Limits the connections that are not a page's WebSocket: how many there are, and for how long.

At a limit, the connection that has been idle longest is closed, and nobody is refused. A browser
just opens another, so someone who hoards connections cannot shut their classmates out.
"""

import asyncio

from aiohttp import web

from tetris_suite.base.sockets import network_of
from tetris_suite.web.config import GatewayLimits

REQUEST_TIME = 10
"""Seconds in which a connection has to send each request."""
_FOR_EACH_PAGE = 3
"""A browser opens six while it loads, and the limits on pages allow two pages a person."""
_FEWEST = 32


class HttpConnections:
    def __init__(self, limits: GatewayLimits) -> None:
        self._most = max(_FEWEST, _FOR_EACH_PAGE * limits.max_visitors)
        self._most_per_address = max(_FEWEST, _FOR_EACH_PAGE * limits.max_visitors_per_address)
        self._addresses: dict[web.RequestHandler, str] = {}
        self._timers: dict[str, dict[web.RequestHandler, asyncio.TimerHandle]] = {}
        """For each address, its connections' timers, the longest idle first."""

    def note_activity(self, connection: web.RequestHandler) -> None:
        """Note that this connection has been opened, or has sent a request."""
        self.release(connection)
        peer = connection.transport and connection.transport.get_extra_info("peername")
        if not peer:
            return
        address = self._addresses[connection] = network_of(peer[0])
        own = self._timers.setdefault(address, {})
        own[connection] = asyncio.get_running_loop().call_later(
            REQUEST_TIME, self._close, connection
        )
        if len(own) > self._most_per_address:
            self._close(next(iter(own)))
        elif len(self._addresses) > self._most:
            most_crowded = max(self._timers.values(), key=len)
            self._close(next(iter(most_crowded)))

    def release(self, connection: web.RequestHandler) -> None:
        """Stop counting this connection, as the limits on pages now apply to it."""
        if (address := self._addresses.pop(connection, None)) is not None:
            self._timers[address].pop(connection).cancel()
            if not self._timers[address]:
                del self._timers[address]

    def _close(self, connection: web.RequestHandler) -> None:
        self.release(connection)
        if connection.transport:
            connection.transport.abort()
