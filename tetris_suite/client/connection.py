"""The socket under a session: waiting on it, keeping it alive, and making it again."""

import contextlib
import errno
import select
import socket
import time
from collections.abc import Iterator
from dataclasses import replace
from types import TracebackType

from tetris_suite import hints
from tetris_suite.client.errors import ConnectionLostError, UnreachableError
from tetris_suite.client.session import Session
from tetris_suite.client.view import View
from tetris_suite.network import LOOPBACK, format_address, is_loopback
from tetris_suite.protocol import messages as m
from tetris_suite.protocol.dialect import Dialect

_KEEPALIVE = 4
_SILENCE_LIMIT = 2 * _KEEPALIVE
_PING_EVERY = 2
_CONNECT_TIME = 5
_WELCOME_TIME = 15
_FIRST_WORD_TIME = 1
_FIRST_RETRY, _LONGEST_RETRY = 0.1, 3
_PATIENCE = 300
# When nothing listens there, the network is up and the engine is gone, unless it is restarting.
_PATIENCE_IF_REFUSED = 20


def connect(
    host: str = LOOPBACK,
    port: int = m.DEFAULT_PORT,
    role: str = m.PLAYER,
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
    if role not in m.ROLES:
        raise ValueError(f"role must be one of {', '.join(m.ROLES)}, not {role!r}")
    hello = m.Hello(role, name=name, room=room, password=password, keepalive=_KEEPALIVE, bot=bot)
    client = Client(_dial(host, port), format_address(host, port), hello, dialect, reconnect)
    try:
        client._await_first_view()
    except BaseException:
        client.close()
        raise
    return client


class Client:
    """Made by `connect`. Use it from one thread, and poll it at least every few seconds."""

    def __init__(
        self, sock: socket.socket, where: str, hello: m.Hello, dialect: Dialect | None, retry: bool
    ) -> None:
        self._where = where
        self._peer = sock.family, sock.getpeername()
        self._hello = hello
        self._dialect = dialect or Dialect()
        self._retries = retry
        self._socket: socket.socket | None = _prepared(sock)
        self._dialling = False
        self._session = Session(hello, self._dialect, View(role=hello.role))
        self._welcome: m.Welcome | None = None
        self._heard_at = self._pinged_at = time.monotonic()
        self._pings = 0
        self._answered = 0
        self._rooms: list[m.RoomInfo] = []
        self._lost_at: float | None = None
        self._refused_at: float | None = None
        self._retry_at = 0.0
        self._retry_wait = _FIRST_RETRY

    @property
    def view(self) -> View:
        """The latest view. It changes only in this object's methods."""
        return self._session.view

    def send(self, *words: str, piece: int | None = None, offer: int | None = None) -> None:
        """Send commands, in one write. With `piece` or `offer`, they count only for that one.

        Words that a classic engine might not take are left out, as is all while reconnecting.
        """
        if unknown := set(words) - m.WORDS:
            raise ValueError(f"{min(unknown)!r} is not a command")
        if self.view.link in ("connecting", "connected"):
            for word in words:
                self._session.send(m.Command(word, piece, offer))
            if "BYE" in words:
                self._retries = False
            self._flush()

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
        wanted = self._ping()
        while self._answered < wanted and self.view.link == "connected":
            self._turn(None)
        return self.view

    def __iter__(self) -> Iterator[View]:
        """The present view, and then each new one, until the connection is closed."""
        view = self.view
        yield view
        while view.link != "closed":
            view = self.poll() if self.view is view else self.view
            yield view

    def leave(self) -> None:
        """Say BYE and close. From the player this ends the game; `close` only pauses it."""
        if self._session.welcome and self.view.link == "connected":
            self.send("BYE")
            end = time.monotonic() + 1
            while self._socket and time.monotonic() < end:
                self._turn(end)
        self.close()

    def close(self) -> None:
        self._hang_up()
        self._show(link="closed")

    def __enter__(self) -> "Client":
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: object, trace: TracebackType | None
    ) -> None:
        self.leave()

    def wait_set(self) -> tuple[list[socket.socket], list[socket.socket], float | None]:
        """For a `select` loop of your own: what to read, what to write, and for how long.

        Call `poll(0)` when any of them is due.
        """
        due = self._deadline()
        wait = None if due is None else max(0.0, due - time.monotonic())
        if not self._socket:
            return [], [], wait
        writing = self._dialling or self._session.outgoing
        return [self._socket], [self._socket] if writing else [], wait

    def rooms(self) -> list[m.RoomInfo]:
        """The engine's rooms. A classic engine has none."""
        self._rooms = []
        self.send("ROOMS")
        self.sync()
        return self._rooms

    def _await_first_view(self) -> None:
        start = time.monotonic()
        while self.view.link == "connecting":
            end = start + (_WELCOME_TIME if self._session.marked else _FIRST_WORD_TIME)
            if time.monotonic() >= end and not self._session.decide_at:
                return
            self._turn(self._session.decide_at or end)

    def _turn(self, end: float | None) -> None:
        readers, writers, wait = self.wait_set()
        if end is not None:
            left = max(0.0, end - time.monotonic())
            wait = left if wait is None else min(wait, left)
        if wait != 0 or self._dialling:
            readers, writers, _ = select.select(readers, writers, [], wait)
        if self._dialling:
            if writers:
                self._finish_dialling()
        elif readers:
            self._read()
        self._keep_time()
        self._flush()

    def _read(self) -> None:
        assert self._socket
        try:
            data = self._socket.recv(65536)
        except BlockingIOError:
            return
        except OSError:
            data = b""
        if not data:
            if self._session.decide_at:
                self._session.decide_line_ending()
            self._lose("closed the connection")
            return
        session = self._session
        self._heard_at = time.monotonic()
        try:
            session.receive(data, self._heard_at)
        except Exception:
            self.close()
            raise
        if session.welcome is not self._welcome and session.view.link == "connected":
            self._be_welcomed(session.welcome)
        while session.replies:
            self._take_reply(session.replies.pop(0))

    def _take_reply(self, reply: m.Pong | m.RoomInfo) -> None:
        if isinstance(reply, m.RoomInfo):
            self._rooms.append(reply)
        elif reply.text == str(self._pings):
            self._answered = self._pings
            # To the nearest 10 ms, so that a steady link makes no new views.
            round_trip = round(self._heard_at - self._pinged_at, 2)
            if round_trip != self.view.round_trip:
                self._show(round_trip=round_trip)

    def _be_welcomed(self, welcome: m.Welcome | None) -> None:
        assert welcome
        before, self._welcome = self._welcome, welcome
        self._hello = replace(self._hello, token=welcome.token)
        self._lost_at = self._refused_at = None
        self._retry_wait = _FIRST_RETRY
        self._answered = self._pings
        if before is None:
            return
        if before.engine != welcome.engine:
            note = "The engine was restarted: the old game is gone."
        elif before.token != welcome.token and welcome.role in m.SEATS:
            note = "Reconnected, but the seat had been given up."
        else:
            note = "Reconnected."
        self._show(messages=(note,))

    def _deadline(self) -> float | None:
        if self.view.link == "closed":
            return None
        if not self._socket:
            return self._retry_at
        if self._session.welcome:
            silence = self._heard_at + _SILENCE_LIMIT
            return min(silence, self._pinged_at + _PING_EVERY) if self._may_ping else silence
        if self._lost_at is not None:
            return self._heard_at + _CONNECT_TIME
        return self._heard_at + _WELCOME_TIME if self._session.marked else self._session.decide_at

    @property
    def _may_ping(self) -> bool:
        return self._answered == self._pings

    def _keep_time(self) -> None:
        now, due = time.monotonic(), self._deadline()
        if due is None or now < due:
            return
        if not self._socket:
            self._redial()
        elif not self._session.marked and self._lost_at is None:
            self._session.decide_line_ending()
        elif self._session.welcome and self._may_ping:
            # If it was we who were frozen, the engine still gets a moment to answer.
            self._heard_at = max(self._heard_at, now - _SILENCE_LIMIT + _PING_EVERY)
            self._ping()
        else:
            self._lose("stopped answering")

    def _ping(self) -> int:
        self._pings += 1
        self._pinged_at = time.monotonic()
        self._session.send(m.Ping(str(self._pings)))
        self._flush()
        return self._pings

    def _flush(self) -> None:
        outgoing = self._session.outgoing
        if outgoing and self._socket and not self._dialling:
            try:
                del outgoing[: self._socket.send(outgoing)]
            except BlockingIOError:
                pass
            except OSError:
                outgoing.clear()  # The next read finds out why, after any last words.

    def _lose(self, how: str, refused: bool = False) -> None:
        self._hang_up()
        if self.view.link == "connecting":
            self.close()
            raise ConnectionLostError(
                f"{self._where} {how} without sending a game. It may be full, or need a greeting "
                "(--dialect FILE), or be no Tetris engine."
            )
        if not (self._welcome and self._retries):
            self.close()
            return
        now = time.monotonic()
        self._lost_at = self._lost_at or now
        self._refused_at = (self._refused_at or now) if refused else None
        if (
            now > self._lost_at + _PATIENCE
            or now > (self._refused_at or now) + _PATIENCE_IF_REFUSED
        ):
            self.close()
            raise ConnectionLostError(
                f"lost the engine at {self._where}, and could not reach it again. "
                "Check that it is running, then join again."
            )
        self._retry_at = now + self._retry_wait
        self._retry_wait = min(_LONGEST_RETRY, self._retry_wait * 2)
        self._show(link="reconnecting")

    def _redial(self) -> None:
        family, address = self._peer
        self._heard_at = time.monotonic()
        try:
            self._socket = _prepared(socket.socket(family, socket.SOCK_STREAM))
            outcome = self._socket.connect_ex(address)
        except OSError as error:
            outcome = error.errno or errno.EIO
        if outcome in (0, errno.EINPROGRESS):
            self._dialling = True
        else:
            self._lose("is unreachable", outcome == errno.ECONNREFUSED)

    def _finish_dialling(self) -> None:
        assert self._socket
        self._dialling = False
        if outcome := self._socket.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR):
            self._lose("is unreachable", outcome == errno.ECONNREFUSED)
        else:
            self._session = Session(self._hello, self._dialect, self.view)

    def _hang_up(self) -> None:
        if self._socket:
            self._socket.close()
        self._socket, self._dialling = None, False
        self._session = Session(self._hello, Dialect(), self.view)

    def _show(self, **changes: object) -> None:
        self._session.view = replace(self.view, **changes)  # type: ignore[arg-type]


def _prepared(sock: socket.socket) -> socket.socket:
    sock.setblocking(False)
    with contextlib.suppress(OSError):
        sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return sock


def _dial(host: str, port: int) -> socket.socket:
    try:
        return socket.create_connection((host, port), _CONNECT_TIME)
    except (socket.gaierror, UnicodeError):
        raise UnreachableError(f"cannot find the host {host!r}. Check --host.") from None
    except OSError as error:
        cause = (error.strerror or "no answer").lower()
    if is_loopback(host):
        advice = f"Check --port, or start one: {hints.program()} engine --port {port}"
    else:
        advice = "Check --host, --port and any firewall"
    raise UnreachableError(
        f"no engine at {format_address(host, port)} ({cause}). One on another machine may be "
        f"listening on loopback only, unless started with --host 0.0.0.0. {advice}"
    )
