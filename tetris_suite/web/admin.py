"""How a browser becomes the admin's, and what the admin then does from the wall.

A link stays in a browser's history, so the admin's link holds a *ticket*, which works once. The
page exchanges it, or a typed password, for a *visit*: a secret that it keeps in its own tab.
"""

import contextlib
import logging
import secrets

from tetris_suite.client import RefusedError
from tetris_suite.core.protocol import messages as m
from tetris_suite.core.protocol.enums import Feature
from tetris_suite.screens.links import admin_link
from tetris_suite.web.config import GatewayConfig
from tetris_suite.web.directory import has_feature, listing_hello
from tetris_suite.web.engine import Engine
from tetris_suite.web.engine_link import EngineLink
from tetris_suite.web.frames import Json
from tetris_suite.web.limits import Visitor
from tetris_suite.web.page_socket import Message
from tetris_suite.web.passwords import Password, is_same_secret

log = logging.getLogger(__name__)

REQUESTS = ("who", "kick", "close")
_VISITS_KEPT = 100


class Admin:
    """Its methods raise ClientError or RefusalError."""

    def __init__(self, config: GatewayConfig, engine: Engine, url: str) -> None:
        self._config, self._engine, self._url = config, engine, url
        self._password = Password(config.admin_password, "bad-admin", "admin password")
        self._ticket = config.admin_ticket
        self._visits: dict[str, str] = {}
        """The admin password that each visit stands for."""

    async def visit_of(self, opening: Message, visitor: Visitor) -> str | None:
        """Find or begin the visit of a wall that claims to be the admin's."""
        if ticket := opening.secret("ticket"):
            return self._redeem(ticket)
        if password := opening.secret("admin"):
            with self._password.trying(visitor, password):
                (await self._join(password, visitor)).close()
            return self._begin_visit(password)
        if visit := opening.secret("visit"):
            self._check_visit(visit)
        return visit

    def end_visit(self, visit: str) -> None:
        self._visits.pop(visit, None)

    async def answer(self, visit: str, message: Message) -> Json:
        """Carry out one of REQUESTS, and return what to tell the page."""
        room, label = message.text("room"), message.text("label")
        if message.type == "who":
            lines = await self._ask(visit, m.WhoRequest(room=room))
            people = [vars(line) for line in lines if isinstance(line, m.Occupant)]
            return {"who": {"room": room, "people": people}}
        if message.type == "close":
            request: m.AdminRequest = m.CloseRequest(room=room)
            in_vain = "That room had gone already."
        elif seat := message.number("id"):
            request, in_vain = m.KickRequest(id=seat), "They had left already."
        else:
            request, in_vain = m.KickRequest(label=label), "They had been removed already."
        lines = await self._ask(visit, request)
        if not sum(line.count for line in lines if isinstance(line, m.Done)):
            return {"done": in_vain}
        # The wall is on a projector, so it does not repeat a name that has just been removed.
        return {"done": "Closed the room." if message.type == "close" else "Removed."}

    def _redeem(self, ticket: str) -> str:
        password = self._config.admin_password
        if not (password and self._ticket and is_same_secret(ticket, self._ticket)):
            raise RefusedError("bad-admin", "A link for the admin works only once.")
        self._ticket = secrets.token_hex(8)
        log.info("the admin's link was used. A new one: %s", admin_link(self._url, self._ticket))
        return self._begin_visit(password)

    def _begin_visit(self, password: str) -> str:
        visit = secrets.token_hex(16)
        self._visits[visit] = password
        if len(self._visits) > _VISITS_KEPT:
            del self._visits[next(iter(self._visits))]
        return visit

    def _check_visit(self, visit: str) -> None:
        if visit not in self._visits:
            raise RefusedError("bad-admin", "Your visit as the admin has ended.")

    async def _ask(self, visit: str, request: m.Request) -> list[m.EngineMessage]:
        self._check_visit(visit)
        with contextlib.closing(await self._join(self._visits[visit], None)) as link:
            return await link.ask(request)

    async def _join(self, password: str, visitor: Visitor | None) -> EngineLink:
        if await self._engine.is_extended():
            link = await self._engine.join(listing_hello(self._config.password, password), visitor)
            if has_feature(link, Feature.ADMIN):
                return link
            link.close()
        raise RefusedError("no-admin", "This engine cannot be moderated.")
