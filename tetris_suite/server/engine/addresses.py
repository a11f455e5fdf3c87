"""The connections from one address share a limit on their number, and on their work.

A class behind one router is one address, so each limit is above what 200 pupils need. A browser's
connection comes from the gateway, and is counted at the address that the gateway gives for it.

Work is measured in commands, and a rate turns it into time: at 20,000 commands a second, 100
commands cost 5 ms. Each charge moves a `paid_until` time forward by its cost. While that time is
less than `BURST` ahead of the clock, nothing is slowed. A single connection keeps the same kind of
account for its own rate.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from tetris_suite.core.protocol.enums import ErrorCode
from tetris_suite.server.engine.limits import Limits
from tetris_suite.server.room.member import RefusalError

BURST = 1.0
"""A client may send this many seconds' worth of commands at once."""
_WORK_OF_CONNECTING = 50
_MOST_DEBT = 10
"""An address that is this many seconds over its rate can open no more connections."""


class Route(Enum):
    """A route is how a connection reached the engine."""

    NETWORK = auto()
    """The connection comes straight from another machine."""
    BROWSER = auto()
    """Our gateway made the connection for a visitor's browser."""
    LOCAL = auto()
    """The client is on this machine, whose time and memory it could take anyway."""
    GATEWAY = auto()
    """Our gateway made the connection for itself, to list the rooms or to show one on the wall."""


class Address(NamedTuple):
    """An address is where a connection comes from, as far as the limits are concerned."""

    name: str
    route: Route

    @property
    def is_trusted(self) -> bool:
        """This address's rooms and work have no limit."""
        return self.route in (Route.LOCAL, Route.GATEWAY)


@dataclass(eq=False)
class Account:
    """An account is what one address is using. Its times are the event loop's."""

    address: Address
    connections: int = 0
    paid_until: float = 0
    """When the work that the address has asked for will be within its rate again."""
    next_search_at: float = 0
    """When the address may start another search for scores."""
    score_list_lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    """An address gets one list of scores at a time, as each takes a thread and then memory."""


class Accounts:
    """An account is kept for each address that is connected, or still has work to pay off."""

    def __init__(self, loop: asyncio.AbstractEventLoop, limits: Limits) -> None:
        self._loop = loop
        self._limits = limits
        self._accounts: dict[Address, Account] = {}

    def enter(self, address: Address) -> Account:
        """Count a new connection from this address, or raise RefusalError."""
        account = self._accounts.setdefault(address, Account(address))
        most = self._limits.max_per_address
        if account.connections >= most and address.route is not Route.GATEWAY:
            why = f"This engine has its limit of {most} connections from {address.name}."
            raise RefusalError(ErrorCode.FULL, f"{why} Try again later.")
        if account.paid_until > self._loop.time() + _MOST_DEBT:
            why = f"This engine is being asked too much from {address.name}."
            raise RefusalError(ErrorCode.FULL, f"{why} Try again later.")
        account.connections += 1
        self.charge(account, _WORK_OF_CONNECTING)
        return account

    def leave(self, account: Account) -> None:
        """Count one connection less. Any debt stays, so that connecting again does not end it."""
        account.connections -= 1
        self._forget_when_paid(account)

    def charge(self, account: Account, work: float) -> float:
        """Count this much work, in commands. Return the seconds that it costs its connection.

        That is nothing while the address is within its rate. Beyond it, each connection is held
        to an equal share, which one that is only playing does not reach.
        """
        if account.address.is_trusted:
            return 0
        now = self._loop.time()
        seconds = work / self._limits.max_rate_per_address
        account.paid_until = max(account.paid_until, now) + seconds
        if account.paid_until <= now + BURST:
            return 0
        return seconds * account.connections

    @asynccontextmanager
    async def turn_to_search(self, account: Account) -> AsyncIterator[None]:
        """Wait for the address's turn. It may keep a search for scores running half of the time."""
        await asyncio.sleep(account.next_search_at - self._loop.time())
        started_at = self._loop.time()
        try:
            yield
        finally:
            if not account.address.is_trusted:
                now = self._loop.time()
                duration = now - started_at
                account.next_search_at = now + duration

    def _forget_when_paid(self, account: Account) -> None:
        is_forgotten = self._accounts.get(account.address) is not account
        if account.connections or is_forgotten:
            return
        debt = max(account.paid_until, account.next_search_at) - self._loop.time()
        if debt > 0:
            self._loop.call_later(debt, self._forget_when_paid, account)
        else:
            del self._accounts[account.address]
