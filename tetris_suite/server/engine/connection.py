"""One client's socket: rate-limited reads, non-blocking writes, and closing."""

import asyncio
import contextlib
import logging
from collections import deque
from collections.abc import Callable, Iterable

from tetris_suite.base.sockets import format_address
from tetris_suite.core.game.person import QUIZ_CLIENT
from tetris_suite.core.protocol import messages as m
from tetris_suite.core.protocol.client_decoder import ClientDecoder
from tetris_suite.core.protocol.diffs import MARKER
from tetris_suite.core.protocol.enums import Role
from tetris_suite.core.protocol.extended_codec import encode
from tetris_suite.server.engine import identity, moderation, score_requests
from tetris_suite.server.engine.addresses import BURST, Route
from tetris_suite.server.engine.identity import Ends
from tetris_suite.server.engine.live_room import LiveRoom
from tetris_suite.server.engine.lobby import Lobby
from tetris_suite.server.engine.password import PENALTY
from tetris_suite.server.room.member import Member, RefusalError, wrong_seat

log = logging.getLogger(__name__)

# Small reads keep a flooding client from delaying the others.
_READ_SIZE = 256
_COST_OF = {"RESTART": 100, "ROOMS": 500, "SCORES": 2500}
"""In commands, for a connection's own rate. Its address pays by what an answer really takes."""
_BYTES_A_COMMAND = 2048
_RESTART_WHEN_BEHIND = 0.1
"""Seconds that a RESTART costs while games are ending faster than they are saved."""
_SHORTEST_PAUSE_AFTER = 0.1
# Closing with input unread resets the connection, which can discard what we last sent.
_LINGER = 2.0
_HOLDS_INBOX = frozenset(("password", "scores", "answer"))
_ANSWER_WRITE_SIZE = 4096
_LONGEST_ANSWER_STALL = 10
_SIGN_OF_LIFE_EVERY = 2


class Connection(asyncio.BufferedProtocol):
    """Making one raises RefusalError if its address is at a limit."""

    def __init__(self, ends: Ends, lobby: Lobby, on_gone: Callable[[], None]) -> None:
        self._ends = ends
        self._address = lobby.addresses.enter(*ends.address)
        self._lobby = lobby
        self._limits = lobby.limits
        self._password = lobby.password
        self._on_gone = on_gone
        self._loop = lobby.loop
        self._member = Member(self, format_address(ends.host, ends.port), next(lobby.member_ids))
        self._member.person = QUIZ_CLIENT._replace(origin=identity.origin_of(self._address))
        self._room: LiveRoom | None = None
        self._decoder = ClientDecoder(lobby.config.dialect)
        self._buffer = bytearray(_READ_SIZE)
        self._inbox: deque[m.ClientMessage] = deque()
        self._holds: set[str] = set()
        self._timers: dict[str, asyncio.TimerHandle] = {}
        self._heard_at = self._paid_until = self._loop.time()
        self._pause_after: float | None = None
        self._is_listing = self._is_admin = self._closing = False
        self._sending_scores: asyncio.Task[None] | None = None
        self._answer: deque[bytes] = deque()
        """The lines of a long answer that the client is not yet ready for."""
        self._answered = asyncio.Event()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        assert isinstance(transport, asyncio.Transport)
        self._transport = transport
        transport.set_write_buffer_limits(self._limits.max_backlog // 4)
        if self._password:
            self.send(MARKER + self._lobby.config.dialect.line_ending)
            self._set_timer("password", self._limits.password_timeout, self._password_is_late)
        else:
            self._room = self._lobby.room(m.MAIN_ROOM)
            self._room.run(lambda room: room.arrive(self._member))

    def get_buffer(self, sizehint: int) -> bytearray:
        return self._buffer

    def buffer_updated(self, nbytes: int) -> None:
        if self._closing:
            return
        self._heard_at = self._loop.time()
        messages = self._decoder.feed(bytes(self._buffer[:nbytes]))
        self._inbox.extend(messages)
        self._read_inbox()
        self._charge(messages)

    def pause_writing(self) -> None:
        self._hold("backlog")

    def resume_writing(self) -> None:
        self._release("backlog")
        if self._answer:
            self._heard_at = self._loop.time()  # We are not reading, but it is.
            self._go_on_answering()

    def eof_received(self) -> None:
        self._leave_room()
        self._set_timer("linger", _LINGER, self._transport.abort)

    def connection_lost(self, exc: Exception | None) -> None:
        self._closing = True
        for timer in self._timers.values():
            timer.cancel()
        if self._sending_scores:
            self._sending_scores.cancel()
        self._leave_room()
        self._lobby.addresses.leave(self._address)
        self._on_gone()

    def send(self, data: bytes) -> None:
        if self._closing or self._transport.is_closing():
            return
        self._transport.write(data)
        if self._transport.get_write_buffer_size() > self._limits.max_backlog:
            self._drop_for_not_reading()

    def close(self) -> None:
        if not self._closing:
            self._closing = True
            self._room = None
            with contextlib.suppress(OSError):
                self._transport.write_eof()
            self._set_timer("linger", _LINGER, self._transport.abort)

    def _read_inbox(self) -> None:
        while self._inbox and not self._closing and _HOLDS_INBOX.isdisjoint(self._holds):
            try:
                self._handle(self._inbox.popleft())
            except RefusalError as refusal:
                self._refuse(refusal.code, str(refusal))

    def _handle(self, message: m.ClientMessage) -> None:
        member, live = self._member, self._room
        match message:
            case m.Error(code, text):
                raise RefusalError(code, text)
            case m.Hello() if not member.extended:
                self._follow_gateway(message)
                if self._password_is_right(message):
                    self._join(message)
            case _ if self._is_listing:
                self._answer_without_room(message)
            case m.Command("ROOMS") if live:
                live.run(lambda room: room.reply(member, []))  # What it was owed comes first.
                self._send_answer(self._lobby.listing())
            case m.Command() if live:
                live.run(lambda room: room.command(member, message))
            case m.Ping(text) if live:
                live.run(lambda room: room.ping(member, text))
                if self._pause_after:  # Moving the timer now saves waking up for it.
                    self._watch_for_silence("pause", self._pause_after)
            case m.Greeting(role) if live:
                live.run(lambda room: room.greet(member, role))

    def _answer_without_room(self, message: m.ClientMessage) -> None:
        match message:
            case m.Command("ROOMS"):
                self._send_answer(self._lobby.listing())
            case m.Command("BYE"):
                self.close()
            case m.Command(word):
                self.send(encode([wrong_seat(Role.SPECTATOR, word)]))
            case m.Ping(text):
                self.send(encode([m.Pong(text)]))
            case m.ScoresRequest():
                self._hold("scores")
                self._set_timer("searching", _SIGN_OF_LIFE_EVERY, self._send_sign_of_life)
                self._sending_scores = self._loop.create_task(self._send_scores(message))
            case m.WhoRequest() | m.KickRequest() | m.CloseRequest():
                lines = moderation.moderate(self._lobby, message, self._is_admin)
                self._send_answer(encode([line]) for line in lines)

    async def _send_scores(self, request: m.ScoresRequest) -> None:
        """An address gets one list at a time, as each takes a thread and then memory."""
        async with self._address.listing_scores:
            async with self._lobby.addresses.searching(self._address):
                lines = await score_requests.scores(self._lobby, request, self._is_admin)
            self._timers.pop("searching").cancel()
            self._send_answer(lines)
            await self._answered.wait()
        self._release("scores")

    def _send_sign_of_life(self) -> None:
        """A PONG has to wait for the scores, and a client takes a long silence for a dead link."""
        self.send(b"\n")
        self._set_timer("searching", _SIGN_OF_LIFE_EVERY, self._send_sign_of_life)

    def _send_answer(self, lines: Iterable[bytes]) -> None:
        """Send it only as fast as the client reads, so that no answer is taken for a backlog."""
        self._answer.extend(lines)
        self._answered.clear()
        self._charge_address(sum(map(len, self._answer)) / _BYTES_A_COMMAND)
        self._go_on_answering()

    def _go_on_answering(self) -> None:
        while self._answer and "backlog" not in self._holds:
            data = bytearray()
            while self._answer and len(data) < _ANSWER_WRITE_SIZE:
                data += self._answer.popleft()
            if not (self._closing or self._transport.is_closing()):
                self._transport.write(data)
        if self._answer:
            self._hold("answer")
            self._set_timer("answer", _LONGEST_ANSWER_STALL, self._drop_for_not_reading)
            return
        self._answered.set()
        if timer := self._timers.pop("answer", None):
            timer.cancel()
            self._release("answer")

    def _drop_for_not_reading(self) -> None:
        log.info("dropped %s: it is not reading", self._member.address)
        self._transport.abort()

    def _follow_gateway(self, hello: m.Hello) -> None:
        """Count a connection from our own gateway at the address of the visitor whom it is for."""
        if self._address.route is not Route.LOCAL:
            return
        if behind := identity.address_behind_gateway(hello, self._ends):
            before, self._address = self._address, self._lobby.addresses.enter(*behind)
            self._lobby.addresses.leave(before)
            self._member.address = self._address.name

    def _password_is_right(self, hello: m.Hello) -> bool:
        """The admin password stands in for the other."""
        if _asks_for_admin(hello):
            check, guess, code, what = (
                self._lobby.admin_password,
                hello.admin,
                "bad-admin",
                "admin ",
            )
            if not check:
                raise RefusalError(code, "This engine has no admin password.")
        else:
            check, guess, code, what = self._password, hello.password, "bad-password", ""
        if not check:
            return True
        if not guess:
            raise RefusalError(code, "This engine needs a password.")
        now = self._loop.time()
        if wait := check.wait_for(self._address.name, guess, now):
            self._inbox.appendleft(hello)
        elif check.admits(self._address.name, guess, now):
            return True
        else:
            wait = PENALTY
            self._inbox.appendleft(m.Error(code, f"The {what}password is wrong."))
        self._hold("password", wait)
        return False

    def _join(self, hello: m.Hello) -> None:
        identity.check_names(hello, self._limits.max_name)
        self._leave_room(is_moving=True)
        if hello.listing and hello.role is Role.SPECTATOR:
            self._is_admin = _asks_for_admin(hello)
            self._send_on_fresh_line(self._lobby.listing_welcome(self._is_admin))
            self._is_listing = self._member.extended = True
        else:
            self._join_room(hello)
            if self._closing:
                return
        if timer := self._timers.pop("password", None):
            timer.cancel()
        if hello.keepalive:
            self._watch_for_silence("keepalive", 2 * hello.keepalive)
        if hello.pause_after:
            self._pause_after = max(hello.pause_after, _SHORTEST_PAUSE_AFTER)
            self._watch_for_silence("pause", self._pause_after)

    def _join_room(self, hello: m.Hello) -> None:
        lobby, member = self._lobby, self._member
        person = identity.person_of(hello, self._ends, self._address)
        if lobby.hosting.keeps_out(person):
            raise RefusalError("removed", moderation.KEPT_OUT)
        member.is_gateway = self._address.route is Route.GATEWAY
        member.person = person if member.is_gateway else lobby.hosting.with_number(person)
        visitor = identity.visitor_of(hello, self._address)
        live = lobby.room_for(hello, member.person, visitor)
        live.run(lambda room: room.join(member, hello))
        if not self._closing:
            self._room = live
            if not member.is_gateway:
                lobby.admit(member.person)
            if hello.role is Role.PLAYER:
                live.visitor = visitor

    def _leave_room(self, is_moving: bool = False) -> None:
        live, self._room = self._room, None
        if live:
            live.run(lambda room: room.leave(self._member, is_moving))

    def _refuse(self, code: str, text: str) -> None:
        log.info("refused %s: %s", self._member.address, text)
        self._leave_room()
        self._send_on_fresh_line([m.Error(code, text)])
        self.close()

    def _send_on_fresh_line(self, messages: list[m.EngineMessage]) -> None:
        is_fresh = self._member.extended or self._lobby.config.dialect.line_ending
        self.send((b"" if is_fresh else b"\n") + encode(messages))

    def _password_is_late(self) -> None:
        if self._closing:
            return
        if self._inbox and isinstance(self._inbox[0], m.Hello):
            why = f"Too many wrong passwords are coming from {self._address.name}."
            self._refuse("full", f"{why} Try again later.")
        elif not self._inbox:
            self._refuse("bad-password", "The password did not come in time.")

    def _watch_for_silence(self, why: str, limit: float, looked_again: bool = False) -> None:
        if self._closing:
            return
        if "scores" in self._holds:  # It is waiting for us, and is not read meanwhile.
            self._heard_at = self._loop.time()
        # A throttled client is not read, so its silence does not count against keepalive.
        left = max(self._heard_at, self._paid_until - BURST) + limit - self._loop.time()
        if left > 0:
            self._set_timer(why, left, lambda: self._watch_for_silence(why, limit))
        elif not looked_again:
            # If this process was suspended, the client's bytes are still waiting to be read.
            self._set_timer(why, 0.05, lambda: self._watch_for_silence(why, limit, True))
        elif why == "pause":
            if self._room:
                self._room.run(lambda room: room.stall(self._member))
                self._set_timer(why, limit, lambda: self._watch_for_silence(why, limit))
        else:
            log.info("dropped %s: silent for %g s", self._member.address, limit)
            self._transport.abort()

    def _charge(self, messages: list[m.ClientMessage]) -> None:
        """Allow a burst, which any one command fits in, and then read less often."""
        rate, recorder = self._limits.max_rate, self._lobby.recorder
        words = [getattr(message, "word", "") for message in messages] or [""]
        restarts = words.count("RESTART")
        cost = sum([min(BURST, _COST_OF.get(word, 1) / rate) for word in words])
        if restarts and recorder and recorder.is_behind:
            cost = max(cost, restarts * _RESTART_WHEN_BEHIND)
        work = len(words) + restarts * _COST_OF["RESTART"]
        self._pay(max(cost, self._lobby.addresses.charge(self._address, work)))

    def _charge_address(self, work: float) -> None:
        if seconds := self._lobby.addresses.charge(self._address, work):
            self._pay(seconds)

    def _pay(self, seconds: float) -> None:
        now = self._loop.time()
        self._paid_until = max(self._paid_until, now) + seconds
        if self._paid_until > now + BURST:
            self._hold("rate", self._paid_until - now - BURST)

    def _hold(self, reason: str, seconds: float | None = None) -> None:
        self._holds.add(reason)
        self._transport.pause_reading()
        if seconds is not None:
            self._set_timer(f"{reason} hold", seconds, lambda: self._release(reason))

    def _release(self, reason: str) -> None:
        self._holds.discard(reason)
        self._read_inbox()
        if not self._holds:
            self._transport.resume_reading()

    def _set_timer(self, name: str, seconds: float, callback: Callable[[], object]) -> None:
        if timer := self._timers.get(name):
            timer.cancel()
        self._timers[name] = self._loop.call_later(seconds, callback)


def _asks_for_admin(hello: m.Hello) -> bool:
    return bool(hello.admin and hello.listing and hello.role is Role.SPECTATOR)
