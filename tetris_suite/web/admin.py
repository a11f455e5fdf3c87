"""How a browser becomes the admin's, and what the admin can then do from the wall.

A link stays in a browser's history, so the admin's link does not hold the admin password. It holds
a *ticket*, which works once. The page exchanges the ticket, or a typed password, for a *visit*: a
random secret that it keeps in its own tab, and shows again after a reload or a restart.

The gateway moderates nothing itself. For each request it joins the engine with the admin password
that the visit stands for, and passes the request on.
"""

import contextlib
import logging
import secrets
from typing import NamedTuple

from tetris_suite.client import RefusedError
from tetris_suite.client.listing import ReplyLine
from tetris_suite.core.protocol import messages as m
from tetris_suite.core.protocol.enums import ErrorCode, Feature
from tetris_suite.screens.links import admin_link
from tetris_suite.web.config import GatewayConfig
from tetris_suite.web.engine import Engine
from tetris_suite.web.engine_link import AsyncEngineLink
from tetris_suite.web.limits import Visitor
from tetris_suite.web.messages import Json, MessageType, PageMessage, RefusalCode
from tetris_suite.web.passwords import PasswordGuard, is_same_secret
from tetris_suite.web.visits import Visits

log = logging.getLogger(__name__)

ADMIN_REQUESTS = (MessageType.WHO, MessageType.KICK, MessageType.CLOSE)


class Admin:
    """This class keeps the admin's visits, and carries out their requests.

    Its methods raise ClientError or PageRefusalError. `url` is where others reach the gateway.
    """

    def __init__(self, config: GatewayConfig, engine: Engine, url: str) -> None:
        self._config = config
        self._engine = engine
        self._url = url
        self._guard = PasswordGuard(
            config.admin_password, name="admin password", code=ErrorCode.BAD_ADMIN
        )
        self._ticket = config.admin_ticket
        """No ticket is stored, so none can work again after a restart."""
        self.visits = Visits(config.private_folder, told_password=config.admin_password)

    async def visit_of(self, opening: PageMessage, visitor: Visitor) -> str | None:
        """Find or begin the visit of a wall. Return None if it does not claim to be the admin's."""
        if ticket := opening.raw_text("ticket"):
            return await self._redeem(ticket)
        if password := opening.raw_text("admin"):
            with self._guard.trying(visitor, password):
                link = await self._join(password, visitor=visitor)
                link.close()
            return await self.visits.begin(password)
        if visit := opening.raw_text("visit"):
            self._password_for(visit)
            return visit
        return None

    async def answer(self, visit: str, message: PageMessage) -> Json:
        """Carry out one of ADMIN_REQUESTS, and return what to tell the page."""
        if message.type == MessageType.WHO:
            room = message.text("room")
            lines = await self._ask(visit, m.WhoRequest(room=room))
            people = [vars(line) for line in lines if isinstance(line, m.Occupant)]
            return {"who": {"room": room, "people": people}}

        removal = _removal_in(message)
        lines = await self._ask(visit, removal.request)
        if any(isinstance(line, m.Done) and line.count for line in lines):
            return {"done": removal.if_done}
        return {"done": removal.if_too_late}

    async def _redeem(self, ticket: str) -> str:
        password = self._config.admin_password
        if not (password and self._ticket and is_same_secret(ticket, self._ticket)):
            raise RefusedError(ErrorCode.BAD_ADMIN, "A link for the admin works only once.")
        self._ticket = secrets.token_hex(8)
        log.info("the admin's link was used. A new one: %s", admin_link(self._url, self._ticket))
        return await self.visits.begin(password)

    def _password_for(self, visit: str) -> str:
        password = self.visits.password_of(visit)
        if password is None:
            raise RefusedError(ErrorCode.BAD_ADMIN, "Your visit as the admin has ended.")
        return password

    async def _ask(self, visit: str, request: m.AdminRequest) -> list[ReplyLine]:
        link = await self._join(self._password_for(visit))
        with contextlib.closing(link):
            reply = await link.ask(request)
        return reply.lines

    async def _join(
        self, admin_password: str, *, visitor: Visitor | None = None
    ) -> AsyncEngineLink:
        if await self._engine.is_extended():
            link = await self._engine.join_for_listing(
                password=self._config.password, admin_password=admin_password, visitor=visitor
            )
            if link.core.has_feature(Feature.ADMIN):
                return link
            link.close()
        raise RefusedError(RefusalCode.NO_ADMIN, "This engine cannot be moderated.")


class _RemovalRequest(NamedTuple):
    """A request to remove people comes with what the wall says afterwards."""

    request: m.KickRequest | m.CloseRequest
    if_too_late: str
    if_done: str = "Removed."
    """The wall is on a projector, so it does not repeat a name that has just been removed."""


def _removal_in(message: PageMessage) -> _RemovalRequest:
    if message.type == MessageType.CLOSE:
        return _RemovalRequest(
            m.CloseRequest(room=message.text("room")),
            if_done="Closed the room.",
            if_too_late="That room had gone already.",
        )
    if occupant := message.number("id"):
        return _RemovalRequest(m.KickRequest(id=occupant), if_too_late="They had left already.")
    return _RemovalRequest(
        m.KickRequest(label=message.text("label")), if_too_late="They had been removed already."
    )
