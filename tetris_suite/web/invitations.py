"""The address and the QR code that a page shows, for others to join by."""

import asyncio
import contextlib
from urllib.parse import urlsplit

from tetris_suite.base.sockets import is_loopback
from tetris_suite.screens.links import invitation_link, qr_code
from tetris_suite.web.config import GatewayConfig
from tetris_suite.web.frames import Json
from tetris_suite.web.limits import Allowance, Visitor

_LONGEST_URL = 200
_LONGEST_LINK = 400
_CODES_KEPT = 64


class Invitations:
    """A code takes as long to build as hundreds of keys to pass on, so new ones are rationed.

    A whole class needs only one or two. Past the ration, a page gets the address without a code.
    """

    def __init__(self, config: GatewayConfig, url: str) -> None:
        self._config, self._url = config, url
        self._usual_link = invitation_link(url, config.password)
        self._usual_code = qr_code(self._usual_link)
        self._codes: dict[str, asyncio.Task[tuple[str, ...]]] = {}
        self._by_visitor = Allowance(burst=3, per_second=0.02)
        self._by_address = Allowance(burst=10, per_second=0.1)
        self._by_all = Allowance(burst=20, per_second=1)

    async def for_page(self, visitor: Visitor, page_url: str, password: str | None) -> Json:
        """Behind a proxy that we were not told of, the page knows its address better."""
        url = self._url
        with contextlib.suppress(ValueError):
            is_public = (host := urlsplit(page_url).hostname) and not is_loopback(host)
            if is_public and len(page_url) <= _LONGEST_URL and not self._config.public_url:
                url = page_url
        return {"url": url, "code": await self._code(invitation_link(url, password), visitor)}

    async def _code(self, link: str, visitor: Visitor) -> tuple[str, ...]:
        if link == self._usual_link:
            return self._usual_code
        building = self._codes.pop(link, None)
        if not building:
            if len(link) > _LONGEST_LINK or not self._take_ration(visitor):
                return ()
            building = asyncio.create_task(asyncio.to_thread(qr_code, link))
        self._codes[link] = building
        if len(self._codes) > _CODES_KEPT:
            del self._codes[next(iter(self._codes))]
        return await asyncio.shield(building)

    def _take_ration(self, visitor: Visitor) -> bool:
        rations = (
            (self._by_visitor, visitor),
            (self._by_address, visitor.address),
            (self._by_all, None),
        )
        if any(allowance.wait_for(key) for allowance, key in rations):
            return False
        for allowance, key in rations:
            allowance.take(key)
        return True
