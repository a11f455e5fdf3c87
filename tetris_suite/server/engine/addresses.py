"""What the connections from one address share: a limit on their number, and on their work.

A class behind one router is one address, so each limit is above what 200 pupils need. A browser's
connection comes from the gateway, and is counted at the address that the gateway gives for it.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from enum import Enum, auto

from tetris_suite.server.engine.limits import Limits
from tetris_suite.server.room.member import RefusalError

BURST = 1.0
"""Seconds' worth of commands that may be sent at once."""
_WORK_OF_CONNECTING = 50
_MOST_DEBT = 10
"""Seconds by which an address may be over its rate before it can open no more connections."""


class Route(Enum):
    """How a connection reached the engine."""

    NETWORK = auto()
    BROWSER = auto()
    """Through our gateway."""
    LOCAL = auto()
    """From a program on this machine, which could take all its time and memory anyway."""
    GATEWAY = auto()
    """From our gateway, on its own behalf: it lists the rooms, or watches one for the wall."""


@dataclass(eq=False)
class Address:
    name: str
    route: Route
    connections: int = 0
    paid_until: float = 0
    """When the work that it has asked for will be within its rate again."""
    next_search_at: float = 0
    listing_scores: asyncio.Lock = field(default_factory=asyncio.Lock)

    @property
    def is_trusted(self) -> bool:
        """Its rooms and its work have no limit."""
        return self.route in (Route.LOCAL, Route.GATEWAY)


class Addresses:
    def __init__(self, loop: asyncio.AbstractEventLoop, limits: Limits) -> None:
        self._loop = loop
        self._limits = limits
        self._known: dict[tuple[str, Route], Address] = {}

    def enter(self, name: str, route: Route) -> Address:
        """Count a new connection from this address, or raise RefusalError."""
        address = self._known.setdefault((name, route), Address(name, route))
        most = self._limits.max_per_address
        if address.connections >= most and route is not Route.GATEWAY:
            why = f"This engine has its limit of {most} connections from {name}."
            raise RefusalError("full", f"{why} Try again later.")
        if address.paid_until > self._loop.time() + _MOST_DEBT:
            why = f"This engine is being asked too much from {name}."
            raise RefusalError("full", f"{why} Try again later.")
        address.connections += 1
        self.charge(address, _WORK_OF_CONNECTING)
        return address

    def leave(self, address: Address) -> None:
        address.connections -= 1
        if not address.connections:
            self._forget_when_paid(address)

    def charge(self, address: Address, work: float) -> float:
        """Count this much work, in commands. Return the seconds that it costs its connection.

        That is nothing while the address is within its rate. Beyond it, each connection is held
        to an equal share, which one that is only playing does not reach.
        """
        if address.is_trusted:
            return 0
        now, seconds = self._loop.time(), work / self._limits.max_rate_per_address
        address.paid_until = max(address.paid_until, now) + seconds
        return seconds * address.connections if address.paid_until > now + BURST else 0

    @asynccontextmanager
    async def searching(self, address: Address) -> AsyncIterator[None]:
        """Wait for the address's turn: it may keep a search for scores running half of the time."""
        await asyncio.sleep(address.next_search_at - self._loop.time())
        start = self._loop.time()
        try:
            yield
        finally:
            if not address.is_trusted:
                now = self._loop.time()
                address.next_search_at = now + (now - start)

    def _forget_when_paid(self, address: Address) -> None:
        key = address.name, address.route
        if address.connections or self._known.get(key) is not address:
            return
        if (debt := max(address.paid_until, address.next_search_at) - self._loop.time()) > 0:
            self._loop.call_later(debt, self._forget_when_paid, address)
        else:
            del self._known[key]
