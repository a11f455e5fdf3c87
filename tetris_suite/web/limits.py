"""How much one browser, and one address, may take. An address may be a class of 200."""

import hashlib
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from tetris_suite.web.config import GatewayLimits
from tetris_suite.web.errors import RefusalError

_PAGES_A_BROWSER = 32
_KEYS_KEPT = 10_000
_WALL_COST = 10
"""In openings of a page. The first wall makes the gateway join every room."""
_COST_WHEN_CROWDED = 4


class Visitor(NamedTuple):
    """A program can forge `browser`, so each limit on a browser has a wider one on its address."""

    address: str
    browser: str | None
    """From a cookie, which is the browser's own random key."""

    @property
    def person_key(self) -> str | None:
        """The engine is sent a hash, as the cookie itself would let it pass for this browser."""
        if not self.browser:
            return None
        return hashlib.sha256(self.browser.encode(errors="replace")).hexdigest()[:24]


class Allowance:
    """A token bucket for each key."""

    def __init__(self, burst: float, per_second: float) -> None:
        self._burst_time, self._each = burst / per_second, 1 / per_second
        self._paid_until: dict[object, float] = {}

    def wait_for(self, key: object) -> float:
        """Seconds until it has a token."""
        owed = self._paid_until.get(key, 0) - time.monotonic()
        return max(0, owed + self._each - self._burst_time)

    def take(self, key: object, tokens: float = 1) -> None:
        now, paid = time.monotonic(), self._paid_until
        paid[key] = max(paid.pop(key, now), now) + tokens * self._each
        if len(paid) > _KEYS_KEPT:
            del paid[next(iter(paid))]


class SharedAllowance:
    """An allowance for each browser, within a wider one for its address."""

    def __init__(self, browser: Allowance, address: Allowance) -> None:
        self._browser, self._address = browser, address

    def wait_for(self, visitor: Visitor) -> float:
        own = self._browser.wait_for(visitor) if visitor.browser else 0
        return max(own, self._address.wait_for(visitor.address))

    def take(self, visitor: Visitor, tokens: float = 1) -> None:
        if visitor.browser:
            self._browser.take(visitor, tokens)
        self._address.take(visitor.address, tokens)


class MessageRates:
    """The messages of all the pages of a browser, and of an address."""

    def __init__(self, limits: GatewayLimits) -> None:
        per_second = max(1000, 15 * limits.max_visitors_per_address)
        self._shared = SharedAllowance(
            browser=Allowance(burst=1000, per_second=200),
            address=Allowance(burst=2 * per_second, per_second=per_second),
        )

    def cost_to_page(self, visitor: Visitor, cost: int) -> int:
        """Beyond their shared rate, a message uses up more of its own page's.

        That soon stops the pages that flood, and spares those on which someone is only playing.
        """
        if self._shared.wait_for(visitor):
            return cost * _COST_WHEN_CROWDED
        self._shared.take(visitor, cost)
        return cost


def file_requests(limits: GatewayLimits) -> SharedAllowance:
    """A page is about 25 files, and every page that an address may have can load at once."""
    pages = max(100, limits.max_visitors_per_address)
    return SharedAllowance(
        browser=Allowance(burst=1000, per_second=50),
        address=Allowance(burst=25 * pages, per_second=pages),
    )


class Connections:
    def __init__(self, limits: GatewayLimits) -> None:
        self._limits = limits
        self._open: Counter[object] = Counter()
        per_address = limits.max_visitors_per_address
        self._new = SharedAllowance(
            browser=Allowance(burst=2 * _PAGES_A_BROWSER, per_second=2),
            address=Allowance(max(100, 2 * per_address), max(10, per_address / 10)),
        )

    def note_wall(self, visitor: Visitor) -> None:
        self._new.take(visitor, _WALL_COST - 1)

    @contextmanager
    def counting(self, visitor: Visitor) -> Iterator[None]:
        """Raises RefusalError."""
        limits: dict[object, tuple[int, str]] = {
            None: (self._limits.max_visitors, "open pages"),
            visitor.address: (self._limits.max_visitors_per_address, "pages from your address"),
        }
        if visitor.browser:
            limits[visitor] = _PAGES_A_BROWSER, "pages in one browser"
        for key, (most, what) in limits.items():
            if self._open[key] >= most:
                advice = "Close another tab, or try again later."
                raise RefusalError("full", f"The host's limit is {most} {what}. {advice}")
        if self._new.wait_for(visitor):
            why = "Your browser or your address connects too often."
            raise RefusalError("full", f"{why} Try again in a moment.")
        self._new.take(visitor)
        self._open.update([*limits])
        try:
            yield
        finally:
            self._open -= Counter([*limits])
