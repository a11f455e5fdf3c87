"""A session is one client's dealings with the engine, from its first byte to its last.

A client starts in `main` as a quiz-protocol client, since it may never send anything. If the engine
has a password, it starts in no room and is sent nothing but the marker. A HELLO then takes it to
one of two places:

- A room. Its commands are passed on to that room.
- The *listing*, which is no room at all. There it can ask for the rooms and the scores, and the
  admin can remove people.

Any step can raise RefusalError. The client is then sent an ERROR line, and disconnected.
"""

import asyncio
import logging
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from tetris_suite.core.game.person import QUIZ_CLIENT, Person
from tetris_suite.core.protocol import messages as m
from tetris_suite.core.protocol.diffs import MARKER
from tetris_suite.core.protocol.enums import ErrorCode, Role, Word
from tetris_suite.core.protocol.extended_codec import encode
from tetris_suite.server.engine import identity, moderation, playing_on, score_requests
from tetris_suite.server.engine.addresses import Address, Route
from tetris_suite.server.engine.connection import Connection, StopReason, TimerName
from tetris_suite.server.engine.identity import Ends
from tetris_suite.server.engine.live_room import LiveRoom
from tetris_suite.server.engine.lobby import Lobby
from tetris_suite.server.engine.password import PENALTY, PasswordCheck
from tetris_suite.server.engine.restoring import Restorer
from tetris_suite.server.room.member import Member, RefusalError, wrong_seat

log = logging.getLogger(__name__)

# Times, in seconds.
_SHORTEST_PAUSE_AFTER = 0.1
_SIGN_OF_LIFE_EVERY = 2

_WRONG_PASSWORD = m.Error(ErrorCode.BAD_PASSWORD, "The password is wrong.")
_WRONG_ADMIN_PASSWORD = m.Error(ErrorCode.BAD_ADMIN, "The admin password is wrong.")


class ClientSession:
    """A session handles one connection. Making one raises RefusalError if that is past a limit."""

    def __init__(
        self,
        ends: Ends,
        lobby: Lobby,
        on_gone: Callable[[], None],
        restorer: Restorer | None = None,
    ) -> None:
        self.connection = Connection(ends, lobby, handler=self, dialect=lobby.config.dialect)
        self.member = Member(
            peer=self.connection,
            address=self.connection.name,
            id=next(lobby.member_ids),
            person=QUIZ_CLIENT._replace(origin=identity.origin_of(self._address)),
        )
        self._ends = ends
        self._lobby = lobby
        self._on_gone = on_gone
        self._restorer = restorer
        self._restoring: asyncio.Task[None] | None = None
        """The event loop itself keeps only a weak reference to a task."""
        self._live_room: LiveRoom | None = None
        self._is_listing = False
        self._is_admin = False
        self._pause_after: float | None = None
        self._sending_scores: asyncio.Task[None] | None = None

    @property
    def _address(self) -> Address:
        return self.connection.account.address

    # What the connection calls

    def on_open(self) -> None:
        lobby = self._lobby
        if lobby.password:
            self.connection.send(MARKER + lobby.config.dialect.line_ending)
            self.connection.set_timer(
                TimerName.PASSWORD_LATE, lobby.limits.password_timeout, self._on_password_late
            )
        else:
            self._live_room = lobby.room(m.MAIN_ROOM)
            self._live_room.run(lambda room: room.arrive(self.member))

    def on_message(self, message: m.ClientMessage) -> None:
        try:
            if isinstance(message, m.Error):  # The decoder, or a wrong password, has given this.
                self._refuse(message.code, message.text)
            elif isinstance(message, m.Hello) and not self.member.extended:
                self._on_hello(message)
            elif self._is_listing:
                self._answer_in_listing(message)
            elif self._live_room:
                self._pass_to_room(self._live_room, message)
        except RefusalError as refusal:
            self._refuse(refusal.code, str(refusal))

    def on_end_of_input(self) -> None:
        self._leave_room()

    def on_lost(self) -> None:
        if self._sending_scores:
            self._sending_scores.cancel()
        self._leave_room()
        self._on_gone()

    # HELLO

    def _on_hello(self, hello: m.Hello) -> None:
        self._follow_gateway(hello)
        if not self._passes_password(hello):
            return
        identity.check_names(hello, longest=self._lobby.limits.max_name)
        self._leave_room(is_moving=True)
        self.connection.cancel_timer(TimerName.PASSWORD_LATE)
        if _asks_for_listing(hello):
            self._join_listing(hello)
        elif self._may_have_saved_room(hello) or playing_on.is_asked_for(hello, self._lobby):
            self.connection.stop_reading(StopReason.RESTORING)
            self._restoring = self._lobby.loop.create_task(self._join_later(hello))
            return
        else:
            self._join_room(hello)
        self._watch_for_silence(hello)

    def _may_have_saved_room(self, hello: m.Hello) -> bool:
        return self._restorer is not None and self._restorer.may_have_room_for(hello)

    async def _join_later(self, hello: m.Hello) -> None:
        """Join a room once its game has been rebuilt, which goes on even if this client leaves."""
        try:
            person = self._person_of(hello)
            if self._restorer and self._may_have_saved_room(hello):
                await self._restorer.restore(hello, person)
            if playing_on.is_asked_for(hello, self._lobby):
                await self._make_room_to_play_on(hello, person)
                hello = replace(hello, new=None)
            if not self.connection.is_closing:
                self._join_room(hello)
                self._watch_for_silence(hello)
        except RefusalError as refusal:
            self._refuse(refusal.code, str(refusal))
        self.connection.resume_reading(StopReason.RESTORING)

    async def _make_room_to_play_on(self, hello: m.Hello, person: Person) -> None:
        lobby = self._lobby
        account = self.connection.account
        async with account.score_list_lock, lobby.accounts.turn_to_search(account):
            if self.connection.is_closing:
                return
            rebuilt = await playing_on.rebuilt_game(hello, lobby)
        if not playing_on.is_asked_for(hello, lobby):
            raise RefusalError(ErrorCode.ROOM_EXISTS, "Someone has just made a room of that name.")
        tenant = identity.tenant_of(hello, self._address)
        lobby.make_room_to_play_on(hello.room or "", rebuilt, person, tenant)

    def _watch_for_silence(self, hello: m.Hello) -> None:
        if hello.keepalive:
            self._drop_when_silent_for(2 * hello.keepalive)
        if hello.pause_after:
            self._pause_after = max(hello.pause_after, _SHORTEST_PAUSE_AFTER)
            self._pause_when_silent()

    def _follow_gateway(self, hello: m.Hello) -> None:
        """Count a connection from our own gateway at the address of the visitor whom it is for."""
        if self._address.route is not Route.LOCAL:
            return
        if address := identity.address_behind_gateway(hello, self._ends):
            self.connection.move_to(address)
            self.member.address = self.connection.name

    def _join_listing(self, hello: m.Hello) -> None:
        self._is_admin = _asks_for_admin(hello)
        self._send_on_fresh_line(self._lobby.listing_welcome(is_admin=self._is_admin))
        self._is_listing = True
        self.member.extended = True

    def _join_room(self, hello: m.Hello) -> None:
        lobby = self._lobby
        member = self.member
        person = self._person_of(hello)
        member.is_gateway = self._address.route is Route.GATEWAY
        member.person = person if member.is_gateway else lobby.hosting.with_number(person)

        tenant = identity.tenant_of(hello, self._address)
        live = lobby.room_for(hello, member.person, tenant)
        live.run(lambda room: room.join(member, hello))
        if self.connection.is_closing:  # A fault has closed the room.
            return
        self._live_room = live
        if not member.is_gateway:
            lobby.admit(member.person)
        if hello.role is Role.PLAYER:
            live.tenant = tenant

    def _person_of(self, hello: m.Hello) -> Person:
        """Return who is asking for a room, or raise RefusalError if the admin has removed them."""
        person = identity.person_of(hello, self._ends, self._address)
        if self._lobby.hosting.keeps_out(person):
            raise RefusalError(ErrorCode.REMOVED, moderation.KEPT_OUT)
        return person

    # Passwords

    def _passes_password(self, hello: m.Hello) -> bool:
        """Say whether the client may come in now. The admin password stands in for the other."""
        lobby = self._lobby
        if _asks_for_admin(hello):
            if not lobby.admin_password:
                raise RefusalError(ErrorCode.BAD_ADMIN, "This engine has no admin password.")
            return self._judge(hello, hello.admin, lobby.admin_password, _WRONG_ADMIN_PASSWORD)
        if lobby.password:
            return self._judge(hello, hello.password, lobby.password, _WRONG_PASSWORD)
        return True

    def _judge(
        self, hello: m.Hello, guess: str | None, check: PasswordCheck, if_wrong: m.Error
    ) -> bool:
        """Say whether a guess is accepted now. If it is not, arrange what happens after a wait."""
        if not guess:
            raise RefusalError(if_wrong.code, "This engine needs a password.")
        host = self._address.name
        now = self._lobby.loop.time()
        if seconds := check.wait_for(host, guess, now):
            self._handle_later(hello, seconds)
            return False
        if check.admits(host, guess, now):
            return True
        self._handle_later(if_wrong, PENALTY)
        return False

    def _handle_later(self, message: m.ClientMessage, seconds: float) -> None:
        """Do nothing for this long, and then handle this message before any other."""
        self.connection.inbox.appendleft(message)
        self.connection.stop_reading(StopReason.PASSWORD, seconds)

    def _on_password_late(self) -> None:
        if self.connection.is_closing:
            return
        inbox = self.connection.inbox
        if not inbox:
            self._refuse(ErrorCode.BAD_PASSWORD, "The password did not come in time.")
        elif isinstance(inbox[0], m.Hello):
            # The password came in time, but has been waiting behind other clients' wrong guesses.
            why = f"Too many wrong passwords are coming from {self._address.name}."
            self._refuse(ErrorCode.FULL, f"{why} Try again later.")

    # In a room

    def _pass_to_room(self, live: LiveRoom, message: m.ClientMessage) -> None:
        member = self.member
        if isinstance(message, m.Command):
            if message.word == Word.ROOMS:
                # An empty reply sends a spectator what it is still owed, which has to come first.
                live.run(lambda room: room.audience.reply(member, []))
                self._list_rooms()
            else:
                live.run(lambda room: room.command(member, message))
        elif isinstance(message, m.Ping):
            live.run(lambda room: room.ping(member, message.text))
            self._pause_when_silent()  # Moving that timer now saves waking up for it.
        elif isinstance(message, m.Greeting):
            live.run(lambda room: room.greet(member, message.role))

    def _leave_room(self, *, is_moving: bool = False) -> None:
        live = self._live_room
        self._live_room = None
        if live:
            live.run(lambda room: room.leave(self.member, is_moving=is_moving))

    # In the listing

    def _answer_in_listing(self, message: m.ClientMessage) -> None:
        connection = self.connection
        match message:
            case m.Command(Word.ROOMS):
                self._list_rooms()
            case m.Command(Word.BYE):
                connection.close()
            case m.Command(word):
                connection.send(encode([wrong_seat(Role.SPECTATOR, word)]))
            case m.Ping(text):
                connection.send(encode([m.Pong(text)]))
            case m.ScoresRequest() | m.ReplayRequest():
                connection.stop_reading(StopReason.SCORES)
                self._schedule_sign_of_life()
                self._sending_scores = self._lobby.loop.create_task(self._send_scores(message))
            case m.WhoRequest() | m.KickRequest() | m.CloseRequest():
                lines = moderation.answer(self._lobby, message, is_admin=self._is_admin)
                connection.send_answer(encode([line]) for line in lines)

    def _list_rooms(self) -> None:
        self.connection.send_answer(self._lobby.listing())
        if self._restorer:
            self._restorer.restore_all_soon()

    async def _send_scores(self, request: m.StoreRequest) -> None:
        connection = self.connection
        async with connection.account.score_list_lock:
            async with self._lobby.accounts.turn_to_search(connection.account):
                lines = await score_requests.answer(self._lobby, request, is_admin=self._is_admin)
            connection.cancel_timer(TimerName.SIGN_OF_LIFE)
            connection.send_answer(lines)
            await connection.wait_until_answered()
        connection.resume_reading(StopReason.SCORES)

    def _schedule_sign_of_life(self) -> None:
        self.connection.set_timer(
            TimerName.SIGN_OF_LIFE, _SIGN_OF_LIFE_EVERY, self._send_sign_of_life
        )

    def _send_sign_of_life(self) -> None:
        """Send an empty line during a search, as a client takes a long silence for a dead link."""
        self.connection.send(b"\n")
        self._schedule_sign_of_life()

    # Silence

    def _drop_when_silent_for(self, seconds: float) -> None:
        drop = partial(self.connection.drop, f"silent for {seconds:g} s")
        self.connection.watch_for_silence(TimerName.KEEPALIVE, seconds, drop)

    def _pause_when_silent(self) -> None:
        """Watch for the silence after which the client has asked for a pause, if it has asked."""
        if self._pause_after:
            self.connection.watch_for_silence(TimerName.PAUSE_AFTER, self._pause_after, self._pause)

    def _pause(self) -> None:
        if self._live_room and self._pause_after:
            self._live_room.run(lambda room: room.pause_for_silence(self.member))
            # The player may resume, and then fall silent again.
            self.connection.set_timer(
                TimerName.PAUSE_AFTER, self._pause_after, self._pause_when_silent
            )

    # Refusing

    def _refuse(self, code: str, text: str) -> None:
        log.info("refused %s: %s", self.connection.name, text)
        self._leave_room()
        self._send_on_fresh_line([m.Error(code, text)])
        self.connection.close()

    def _send_on_fresh_line(self, messages: list[m.EngineMessage]) -> None:
        """Send extended lines to a client that may so far have had diffs without line endings."""
        data = encode(messages)
        if not self.member.extended and not self._lobby.config.dialect.line_ending:
            data = b"\n" + data
        self.connection.send(data)


def _asks_for_listing(hello: m.Hello) -> bool:
    return bool(hello.listing) and hello.role is Role.SPECTATOR


def _asks_for_admin(hello: m.Hello) -> bool:
    return bool(hello.admin) and _asks_for_listing(hello)
