"""A seat at an engine, kept through lost connections."""

import os
import socket
import time
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from tetris_suite.base.sockets import DEFAULT_PORT, LOOPBACK, PASSWORD_VARIABLE
from tetris_suite.client.errors import ClientError, ConnectionLostError, RefusedError
from tetris_suite.client.liveness import KEEPALIVE, Backoff, Heartbeat
from tetris_suite.client.session import Session
from tetris_suite.client.transport import CONNECT_TIME, Transport
from tetris_suite.client.view import View
from tetris_suite.protocol import messages as m
from tetris_suite.protocol.dialect import Dialect
from tetris_suite.protocol.enums import ROLES, SEATS, Role

_WELCOME_TIME = 15
_FIRST_WORD_TIME = 1
_ROOMS_TIME = 5
_GOODBYE_TIME = 1


def connect(
    host: str = LOOPBACK,
    port: int = DEFAULT_PORT,
    role: str = Role.PLAYER,
    *,
    name: str | None = None,
    room: str | None = None,
    password: str | None = None,
    bot: str | None = None,
    dialect: Dialect | None = None,
    reconnect: bool = True,
) -> "Client":
    """Take a seat. Returns once the engine has sent the game, or has been silent for a second.

    Raises UnreachableError, RefusedError or ConnectionLostError.
    """
    if role not in ROLES:
        raise ValueError(f"role must be one of {', '.join(ROLES)}, not {role!r}")
    if password is None:
        password = os.environ.get(PASSWORD_VARIABLE) or None
    hello = m.Hello(
        Role(role), name=name, room=room, password=password, keepalive=KEEPALIVE, bot=bot
    )
    return Client(Transport(host, port), hello, dialect or Dialect(), reconnect)


class Client:
    """Made by `connect`. Use it from one thread, and poll it at least every few seconds."""

    def __init__(self, wire: Transport, hello: m.Hello, dialect: Dialect, reconnect: bool) -> None:
        self._wire = wire
        self._hello = hello
        self._dialect = dialect
        self._reconnects = reconnect
        self._session = Session(hello, dialect, View(role=hello.role))
        self._heartbeat = Heartbeat(time.monotonic())
        self._welcome: m.Welcome | None = None
        self._outage: Backoff | None = None
        self._rooms: list[m.RoomInfo] = []
        self._await_first_view(_FIRST_WORD_TIME)

    @property
    def view(self) -> View:
        """The latest view. It changes only in this object's methods."""
        return self._session.view

    def send(self, *words: str, piece: int | None = None, offer: int | None = None) -> None:
        """Send commands. With `piece` or `offer`, they count only for that one.

        Words that a classic engine might not take are left out, as is all while reconnecting.
        They go in one write; or, to an engine with no line ending, one at a time.
        """
        if unknown := set(words) - m.WORDS:
            raise ValueError(f"{min(unknown)!r} is not a command")
        for word in words:
            if self.view.link in ("connecting", "connected"):
                self._session.send(m.Command(word, piece, offer), time.monotonic())
                self._reconnects &= word != "BYE"
                self._send_waiting_words()
        self._wire.flush(self._session.outgoing)

    def poll(self, timeout: float | None = None) -> View:
        """Wait until the view changes, for `timeout` seconds at most, and return it."""
        before = self.view
        end = None if timeout is None else time.monotonic() + timeout
        while self.view.link != "closed":
            self._turn(end)
            if self.view is not before or (end is not None and time.monotonic() >= end):
                break
        return self.view

    def sync(self) -> View:
        """Wait for the effect of all that was sent. A classic engine has no way to say."""
        if not self._session.welcome:
            return self.poll(0)
        self._ping()
        # On a slow link the next ping is due as soon as this one is answered.
        ours = self._heartbeat.pings
        while self._heartbeat.pongs < ours and self.view.link == "connected":
            self._turn(None)
        return self.view

    def __iter__(self) -> Iterator[View]:
        """The present view, and then each new one, until the connection is closed."""
        view = self.view
        yield view
        while view.link != "closed":
            view = self.poll() if self.view is view else self.view
            yield view

    def rooms(self) -> list[m.RoomInfo]:
        """The engine's rooms. A classic engine has none, nor has one that stays silent for 5 s."""
        self._await_first_view(_ROOMS_TIME)
        self._rooms = []
        self.send("ROOMS")
        self.sync()
        return self._rooms

    def leave(self) -> None:
        """Say BYE and close. From the player this ends the game; `close` only pauses it."""
        self._send_waiting_words()
        if self._session.welcome and self.view.link == "connected":
            self.send("BYE")
            end = time.monotonic() + _GOODBYE_TIME
            while self._wire.socket and time.monotonic() < end:
                self._turn(end)
        self.close()

    def close(self) -> None:
        self._hang_up("closed")

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *error: object) -> None:
        self.leave()

    def wait_set(self) -> tuple[list[socket.socket], list[socket.socket], float | None]:
        """For a `select` loop of your own: what to read, what to write, and for how long.

        Call `poll(0)` when any of them is due.
        """
        due = self._deadline()
        sockets = [self._wire.socket] if self._wire.socket else []
        writing = self._wire.is_dialling or self._session.outgoing
        return sockets, sockets if writing else [], due and max(0.0, due - time.monotonic())

    def _await_first_view(self, silence: float) -> None:
        end = time.monotonic() + silence
        while self.view.link == "connecting":
            is_promising = self._deadline() is not None
            if not is_promising and time.monotonic() >= end:
                return
            self._turn(None if is_promising else end)

    def _send_waiting_words(self) -> None:
        while self._session.has_unsent_words:
            self._wire.flush(self._session.outgoing)
            self._turn(None)

    def _turn(self, end: float | None) -> None:
        due = min((at for at in (end, self._deadline()) if at is not None), default=None)
        try:
            if self._wire.wait(
                due and max(0, due - time.monotonic()), bool(self._session.outgoing)
            ):
                self._read(self._wire.receive())
            self._keep_time()
        except OSError as error:
            self._lose("closed the connection", isinstance(error, ConnectionRefusedError))
        except ClientError as error:
            # The connection that we lost may still be counted against the engine's limit.
            if not (self._outage and isinstance(error, RefusedError) and error.code == "full"):
                self.close()
                raise
            self._lose("is full")
        self._wire.flush(self._session.outgoing)

    def _read(self, data: bytes) -> None:
        if not data:
            return
        session = self._session
        self._heartbeat.heard_at = time.monotonic()
        session.receive(data, self._heartbeat.heard_at)
        is_classic = session.view.link == "connected" and not session.marked
        if is_classic and self._hello.room not in (None, m.MAIN_ROOM):
            raise RefusedError("no-rooms", "It is a classic engine, with one game.")
        if session.view.link == "connected" and session.welcome is not self._welcome:
            self._be_welcomed(session.welcome)
        while session.replies:
            reply = session.replies.pop(0)
            if isinstance(reply, m.RoomInfo):
                self._rooms.append(reply)
            elif (seconds := self._heartbeat.pong(reply.text)) is not None:
                # To the nearest 10 ms, so that a steady link makes no new views.
                self._show(round_trip=round(seconds, 2))

    def _be_welcomed(self, welcome: m.Welcome | None) -> None:
        before, self._welcome, self._outage = self._welcome, welcome, None
        self._hello = replace(self._hello, token=welcome.token if welcome else None)
        if before is None:
            return
        if welcome is None or before.engine != welcome.engine:
            note = "The engine was restarted: the old game is gone."
        elif before.token != welcome.token and welcome.role in SEATS:
            note = "Reconnected, but the seat had been given up."
        else:
            note = "Reconnected."
        self._show(messages=(note,))

    def _deadline(self) -> float | None:
        if self.view.link == "closed":
            return None
        if self._outage and not self._wire.socket:
            return self._outage.retry_at
        if self._outage:
            return self._heartbeat.heard_at + CONNECT_TIME
        if self._session.welcome:
            return self._heartbeat.deadline
        if self._session.marked:
            return self._heartbeat.heard_at + _WELCOME_TIME
        return self._session.deadline

    def _keep_time(self) -> None:
        now, due = time.monotonic(), self._deadline()
        if due is None or now < due:
            return
        if not self._wire.socket:
            self._session = Session(self._hello, self._dialect, self.view)
            self._heartbeat = Heartbeat(now)
            self._wire.redial()
        elif not (self._session.marked or self._outage):
            self._session.wake(now)
        elif self._session.welcome and self._heartbeat.is_answered and not self._outage:
            self._ping()
        else:
            self._lose("stopped answering")

    def _ping(self) -> None:
        now = time.monotonic()
        self._session.send(m.Ping(self._heartbeat.ping(now)), now)
        self._wire.flush(self._session.outgoing)

    def _lose(self, how: str, refused: bool = False) -> None:
        now = time.monotonic()
        if self._session.decide_at and not self._outage:
            self._session.wake(now)
        where, was_connecting = self._wire.where, self.view.link == "connecting"
        if self._welcome and self._reconnects:
            self._outage = self._outage or Backoff(now)
            if self._outage.failed(now, refused):
                self._hang_up("reconnecting")
                return
        self.close()
        if was_connecting:
            raise ConnectionLostError(
                f"{where} {how} without sending a game. It may be full, or need a greeting "
                "(--dialect FILE), or be no Tetris engine."
            )
        if self._outage:
            raise ConnectionLostError(
                f"lost the engine at {where}, and could not reach it again. "
                "Check that it is running, then join again."
            )

    def _hang_up(self, link: str) -> None:
        self._wire.hang_up()
        self._session = Session(self._hello, Dialect(), self.view)
        self._show(link=link)

    def _show(self, **changes: Any) -> None:
        if any(getattr(self.view, name) != value for name, value in changes.items()):
            self._session.view = replace(self.view, **changes)
