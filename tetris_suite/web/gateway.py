"""What a page asks for with its first message: the lobby, the wall or a seat."""

import asyncio
import contextlib
from collections.abc import AsyncIterator

from tetris_suite.client import ClientError, View
from tetris_suite.core.protocol import messages as m
from tetris_suite.core.protocol.enums import ROLES, Role
from tetris_suite.web import admin
from tetris_suite.web.config import GatewayConfig
from tetris_suite.web.directory import Directory
from tetris_suite.web.engine import Engine
from tetris_suite.web.errors import RefusalError, for_visitor
from tetris_suite.web.invitations import Invitations
from tetris_suite.web.limits import Connections, Visitor
from tetris_suite.web.page_socket import Message, PageSocket, bad_message
from tetris_suite.web.passwords import Password
from tetris_suite.web.seat import Seat
from tetris_suite.web.wall import Wall

_KEPT_WITHOUT_TOKEN = 20
"""Seconds for which a quiz-protocol connection waits for its page to come back."""
_REPLACED = RefusalError("replaced", "This seat is now open in another tab. Go on there.")

Messages = AsyncIterator[Message]


class Gateway:
    """`url` is where others reach it."""

    def __init__(self, config: GatewayConfig, url: str) -> None:
        self._config = config
        self._engine = Engine(config)
        self._connections = Connections(config.limits)
        self._password = Password(config.password, "bad-password", "password")
        self._admin = admin.Admin(config, self._engine, url)
        self._invitations = Invitations(config, url)
        self._directory = Directory(self._engine)
        self._wall = Wall(self._engine, self._directory, self._visitors_view)
        self._seats: dict[str | None, Seat] = {}

    async def serve(self, page: PageSocket) -> None:
        """Returns when the page's connection has ended, or is to end."""
        handlers = {"lobby": self._serve_lobby, "wall": self._serve_wall, "join": self._serve_seat}
        try:
            with self._connections.counting(page.visitor):
                async with contextlib.aclosing(page.messages()) as messages:
                    if not (first := await anext(messages, None)):
                        return
                    if first.type not in handlers:
                        raise bad_message("The first message is not lobby, wall or join.")
                    page.has_opened = True
                    await handlers[first.type](page, first, messages)
        except ClientError as error:
            page.refuse(for_visitor(error))
        except RefusalError as refusal:
            page.refuse(refusal)

    async def _serve_lobby(self, page: PageSocket, first: Message, messages: Messages) -> None:
        with self._password.trying(page.visitor, password := first.secret("password")):
            await self._directory.add(page, password, is_lobby=True)
        try:
            async for _ in messages:
                pass
        finally:
            self._directory.remove(page)

    async def _serve_wall(self, page: PageSocket, first: Message, messages: Messages) -> None:
        self._connections.note_wall(page.visitor)
        password = first.secret("password")
        if visit := await self._admin.visit_of(first, page.visitor):
            page.send({"visit": visit})  # At once, as a ticket cannot be tried again.
            password = self._config.password or password
        with self._password.trying(page.visitor, password):
            await self._directory.add(page, password, is_lobby=False)
        try:
            self._wall.add(page)
            async for message in messages:
                if message.type == "invite":
                    await self._invite(page, message, password)
                elif visit and message.type == "end-visit":
                    self._admin.end_visit(visit)
                    visit = None
                elif visit and message.type in admin.REQUESTS:
                    page.send(await self._admin.answer(visit, message))
                    self._wall.refresh_scores()
        finally:
            self._wall.remove(page)
            self._directory.remove(page)

    async def _serve_seat(self, page: PageSocket, first: Message, messages: Messages) -> None:
        hello = self._hello(first, page.visitor)
        with self._password.trying(page.visitor, hello.password):
            seat = self._seats.get(first.secret("ticket"))
            if seat and seat.page:
                seat.page.refuse(_REPLACED)
                seat.page = None
            if seat and not seat.has_no_token:
                self._end_if_left(seat)
            if not (seat and seat.has_no_token):
                seat = await Seat.take(self._engine, hello, page.visitor)
        self._seats[seat.ticket] = seat
        self._pause_on_silence(page, seat)
        try:
            seat.show_on(page)
            async for message in messages:
                if message.type == "invite":
                    await self._invite(page, message, hello.password)
                elif message.type == "key":
                    seat.on_key(message)
        finally:
            if seat.page is page:
                seat.page = None
            wait = _KEPT_WITHOUT_TOKEN * seat.has_no_token
            asyncio.get_running_loop().call_later(wait, self._end_if_left, seat)

    def _end_if_left(self, seat: Seat) -> None:
        if not seat.page:
            self._seats.pop(seat.ticket, None)
            seat.close()

    def _pause_on_silence(self, page: PageSocket, seat: Seat) -> None:
        """The engine pauses a game whose connection ends, and the page then joins again."""
        limit = self._config.limits.pause_after

        def on_silence(seconds: int) -> None:
            if seconds >= limit and seat.is_playing:
                page.abort()

        page.on_silence, page.patience = on_silence, max(page.patience, limit)

    def _hello(self, join: Message, visitor: Visitor) -> m.Hello:
        if (role := join.secret("role")) not in ROLES:
            raise bad_message("The role is not player, chooser or spectator.")
        is_player = role == Role.PLAYER
        return m.Hello(
            Role(role),
            name=join.text("name"),
            room=join.text("room"),
            board=join.number("board"),
            boards=join.number("boards"),
            duel=join.text("duel"),
            rules=join.text("rules"),
            mode=join.text("mode"),
            first_to=join.number("first-to"),
            password=join.secret("password"),
            token=join.text("token"),
            person=visitor.person_key,
            reserve=is_player or None,
            pause_after=self._config.limits.pause_after if is_player else None,
        )

    async def _invite(self, page: PageSocket, request: Message, password: str | None) -> None:
        page_url = request.text("url") or ""
        page.send(
            {"invitation": await self._invitations.for_page(page.visitor, page_url, password)}
        )

    def _visitors_view(self) -> View | None:
        return next((seat.view for seat in self._seats.values() if seat.has_no_token), None)
