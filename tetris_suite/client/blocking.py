"""The blocking shell around a ClientCore: one socket and the clock."""

import os
import socket
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from tetris_suite.base.sockets import DEFAULT_PORT, LOOPBACK, PASSWORD_VARIABLE
from tetris_suite.client.connection import ClientCore
from tetris_suite.client.errors import ConnectionLostError
from tetris_suite.client.liveness import KEEPALIVE
from tetris_suite.client.prediction import Predict
from tetris_suite.client.states import State
from tetris_suite.client.transport import Transport
from tetris_suite.client.view import Link, View
from tetris_suite.core.protocol import messages as m
from tetris_suite.core.protocol.dialect import Dialect
from tetris_suite.core.protocol.engine_decoder import EVERY_LINE
from tetris_suite.core.protocol.enums import ROLES, ROOM_SETTINGS, Role

_FIRST_BYTES_TIME = 1
_ROOMS_TIME = 5
_GOODBYE_TIME = 1
# An engine that has answered a ping before may just be working through a long queue of commands.
_FIRST_PONG_TIME, _PONG_TIME = 10, 120
_MAX_ROOMS = 100_000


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
    board: int | None = None,
    settings: Mapping[str, Any] | None = None,
    predict: bool = False,
    person: str | None = None,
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
    if unknown := set(settings or ()) - set(ROOM_SETTINGS):
        raise ValueError(f"settings has {min(unknown)!r}, not one of {', '.join(ROOM_SETTINGS)}")
    hello = replace(hello, board=board, person=person).with_room_settings(settings or {})
    what = Predict.KEYS if predict else Predict.NOTHING
    return Client(Transport(host, port), hello, dialect or Dialect(), reconnect, predict=what)


class Client:
    """Made by `connect`. Use it from one thread, and poll it at least every few seconds."""

    def __init__(
        self,
        wire: Transport,
        hello: m.Hello,
        dialect: Dialect,
        reconnect: bool,
        on_message: Callable[[m.EngineMessage], None] | None = None,
        only: tuple[bytes, ...] = EVERY_LINE,
        predict: Predict = Predict.NOTHING,
    ) -> None:
        self._transport = wire
        now = time.monotonic()
        self._core = ClientCore(wire.address, hello, dialect, reconnect, now, only, predict)
        self._dialect, self._reconnects = dialect, reconnect
        self._on_message = on_message
        self._rooms: list[m.RoomInfo | m.Error] | None = None
        self._answer_lines = 0
        self._await_first_view(_FIRST_BYTES_TIME)

    @property
    def view(self) -> View:
        """The latest view. It changes only in this object's methods."""
        return self._core.view

    @property
    def predicted(self) -> View:
        """`view`, with the moves that the engine has yet to answer. It needs `predict=True`."""
        return self._core.predicted

    def send(
        self, *words: str, piece: int | None = None, offer: int | None = None, flush: bool = True
    ) -> None:
        """Send commands. With `piece` or `offer`, they count only for that one.

        A quiz-protocol engine gets only the quiz's words. Nothing is sent while reconnecting.
        The words go in one write; or, to an engine with no line ending, one at a time.
        Without `flush` they may wait for the next `poll`, so that `predicted` can be drawn first.
        """
        if not m.WORDS.issuperset(words):
            raise ValueError(f"{min(set(words) - m.WORDS)!r} is not a command")
        for word in words:
            self._core.send(m.Command(word, piece, offer), time.monotonic())
            self._send_queued_words()
        if flush:
            self._core.send_predicted(time.monotonic())
            self._transport.flush(self._core.outgoing)

    def poll(self, timeout: float | None = None) -> View:
        """Wait until the view changes, for `timeout` seconds at most, and return it."""
        before = self.view
        end = None if timeout is None else time.monotonic() + timeout
        while self.view.link != Link.CLOSED:
            self._step(end)
            if self.view is not before or (end is not None and time.monotonic() >= end):
                break
        return self.view

    def sync(self) -> View:
        """Wait for the effect of all that was sent. The quiz protocol has no way to tell."""
        core = self._core
        if core.state is not State.EXTENDED:
            return self.poll(0)
        core.send_predicted(time.monotonic(), sends_all=True)
        core.ping(time.monotonic())
        self._transport.flush(core.outgoing)
        ours = core.heartbeat.pings
        patience = _PONG_TIME if core.heartbeat.pongs else _FIRST_PONG_TIME
        end, self._answer_lines = time.monotonic() + patience, 0
        while core.heartbeat.pongs < ours and self.view.link == Link.CONNECTED:
            is_last_look, lines_before = time.monotonic() >= end, self._answer_lines
            self._step(end)
            if lines_before < self._answer_lines <= _MAX_ROOMS:  # A long answer, on a slow link.
                end = time.monotonic() + patience
            elif is_last_look and core.heartbeat.pongs < ours:
                self._transport.close()
                core.fail_without_pong()
        return self.view

    def __iter__(self) -> Iterator[View]:
        """The present view, and then each new one, until the connection is closed."""
        view = self.view
        yield view
        while view.link != Link.CLOSED:
            view = self.poll() if self.view is view else self.view
            yield view

    def rooms(self) -> list[m.RoomInfo]:
        """The engine's rooms. Empty on a quiz-protocol engine, or one that is silent for 5 s."""
        self._await_first_view(_ROOMS_TIME)
        if self._core.state is not State.EXTENDED:
            return []
        answers: list[m.RoomInfo | m.Error] = []
        self._rooms = answers
        try:
            self.send("ROOMS")
            link = self.sync().link
        finally:
            self._rooms = None
        faults = [a.text for a in answers if isinstance(a, m.Error) and a.code != "wrong-seat"]
        if link != Link.CONNECTED or len(answers) > _MAX_ROOMS:
            faults.append("The engine disconnected, listed too many, or did not answer PING.")
        if faults:
            where = self._transport.address
            raise ConnectionLostError(f"the list of rooms from {where} is not whole. {faults[0]}")
        return [answer for answer in answers if isinstance(answer, m.RoomInfo)]

    def join_as_chooser(self) -> "Client":
        """For a player in a duel: a second connection, in the chooser's seat of the other board."""
        if not self.view.duel or self.view.role != Role.PLAYER:
            raise ValueError("only a player in a duel has a chooser's seat")
        wire = Transport(self._transport.host, self._transport.port)
        return Client(wire, self._core.duel_chooser_hello, self._dialect, self._reconnects)

    def leave(self) -> None:
        """Send BYE and close. From the player this ends the game; `close` only pauses it."""
        self._send_queued_words()
        if self._core.state is State.EXTENDED:
            self.send("BYE")
            end = time.monotonic() + _GOODBYE_TIME
            while self._core.wants_socket and time.monotonic() < end:
                self._step(end)
        self.close()

    def close(self) -> None:
        self._core.close()
        self._transport.close()

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *error: object) -> None:
        self.leave()

    def wait_set(self) -> tuple[list[socket.socket], list[socket.socket], float | None]:
        """For a `select` loop of your own: what to read, what to write, and for how long.

        Call `poll(0)` when any of them is due.
        """
        due = self._core.deadline
        sockets = [self._transport.socket] if self._transport.socket else []
        writing = self._transport.is_connecting or self._core.outgoing
        return sockets, sockets if writing else [], due and max(0.0, due - time.monotonic())

    def _await_first_view(self, silence: float) -> None:
        """Gives up only on an engine that has sent nothing to wait on, such as the marker."""
        end = time.monotonic() + silence
        while self.view.link == Link.CONNECTING and (self._core.deadline or time.monotonic() < end):
            self._step(None if self._core.deadline else end)

    def _send_queued_words(self) -> None:
        while self._core.has_queued_words:
            self._transport.flush(self._core.outgoing)
            self._step(None)

    def _step(self, end: float | None) -> None:
        """Wait for the socket, the connection's deadline or `end`, and pass on what happened."""
        core, transport = self._core, self._transport
        due = min((at for at in (end, core.deadline) if at is not None), default=None)
        try:
            data = transport.read(due and max(0, due - time.monotonic()), bool(core.outgoing))
            now = time.monotonic()
            for message in core.receive(data, now) if data else ():
                if isinstance(message, (m.RoomInfo, m.Error)) and self._rooms is not None:
                    self._rooms += [message] * (len(self._rooms) <= _MAX_ROOMS)
                if isinstance(message, (m.RoomInfo, m.Score, m.Standing)):
                    self._answer_lines += 1
                if self._on_message:
                    self._on_message(message)
            core.wake(now)
            if core.wants_socket and not transport.socket:
                transport.reconnect()
        except OSError as error:
            core.lost(time.monotonic(), refused=isinstance(error, ConnectionRefusedError))
        finally:
            if not core.wants_socket:
                transport.close()
        transport.flush(core.outgoing)
