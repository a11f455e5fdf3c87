"""Gives each page what its first message asks for: the lobby, the wall, a seat or a record.

A page's WebSocket does one of those jobs for as long as it is open. When it breaks, the page
opens another and asks again, so the gateway remembers almost nothing about a page.

The exception is a seat on a quiz-protocol engine. An extended engine keeps a seat for whoever
returns with its token, but in the quiz protocol a seat ends with its connection. So the gateway
holds that connection open for a while, and the page finds it again by the seat's ticket.
"""

import asyncio
import contextlib
from collections.abc import AsyncIterator
from dataclasses import replace

from tetris_suite.client import ClientError, RefusedError, View
from tetris_suite.core.protocol import messages as m
from tetris_suite.core.protocol.enums import ROLES, ErrorCode, Role
from tetris_suite.web.admin import ADMIN_REQUESTS, Admin
from tetris_suite.web.bot_rooms import BotRooms, BotWish
from tetris_suite.web.config import GatewayConfig
from tetris_suite.web.directory import UNSEEN_ROOMS, Directory
from tetris_suite.web.engine import Engine
from tetris_suite.web.hints import HintQueue
from tetris_suite.web.invitations import PageInvitations
from tetris_suite.web.known_people import KnownPeople
from tetris_suite.web.limits import OpenPages, Visitor
from tetris_suite.web.messages import (
    MessageType,
    PageMessage,
    PageRefusalError,
    RefusalCode,
    bad_message,
    refusal_for,
)
from tetris_suite.web.page_socket import PageSocket
from tetris_suite.web.passwords import PasswordGuard
from tetris_suite.web.program_relay import ProgramRelay
from tetris_suite.web.program_socket import ProgramSocket
from tetris_suite.web.records import Records
from tetris_suite.web.returning import ReturningVisitors
from tetris_suite.web.seat import VisitorSeat
from tetris_suite.web.wall import Wall

_QUIZ_SEAT_KEPT_FOR = 20
"""A quiz-protocol connection waits this many seconds for its page to come back."""

_LOOK_AT_TUNNEL_EVERY = 0.5

_Messages = AsyncIterator[PageMessage]


class Gateway:
    """The gateway serves any number of pages from one engine. `url` is where others reach it."""

    def __init__(self, config: GatewayConfig, url: str) -> None:
        self._config = config
        self._engine = Engine(config)
        self._open_pages = OpenPages(config.limits)
        self._guard = PasswordGuard(config.password, name="password", code=ErrorCode.BAD_PASSWORD)
        self.records = Records(self._engine, self._guard)
        self._admin = Admin(config, self._engine, url)
        self._invitations = PageInvitations(config, url)
        self._directory = Directory(self._engine, config)
        self._wall = Wall(self._engine, self._directory, quiz_view=self._quiz_view)
        # A link that the host has named never changes, so nobody's key needs storing for it.
        self._people = KnownPeople(None if config.public_url else config.private_folder)
        self._returning = ReturningVisitors(config.share_file, self._people)
        self._hints = HintQueue()
        self._bots = BotRooms(config, self._engine)
        self._inviting: dict[PageSocket, str | None] = {}
        """These pages show an invitation, to this room or else to the lobby."""
        self._seats: dict[str, VisitorSeat] = {}
        """The seats are kept by their tickets."""
        self._seat_timers: dict[str, asyncio.TimerHandle] = {}
        """Each of these ends a seat whose page has gone."""

    async def serve(self, page: PageSocket) -> None:
        """Serve one page until its connection ends, or until it has been refused."""
        try:
            with self._open_pages.admitting(page.visitor):
                async with contextlib.aclosing(page.messages()) as messages:
                    await self._serve_as_asked(page, messages)
        except ClientError as error:
            page.refuse(refusal_for(error))
        except PageRefusalError as refusal:
            page.refuse(refusal)
        finally:
            self._inviting.pop(page, None)

    async def serve_program(self, program: ProgramSocket) -> None:
        """Connect one program to the engine, until either closes or the program is refused."""
        relay = ProgramRelay(program, self._config, self._engine, self._guard, self._returning)
        try:
            with self._open_pages.admitting(program.visitor):
                await relay.run()
        except RefusedError as error:
            await relay.refuse(error.code, error.text)
        except PageRefusalError as refusal:  # Each is for a limit, and so is worth trying again.
            await relay.refuse(ErrorCode.FULL, refusal.text)
        except ClientError:
            pass  # The engine has gone, which the end of the stream says.
        await program.close()

    def has_live_seats(self) -> bool:
        """Tell whether any visitor's seat is still connected to the engine."""
        return any(seat.is_live for seat in self._seats.values())

    async def follow_tunnel(self) -> None:
        """Keep the pages' invitations true to a shared game's link, until this is cancelled."""
        share_file = self._config.share_file
        if not share_file:
            return
        shown = None
        while True:
            state = share_file.read()
            if state != shown:
                shown = state
                for page, room in list(self._inviting.items()):
                    page.send({"invitation": await self._invitations.through_tunnel(state, room)})
            await asyncio.sleep(_LOOK_AT_TUNNEL_EVERY)

    def close(self) -> None:
        """End what the gateway has started, once its pages have gone."""
        self.records.close()
        self._hints.close()
        self._people.close()

    async def _serve_as_asked(self, page: PageSocket, messages: _Messages) -> None:
        opening = await anext(messages, None)
        if opening is None:
            return
        match opening.type:
            case MessageType.LOBBY:
                await self._serve_lobby(page, opening, messages)
            case MessageType.WALL:
                await self._serve_wall(page, opening, messages)
            case MessageType.JOIN:
                await self._serve_seat(page, opening, messages)
            case MessageType.SCORES:
                await self.records.serve_scores(page, opening, messages)
            case MessageType.REPLAY:
                await self.records.serve_replay(page, opening, messages)
            case _:
                raise bad_message("The first message is not lobby, wall, join, scores or replay.")

    # The lobby and the wall

    async def _serve_lobby(
        self, page: PageSocket, opening: PageMessage, messages: _Messages
    ) -> None:
        password = opening.raw_text("password")
        try:
            if opening.number("look") or await self._engine.is_safe_to_ask():
                await self._enter_directory(page, password)
                self._directory.send_rooms_to(page)
            else:
                with self._guard.trying(page.visitor, password):
                    page.send(UNSEEN_ROOMS)
            async for _ in messages:
                pass  # A lobby asks for nothing more, but reading is how its pongs arrive.
        finally:
            self._directory.remove(page)

    async def _serve_wall(
        self, page: PageSocket, opening: PageMessage, messages: _Messages
    ) -> None:
        self._open_pages.charge_for_wall(page.visitor)
        password = opening.raw_text("password")
        visit = await self._admin.visit_of(opening, page.visitor)
        if visit:
            # This goes out before anything else can fail, as a ticket cannot be used again.
            page.send({"visit": visit})
            # The admin is not asked for the game's password too.
            password = self._config.password or password

        await self._enter_directory(page, password)
        try:
            self._wall.add(page)
            async for message in messages:
                if message.type == MessageType.INVITE:
                    await self._send_invitation(page, message, password)
                elif visit and message.type == MessageType.END_VISIT:
                    await self._admin.visits.end(visit)
                    visit = None
                elif visit and message.type in ADMIN_REQUESTS:
                    page.send(await self._admin.answer(visit, message))
                    self._wall.refresh_scores()
        finally:
            self._wall.remove(page)
            self._directory.remove(page)

    async def _enter_directory(self, page: PageSocket, password: str | None) -> None:
        with self._guard.trying(page.visitor, password):
            await self._directory.add(page, password)

    async def _send_invitation(
        self, page: PageSocket, request: PageMessage, password: str | None, room: str | None = None
    ) -> None:
        if page in self._inviting:
            return  # One is enough, and a room's code takes time to build.
        self._inviting[page] = room
        page_url = request.text("url") or ""
        invitation = await self._invitations.for_page(page.visitor, page_url, password, room)
        page.send({"invitation": invitation})

    def _quiz_view(self) -> View | None:
        """Return what one of the visitors sees of a quiz-protocol engine's game."""
        for seat in self._seats.values():
            if seat.is_on_quiz_engine:
                return seat.view
        return None

    # Seats

    async def _serve_seat(
        self, page: PageSocket, opening: PageMessage, messages: _Messages
    ) -> None:
        hello = self._hello_for(opening, page.visitor)
        wish = BotWish.of(opening)
        with contextlib.ExitStack() as while_seated:
            with self._guard.trying(page.visitor, hello.password):
                hello = while_seated.enter_context(self._returning.recognised(hello, page.visitor))
                seat = self._take_back_seat(self._ticket_for(hello, opening.raw_text("ticket")))
                if seat is None:
                    seat = await VisitorSeat.take(self._engine, self._hints, hello, page.visitor)
            self._seats[seat.ticket] = seat
            while_seated.callback(self._on_page_gone, seat, page)
            while_seated.enter_context(self._bots.serving(page, seat, hello.password))
            seat.show_on(page)
            await self._bots.grant(page, wish)
            await self._follow_seated_page(page, seat, messages, hello.password)

    async def _follow_seated_page(
        self, page: PageSocket, seat: VisitorSeat, messages: _Messages, password: str | None
    ) -> None:
        # Dropping a page ends its link to the engine, and that makes the engine pause the game.
        page.drop_after_silence(self._config.limits.pause_after, when=seat.is_playing)
        async for message in messages:
            if message.type == MessageType.KEY:
                seat.on_key(message)
            elif message.type == MessageType.INVITE:
                await self._send_invitation(page, message, password, seat.view.room)
            elif message.type in (MessageType.ADD_BOT, MessageType.REMOVE_BOTS):
                await self._bots.on_request(page, message)

    def _hello_for(self, join: PageMessage, visitor: Visitor) -> m.Hello:
        role = join.raw_text("role")
        if role not in ROLES:
            raise bad_message("The role is not player, chooser or spectator.")
        hello = m.Hello(
            Role(role),
            name=join.text("name"),
            room=join.text("room"),
            board=join.number("board"),
            boards=join.number("boards"),
            duel=join.text("duel"),
            rules=join.text("rules"),
            mode=join.text("mode"),
            dig=join.number("dig"),
            first_to=join.number("first-to"),
            replay=join.text("replay"),
            at=join.number("at"),
            replay_board=join.number("replay-board"),
            password=join.raw_text("password"),
            token=join.text("token"),
            new=bool(join.number("new")) or None,
            person=visitor.person_key,
        )
        if role != Role.PLAYER:
            return hello
        if hello.token:
            # The page may have come back by itself, with nobody looking at it.
            hello = replace(hello, ready=False)
        return replace(hello, reserve=True, pause_after=self._config.limits.pause_after)

    def _ticket_for(self, hello: m.Hello, given: str | None) -> str | None:
        """Return the ticket of the seat that this visitor has here already, if there is one.

        A page may have lost its ticket, or have one from before another tab took its seat. Two
        links with one token would then take the seat from each other for ever.
        """
        if given in self._seats:
            return given
        return next((ticket for ticket, seat in self._seats.items() if seat.is_for(hello)), None)

    def _take_back_seat(self, ticket: str | None) -> VisitorSeat | None:
        """Take a seat away from its old page, and return it if its connection must be reused."""
        if ticket not in self._seats:
            return None
        seat = self._seats[ticket]
        if seat.page:
            text = "This seat is now open in another tab. Go on there."
            seat.page.refuse(PageRefusalError(RefusalCode.REPLACED, text))
            seat.page = None
        if not seat.is_on_quiz_engine:
            self._end_seat(seat)
            return None
        self._cancel_timer_of(seat)
        return seat

    def _on_page_gone(self, seat: VisitorSeat, page: PageSocket) -> None:
        if seat.page not in (page, None):
            return  # A newer page has the seat.
        seat.page = None
        if not seat.is_on_quiz_engine:
            self._end_seat(seat)
            return
        self._cancel_timer_of(seat)
        loop = asyncio.get_running_loop()
        self._seat_timers[seat.ticket] = loop.call_later(_QUIZ_SEAT_KEPT_FOR, self._end_seat, seat)

    def _end_seat(self, seat: VisitorSeat) -> None:
        self._cancel_timer_of(seat)
        self._seats.pop(seat.ticket, None)
        seat.close()

    def _cancel_timer_of(self, seat: VisitorSeat) -> None:
        if timer := self._seat_timers.pop(seat.ticket, None):
            timer.cancel()
