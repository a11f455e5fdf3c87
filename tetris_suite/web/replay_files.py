"""Fetches replays' files from the engine, and limits how many are open, and how large they are.

A replay that is being watched takes many times its size in memory, and time to parse. One that is
being downloaded is held here until the browser has read it. Both count as open.

docs/reference/web-replays.md lists the numbers.
"""

import re
from collections import Counter
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from tetris_suite.base.files import MEBIBYTE
from tetris_suite.core.protocol import messages as m
from tetris_suite.core.protocol.enums import ErrorCode, Feature
from tetris_suite.web.engine_link import AsyncEngineLink
from tetris_suite.web.limits import EVERYONE, Allowance, Visitor, VisitorAllowance
from tetris_suite.web.messages import PageRefusalError
from tetris_suite.web.replay_turns import ReplayFile

_NAME = re.compile(r"[0-9A-Za-z][0-9A-Za-z._-]{0,63}")
"""A name like this is safe in a header, and as the name of a file."""
_LARGEST = 2 * MEBIBYTE
_OPEN_PER_BROWSER = 4
_LEAST_CHARGE = 50_000
"""Asking for a replay counts as fetching at least this many characters."""


class _Limit(NamedTuple):
    """This many replays may be open, with this many characters between them."""

    replays: int
    size: int


_IN_ALL = _Limit(replays=48, size=8 * MEBIBYTE)
_PER_ADDRESS = _Limit(replays=36, size=6 * MEBIBYTE)


class ReplayFiles:
    """This class counts each visitor's replays. Past a limit, it raises PageRefusalError."""

    def __init__(self) -> None:
        self._counts: Counter[Hashable] = Counter()
        self._sizes: Counter[Hashable] = Counter()
        self._fetched = VisitorAllowance(
            browser=Allowance(burst=2 * _LARGEST, per_second=50_000),
            address=Allowance(burst=10 * _LARGEST, per_second=250_000),
        )

    def admit(self, name: str, visitor: Visitor) -> None:
        """Count a request for a replay, before it has cost a connection to the engine."""
        if not _NAME.fullmatch(name):
            raise PageRefusalError(ErrorCode.NO_REPLAY, "There is no such replay. Check the link.")
        self._check_room(visitor, size=0)
        if self._fetched.wait_time(visitor):
            raise _full("Your browser or your address has asked for many replays.")
        self._fetched.take(visitor, _LEAST_CHARGE)

    async def fetch(self, link: AsyncEngineLink, name: str, visitor: Visitor) -> ReplayFile:
        """Return a replay that has been admitted, or raise ClientError if the engine refuses."""
        reply = await link.ask(m.ReplayRequest(name=name))
        parts = [line.text for line in reply.result().lines if isinstance(line, m.Part)]
        size = sum(len(part) for part in parts)
        self._fetched.take(visitor, max(0, size - _LEAST_CHARGE))
        if size > _LARGEST:
            why = f"This replay is over {_LARGEST // MEBIBYTE} MB, which is too large for the page."
            raise PageRefusalError(ErrorCode.NO_REPLAY, f"{why} Ask the host for the file {name}.")
        return ReplayFile("".join(parts), may_take_over=link.core.has_feature(Feature.PLAY_ON))

    @contextmanager
    def holding(self, visitor: Visitor, *, size: int) -> Iterator[None]:
        """Count a replay of this many characters as open, until the block ends."""
        self._check_room(visitor, size=size)
        keys = (EVERYONE, visitor.address, visitor)
        count = Counter(keys)
        sizes = Counter(dict.fromkeys(keys, size))
        self._counts += count
        self._sizes += sizes
        try:
            yield
        finally:
            self._counts -= count
            self._sizes -= sizes

    def _check_room(self, visitor: Visitor, *, size: int) -> None:
        if visitor.browser and self._counts[visitor] >= _OPEN_PER_BROWSER:
            why = f"Your browser has {_OPEN_PER_BROWSER} replays open."
            raise PageRefusalError(ErrorCode.FULL, f"{why} Close one, and try again.")
        for key, limit in ((visitor.address, _PER_ADDRESS), (EVERYONE, _IN_ALL)):
            if self._counts[key] >= limit.replays or self._sizes[key] + size > limit.size:
                raise _full("Too many replays are open here.")


def _full(why: str) -> PageRefusalError:
    return PageRefusalError(ErrorCode.FULL, f"{why} Try again in a minute.")
