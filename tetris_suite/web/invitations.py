"""The address and the QR code that a page shows, for others to join by.

A seat's invitation leads to its room, and the wall's to the lobby.

The gateway's own address is usually right. But behind a proxy that the gateway was not told of,
only the page knows the address that works, so the page may suggest one. Building a code takes as
long as passing on many keys, and a whole class needs only one or two addresses, so new ones are
rationed. Past the ration, a page gets the address without a code.

A shared game's invitation is always its tunnel's link, which is written out with its password, as
nobody has been told that.
"""

import asyncio
from collections import deque
from typing import TypeGuard
from urllib.parse import urlsplit

from tetris_suite.base.sockets import is_loopback
from tetris_suite.core.protocol.messages import MAIN_ROOM
from tetris_suite.launcher.share_file import ShareState
from tetris_suite.screens.links import LINK_IS_DOWN, invitation_link, qr_code, room_link
from tetris_suite.web.config import GatewayConfig
from tetris_suite.web.limits import EVERYONE, Allowance, Visitor
from tetris_suite.web.messages import Json

QrCode = tuple[str, ...]

_NO_CODE: QrCode = ()
_LONGEST_URL = 200
_LONGEST_LINK = 400
_LINKS_KEPT = 64


class PageInvitations:
    """This class makes invitations for the gateway at `url`."""

    def __init__(self, config: GatewayConfig, url: str) -> None:
        self._url = url
        self._config = config
        self._is_url_certain = bool(config.public_url)
        self._usual_link = invitation_link(url, config.password)
        self._rationed_links: deque[str] = deque(maxlen=_LINKS_KEPT)
        """These links to the lobby have had their ration, which covers their rooms' too."""
        self._by_visitor = Allowance(burst=3, per_second=0.02)
        self._by_address = Allowance(burst=10, per_second=0.1)
        self._by_everyone = Allowance(burst=20, per_second=1)

    async def for_page(
        self, visitor: Visitor, page_url: str, password: str | None, room: str | None
    ) -> Json:
        """Return the invitation for a page that is at `page_url`, and came in with `password`."""
        if self._config.share_file:
            return await self.through_tunnel(self._config.share_file.read(), room)
        lobby_url = self._url
        if not self._is_url_certain and _can_be_shared(page_url):
            lobby_url = page_url
        url = room_link(lobby_url, room) if _needs_naming(room) else lobby_url
        code = _NO_CODE
        if self._may_have_code(invitation_link(lobby_url, password), visitor):
            code = await _code_for(invitation_link(url, password))
        return {"url": url, "code": code}

    async def through_tunnel(self, state: ShareState, room: str | None) -> Json:
        """Return the invitation to a shared game."""
        if not state.is_up:
            return {"url": LINK_IS_DOWN, "code": _NO_CODE}
        url = room_link(state.url, room) if _needs_naming(room) else state.invitation_url
        link = invitation_link(url, self._config.password)
        return {"url": link, "code": await _code_for(link)}

    def _may_have_code(self, link: str, visitor: Visitor) -> bool:
        if link == self._usual_link or link in self._rationed_links:
            return True
        if not self._take_ration(visitor):
            return False
        self._rationed_links.append(link)
        return True

    def _take_ration(self, visitor: Visitor) -> bool:
        """Take a token from each of the three allowances, unless one of them has none."""
        rations = (
            (self._by_visitor, visitor),
            (self._by_address, visitor.address),
            (self._by_everyone, EVERYONE),
        )
        if any(allowance.wait_time(key) for allowance, key in rations):
            return False
        for allowance, key in rations:
            allowance.take(key)
        return True


def _needs_naming(room: str | None) -> TypeGuard[str]:
    """Tell whether an invitation has to name this room. The lobby has `main` at its top."""
    return room not in (None, MAIN_ROOM)


async def _code_for(link: str) -> QrCode:
    if len(link) > _LONGEST_LINK:
        return _NO_CODE
    return await asyncio.to_thread(qr_code, link)


def _can_be_shared(url: str) -> bool:
    """Tell whether an address might lead here from another machine."""
    try:
        host = urlsplit(url).hostname
    except ValueError:
        return False
    if not host or is_loopback(host):
        return False
    return len(url) <= _LONGEST_URL
