"""How much one visitor may take. The engine cannot tell them apart, as they share our address."""

import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from tetris_suite.web.config import GatewayLimits
from tetris_suite.web.errors import RefusalError

_PAGES_A_BROWSER = 32
_KEYS_KEPT = 10_000


class Visitor(NamedTuple):
    """A program can forge `browser`, so each limit on a browser has a wider one on its address."""

    address: str
    browser: str | None
    """From a cookie."""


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


class Connections:
    def __init__(self, limits: GatewayLimits) -> None:
        self._limits = limits
        self._open: Counter[object] = Counter()
        per_address = limits.max_visitors_per_address
        self._new = Allowance(max(100, 2 * per_address), max(10, per_address / 10))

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
        if self._new.wait_for(visitor.address):
            raise RefusalError("full", "Your address connects too often. Try again in a moment.")
        self._new.take(visitor.address)
        self._open.update([*limits])
        try:
            yield
        finally:
            self._open -= Counter([*limits])
