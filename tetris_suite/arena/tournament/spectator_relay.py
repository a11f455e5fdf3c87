"""Make a tournament's running games look like the rooms of one engine.

The web gateway's wall shows the rooms of a single engine, but each game of a tournament has an
engine of its own. So the gateway is pointed at this relay. The relay itself answers for the list of
rooms and for the scores. A spectator who asks for a room is connected to that game's engine.

Each connection has a daemon thread. A pool would not do, as the gateway's connections last as long
as the tournament, and must not keep it from exiting.
"""

import contextlib
import math
import select
import socket
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from tetris_suite.base.sockets import LOOPBACK
from tetris_suite.core.protocol import messages as m
from tetris_suite.core.protocol.client_decoder import ClientDecoder
from tetris_suite.core.protocol.dialect import Dialect
from tetris_suite.core.protocol.diffs import MARKER
from tetris_suite.core.protocol.enums import ErrorCode, Feature, Phase, Role, Word
from tetris_suite.core.protocol.extended_codec import encode

_READ_SIZE = 65536
_MOST_CONNECTIONS = 100
"""More could use up the descriptors with which this process starts its games."""
_SECONDS_FOR_WALL = 5
"""An open wall asks for the scores more often than this."""
_SECONDS_TO_PASS_ON = 0.5
_WELCOME = m.Welcome(Role.SPECTATOR, features=(Feature.LISTING, Feature.SCORES))
_NO_SEAT = m.Error(
    ErrorCode.SEAT_TAKEN, "This is a tournament: only a running game can be watched."
)


class SpectatorRelay:
    """A relay serves whoever connects to the listener, until that is closed or the process ends.

    Replace `ports` and `scores` at any time, but do not change them in place: threads read them.
    """

    def __init__(self, listener: socket.socket) -> None:
        self.ports: Mapping[str, int] = {}
        """Each running game's engine has this port, by the game's title."""
        self.scores: Sequence[m.Answer] = ()
        self._free_slots = threading.Semaphore(_MOST_CONNECTIONS)
        self._asked_at = -math.inf
        self._scores_sent = threading.Event()
        threading.Thread(target=self._accept, args=[listener], daemon=True).start()

    def await_scores_sent(self) -> None:
        """If a wall is open, wait until it has been sent the present scores."""
        self._scores_sent.clear()
        if time.monotonic() - self._asked_at < _SECONDS_FOR_WALL:
            self._scores_sent.wait(_SECONDS_FOR_WALL)
            time.sleep(_SECONDS_TO_PASS_ON)

    def _accept(self, listener: socket.socket) -> None:
        while True:
            try:
                client, _ = listener.accept()
            except ConnectionAbortedError:
                continue
            except OSError:
                return
            if self._free_slots.acquire(blocking=False):
                threading.Thread(target=self._serve, args=[client], daemon=True).start()
            else:
                client.close()

    def _serve(self, client: socket.socket) -> None:
        with client, contextlib.suppress(OSError):
            client.sendall(MARKER + b"\n")
            for message in _messages_from(client):
                if isinstance(message, m.Hello) and not _asks_for_listing(message):
                    self._join_game(client, message)
                    break
                client.sendall(encode(self._answer(message)))
        self._free_slots.release()

    def _answer(self, message: m.ClientMessage) -> Sequence[m.EngineMessage]:
        """Return the answer to a client that only lists rooms and scores."""
        match message:
            case m.Hello():
                return [_WELCOME, m.Status(Phase.WAITING)]
            case m.Command(Word.ROOMS):
                return [_room(title) for title in self.ports]
            case m.ScoresRequest():
                scores = self.scores
                self._asked_at = time.monotonic()
                self._scores_sent.set()
                return [*scores, m.Done(len(scores))]
            case m.Ping(text):
                return [m.Pong(text)]
        return []

    def _join_game(self, client: socket.socket, hello: m.Hello) -> None:
        port = self.ports.get(hello.room or "")
        if port is None or hello.role != Role.SPECTATOR:
            client.sendall(encode([_NO_SEAT]))
            return
        with socket.create_connection((LOOPBACK, port)) as engine:
            # On its own engine, each game is in the main room.
            _relay(client, engine, replace(hello, room=None))


def _asks_for_listing(hello: m.Hello) -> bool:
    return hello.role == Role.SPECTATOR and bool(hello.listing)


def _room(title: str) -> m.RoomInfo:
    return m.RoomInfo(title, player="bots", phase=Phase.PLAYING, chooser_closed=True)


def _messages_from(client: socket.socket) -> Iterator[m.ClientMessage]:
    decoder = ClientDecoder(Dialect())
    while data := client.recv(_READ_SIZE):
        yield from decoder.feed(data)


def _relay(client: socket.socket, engine: socket.socket, hello: m.Hello) -> None:
    """Pass all that the engine sends to the client, until either closes.

    Only the client's PINGs go the other way, as nothing else has any use.
    """
    greeting = encode([hello])
    engine.sendall(greeting)
    # A decoder reads the extended protocol only once it has seen a HELLO.
    decoder = ClientDecoder(Dialect())
    decoder.feed(greeting)
    while True:
        readable, _, _ = select.select([client, engine], [], [])
        for source in readable:
            data = source.recv(_READ_SIZE)
            if not data:
                return
            if source is engine:
                client.sendall(data)
            else:
                pings = [message for message in decoder.feed(data) if isinstance(message, m.Ping)]
                engine.sendall(encode(pings))
