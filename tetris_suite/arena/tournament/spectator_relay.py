"""Makes the running games, each on an engine of its own, look like the rooms of one engine."""

import contextlib
import select
import socket
import threading
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from tetris_suite.base.sockets import LOOPBACK
from tetris_suite.core.protocol import messages as m
from tetris_suite.core.protocol.client_decoder import ClientDecoder
from tetris_suite.core.protocol.dialect import Dialect
from tetris_suite.core.protocol.diffs import MARKER
from tetris_suite.core.protocol.enums import Feature, Phase, Role
from tetris_suite.core.protocol.extended_codec import encode

_FEATURES = (Feature.LISTING, Feature.SCORES)
_NO_SEAT = m.Error("seat-taken", "This is a tournament: only a running game can be watched.")


class SpectatorRelay:
    """It serves the web gateway, from threads. `ports` and `scores` may be replaced at any time."""

    def __init__(self, listener: socket.socket) -> None:
        self.ports: Mapping[str, int] = {}
        """Each running game's, by its title."""
        self.scores: Sequence[m.Answer] = ()
        threading.Thread(target=self._accept, args=(listener,), daemon=True).start()

    def _accept(self, listener: socket.socket) -> None:
        while True:
            threading.Thread(target=self._serve, args=listener.accept()[:1], daemon=True).start()

    def _serve(self, client: socket.socket) -> None:
        with client, contextlib.suppress(OSError):
            client.sendall(MARKER + b"\n")
            for message in _messages(client):
                match message:
                    case m.Hello(Role.SPECTATOR, listing=True):
                        first = m.Welcome(Role.SPECTATOR, features=_FEATURES)
                        client.sendall(encode([first, m.Status(Phase.WAITING)]))
                    case m.Hello(Role.SPECTATOR) if port := self.ports.get(message.room or ""):
                        return _relay(client, port, replace(message, room=None))
                    case m.Hello():
                        return client.sendall(encode([_NO_SEAT]))
                    case m.Command("ROOMS"):
                        client.sendall(encode(map(_room, self.ports)))
                    case m.ScoresRequest():
                        client.sendall(encode([*self.scores, m.Done(len(self.scores))]))
                    case m.Ping(text):
                        client.sendall(encode([m.Pong(text)]))
        return None


def _room(title: str) -> m.RoomInfo:
    return m.RoomInfo(title, player="bots", phase=Phase.PLAYING, chooser_closed=True)


def _messages(client: socket.socket) -> Iterator[m.ClientMessage]:
    decoder = ClientDecoder(Dialect())
    while data := client.recv(4096):
        yield from decoder.feed(data)


def _relay(client: socket.socket, port: int, hello: m.Hello) -> None:
    """Only PING goes on to the engine, as a spectator could otherwise pause the bots."""
    decoder = ClientDecoder(Dialect())
    decoder.feed(encode([hello]))
    with socket.create_connection((LOOPBACK, port)) as engine:
        engine.sendall(encode([hello]))
        while True:
            for source in select.select([client, engine], [], [])[0]:
                if not (data := source.recv(65536)):
                    return
                if source is engine:
                    client.sendall(data)
                else:
                    engine.sendall(encode(p for p in decoder.feed(data) if isinstance(p, m.Ping)))
