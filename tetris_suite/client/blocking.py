"""Give the library its entry point, `connect`, and the `Client` that it returns.

`Client` is the blocking shell around a `ClientCore`: it gives that a transport and the clock.

The examples here are run by the tests. They expect `port` to be that of a new game on
`tetris engine --pieces O --gravity 3600`.
"""

import os
import socket
import time
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from tetris_suite.base.destination import Destination
from tetris_suite.base.sockets import DEFAULT_PORT, LOOPBACK, PASSWORD_VARIABLE
from tetris_suite.client.connection import ClientCore
from tetris_suite.client.listing import ROOMS, Reply
from tetris_suite.client.liveness import KEEPALIVE
from tetris_suite.client.prediction import Forecast, Predict
from tetris_suite.client.states import ClientState
from tetris_suite.client.transport import Transport
from tetris_suite.client.view import Link, View
from tetris_suite.core.protocol import messages as m
from tetris_suite.core.protocol.dialect import Dialect
from tetris_suite.core.protocol.engine_decoder import EVERY_LINE
from tetris_suite.core.protocol.enums import ROLES, ROOM_SETTINGS, Role, Word

_FIRST_BYTES_TIME = 1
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
    board: int | None = None,
    settings: Mapping[str, Any] | None = None,
    predict: bool = False,
    person: str | None = None,
) -> "Client":
    """Connect to an engine of either protocol, and take a seat.

    This returns once the engine has sent the game, or has been silent for a second. Use the client
    as a context manager, to leave the game at the end of the block.

    >>> with connect("127.0.0.1", port, name="ann") as game:
    ...     game.send("LEFT", "DROP")
    ...     sorted(game.sync().board)
    [(3, 0), (3, 1), (4, 0), (4, 1)]

    Args:
        host: The engine's host name or address; or a link to it, as it was pasted. A link's
            password, room, board and settings count where the arguments give none.
        port: The engine's TCP port. A link has its own.
        role: `"player"`, `"chooser"` or `"spectator"`. A quiz-protocol engine gives out roles in
            order of connection, whatever this says.
        name: The name that others see.
        room: The room to join or create. The default is `main`.
        password: The engine's password. The default is the variable `TETRIS_PASSWORD`.
        bot: The kind of bot that this is, which marks its games as a program's.
        dialect: How a quiz-protocol engine differs from ours. It is needed only if the engine
            expects a greeting.
        reconnect: Whether to reopen a lost connection to an extended engine. A player then has to
            send `RESUME`.
        board: In a match, the board to sit at or follow, from 1. The default is the first that is
            free.
        settings: For a room that this creates: any of `boards`, `duel`, `first-to`, `rules`,
            `mode` and `dig`.
        predict: Whether to keep `Client.predicted`, for a player. Each move without a `piece` then
            gets the number of the predicted piece. A move made just as the piece falls is sent a
            moment later, by `poll` or `sync`, so call one of those after `send`.
        person: A random text of your own, which tells you from a namesake. Keep it, and give it to
            this host only.

    Raises:
        UnreachableError: No connection could be made.
        RefusedError: The engine refused this client, as when the seat is taken.
        ConnectionLostError: The engine disconnected without sending a game, or sent nonsense.
        ValueError: There is no such role or setting, or the link is malformed.
    """
    if role not in ROLES:
        raise ValueError(f"role must be one of {', '.join(ROLES)}, not {role!r}")
    usual_password = os.environ.get(PASSWORD_VARIABLE)
    destination = Destination.of(host, port).with_password(password, usual_password)
    settings = {**destination.new_room, **(settings or {})}
    if unknown := set(settings) - set(ROOM_SETTINGS):
        raise ValueError(f"settings has {min(unknown)!r}, not one of {', '.join(ROOM_SETTINGS)}")
    hello = m.Hello(
        Role(role),
        name=name,
        room=room or destination.room,
        password=destination.password,
        keepalive=KEEPALIVE,
        bot=bot,
        board=board or destination.board,
        person=person,
    )
    what_to_predict = Predict.KEYS if predict else Predict.NOTHING
    return Client(
        Transport(destination),
        hello.with_room_settings(settings),
        dialect or Dialect(),
        reconnect=reconnect,
        predict=what_to_predict,
    )


class Client:
    """A client is a seat at an engine, which shows the game as a series of views.

    Get one from `connect`: the constructor's arguments are private.

    A client has no background thread, and reads and pings only inside its own methods. So use it
    from one thread, and call `poll` or `sync` every few seconds, or the engine will drop it. Any
    method that reads may raise a `ClientError`, which closes the client.

    >>> with connect(port=port) as game:
    ...     for view in game:
    ...         if view.status.pieces == 3:
    ...             break
    ...         if view.piece:
    ...             game.send("DROP", piece=view.piece.n)
    >>> len(view.board)
    12
    """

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
        self._dialect = dialect
        self._reconnects = reconnect
        self._on_message = on_message
        self._core = ClientCore(
            wire.address,
            hello,
            dialect,
            reconnect=reconnect,
            now=time.monotonic(),
            only=only,
            predict=predict,
        )
        self._wait_for_first_view(silence=_FIRST_BYTES_TIME)

    @property
    def view(self) -> View:
        """Return the latest view, as the engine sent it. Only this client's methods change it."""
        return self._core.view

    @property
    def predicted(self) -> View:
        """Return the latest view, with the moves that the engine has yet to answer.

        It equals `view` once all is answered. It always does without `connect(predict=True)`, for
        other roles than the player's, and on a quiz-protocol engine.

        >>> with connect(port=port, predict=True) as game:
        ...     game.send("LEFT")
        ...     min(game.view.cells), min(game.predicted.cells)
        ((4, 18), (3, 18))
        """
        return self._core.predicted

    def send(
        self,
        *words: str,
        piece: int | None = None,
        offer: int | None = None,
        flush: bool = True,
        repeat: int | None = None,
    ) -> None:
        """Send commands, without waiting for their effect.

        The words go in one write; or, to an engine with no line ending, 10 ms apart. A
        quiz-protocol engine gets only the quiz's words for this role, and `FLIP` goes only to an
        engine that takes it. Nothing is sent while reconnecting.

        Args:
            words: Commands in capitals, such as `"LEFT"`, `"DROP"` or `"ONE"`.
            piece: The number of the piece that the moves are for. They do nothing if that piece
                has locked by the time they arrive.
            offer: The id of the offer that a pick is for, likewise.
            flush: With False, the words may wait for the next `poll`, so that you can draw
                `predicted` first.
            repeat: 1 says that the moves come from a held key, so that finesse does not count them
                as presses. 2 says that the move before them did so too.

        Raises:
            ValueError: One of the words is not a command.
        """
        if not m.WORDS.issuperset(words):
            raise ValueError(f"{min(set(words) - m.WORDS)!r} is not a command")
        for word in words:
            self._core.send(m.Command(word, piece, offer, repeat), time.monotonic())
            self._send_queued_words()
        if flush:
            self._core.send_predicted(time.monotonic())
            self._transport.flush(self._core.outgoing)

    def poll(self, timeout: float | None = None) -> View:
        """Wait until the view changes, and return it.

        Args:
            timeout: The most seconds to wait, after which the view is returned as it is. With 0,
                this only reads what has arrived. With None, there is no limit.
        """
        before = self.view
        end = None if timeout is None else time.monotonic() + timeout
        while self.view.link != Link.CLOSED:
            self._step(end)
            if self.view is not before:
                break
            if end is not None and time.monotonic() >= end:
                break
        return self.view

    def sync(self) -> View:
        """Wait until the engine has handled all that was sent, and return the view.

        This returns at once while reconnecting, and on a quiz-protocol engine, which has no way to
        tell.

        Raises:
            ConnectionLostError: The engine has not answered for 10 s; or for 120 s, if it has
                answered before.
        """
        if self._core.state is not ClientState.EXTENDED:
            return self.poll(0)
        self._wait_for(self._core.sync(time.monotonic()))
        return self.view

    def __iter__(self) -> Iterator[View]:
        """Yield the present view, and then each new one, until the connection is closed.

        Changes that arrive together make one view.
        """
        view = self.view
        yield view
        while view.link != Link.CLOSED:
            if self.view is view:  # Otherwise the loop's body has read a newer one.
                self.poll()
            view = self.view
            yield view

    def rooms(self) -> list[m.RoomInfo]:
        """Ask the engine for its rooms.

        The list is empty on a quiz-protocol engine, while reconnecting, and if the engine has sent
        nothing and stays silent for 5 s more.

        >>> with connect(port=port, name="ann") as game:
        ...     [(room.name, room.player) for room in game.rooms()]
        [('main', 'ann')]

        Raises:
            ConnectionLostError: The list was cut off, or had a malformed line or an ERROR in it.
        """
        self._wait_for_first_view(silence=_ROOMS_TIME)
        if self._core.state is not ClientState.EXTENDED:
            return []
        reply = self._core.ask(ROOMS, time.monotonic())
        self._wait_for(reply)
        reply.check_rooms()
        return reply.rooms

    def join_as_chooser(self) -> "Client":
        """Take this player's second seat in a duel: the chooser's, at the other board.

        Returns:
            A second client. Poll both.

        Raises:
            ValueError: This client is not a player in a duel.
        """
        if not self.view.duel or self.view.role != Role.PLAYER:
            raise ValueError("only a player in a duel has a chooser's seat")
        return Client(
            self._transport.open_another(),
            self._core.duel_chooser_hello,
            self._dialect,
            reconnect=self._reconnects,
        )

    def leave(self) -> None:
        """Send BYE and close, which ends a player's game. Leaving a `with` block does this."""
        self._send_queued_words()
        if self._core.state is ClientState.EXTENDED:
            self.send(Word.BYE)
            # Closing with bytes unread would reset the connection, and BYE could be lost.
            end = time.monotonic() + _GOODBYE_TIME
            while self._core.wants_socket and time.monotonic() < end:
                self._step(end)
        self.close()

    def close(self) -> None:
        """Close the connection without BYE, which only pauses a player's game."""
        self._core.close()
        self._transport.close()

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *error: object) -> None:
        self.leave()

    def wait_set(self) -> tuple[list[socket.socket], list[socket.socket], float | None]:
        """Say what to wait for in a `select` loop of your own. Call `poll(0)` after each wait.

        >>> import select
        >>> with connect(port=port) as game:
        ...     game.send("DROP")
        ...     while not game.view.status.pieces:
        ...         to_read, to_write, timeout = game.wait_set()
        ...         ready = select.select(to_read, to_write, [], timeout)
        ...         view = game.poll(0)
        >>> view.status.pieces
        1

        Returns:
            The sockets to read, the sockets to write, and the most seconds to wait or None. Both
            lists are empty between attempts to reconnect.
        """
        to_read = []
        to_write = []
        if connection := self._transport.socket:
            to_read.append(connection)
            if self._transport.is_connecting or self._core.outgoing:
                to_write.append(connection)
        return to_read, to_write, _seconds_until(self._core.deadline)

    def _wait_for_first_view(self, *, silence: float) -> None:
        """Wait for the game, but give up on an engine that says nothing for `silence` seconds."""
        end = time.monotonic() + silence
        while True:
            if self._core.is_joining:
                self._step(end=None)
            elif self._core.is_silent and time.monotonic() < end:
                self._step(end)
            else:
                return

    def _wait_for(self, reply: Reply) -> None:
        """Read until the reply has ended, and give the engine up if it is overdue."""
        self._transport.flush(self._core.outgoing)
        while reply.is_pending:
            # If this process was suspended, the answer may be waiting: read before judging.
            read_at = time.monotonic()
            self._step(reply.deadline)
            if reply.is_pending and read_at >= reply.deadline:
                self._transport.close()
                self._core.fail_without_pong()

    def _send_queued_words(self) -> None:
        """Wait out the gaps between the words to an engine that has no line ending."""
        while self._core.has_queued_words:
            self._transport.flush(self._core.outgoing)
            self._step(end=None)

    def _step(self, end: float | None) -> None:
        """Wait for the socket, the core's deadline or `end`, and tell the core what happened."""
        core = self._core
        transport = self._transport
        due = core.deadline
        if due is None or (end is not None and end < due):
            due = end
        try:
            data = transport.read(_seconds_until(due), to_write=bool(core.outgoing))
            now = time.monotonic()
            if data:
                self._receive(data, now)
            core.wake(now)
            if core.wants_socket and not transport.socket:
                transport.reconnect()
        except OSError as error:
            core.lost(time.monotonic(), refused=isinstance(error, ConnectionRefusedError))
        finally:
            if not core.wants_socket:
                transport.close()
        transport.flush(core.outgoing)

    def _receive(self, data: bytes, now: float) -> None:
        messages = self._core.receive(data, now)
        if self._on_message:
            for message in messages:
                self._on_message(message)


def foresee(client: Client, word: str) -> Forecast | None:
    """Say what `client.predicted` would be after a move. As a method, this would be public."""
    return client._core.foresee(word)


def _seconds_until(moment: float | None) -> float | None:
    if moment is None:
        return None
    return max(0.0, moment - time.monotonic())
