"""A predicting client at a distance from a room. Both run on the room's fake clock."""

from random import Random

from tests.support.matches import Picture
from tests.support.rooms import FakeClient
from tetris_suite.client.connection import ClientCore
from tetris_suite.client.prediction import Predict
from tetris_suite.core.protocol.dialect import Dialect
from tetris_suite.core.protocol.enums import Role
from tetris_suite.core.protocol.messages import Command, Hello

_TICK = 1e-6


class _Path:
    """One direction of the link. Bytes keep their order."""

    def __init__(self, player, deliver):
        self._player, self._deliver = player, deliver
        self._last_at = 0

    def carry(self, data):
        player = self._player
        random, loop = player.random, player.server.lobby.loop
        while data:
            size = random.randint(1, player.longest_part) if player.longest_part else len(data)
            trip = player.round_trip / 2 * random.uniform(1 - player.jitter, 1 + player.jitter)
            self._last_at = max(self._last_at, loop.time() + trip, player.stalled_until)
            loop.call_at(self._last_at, self._deliver, data[:size])
            data = data[size:]


class _Peer(FakeClient):
    def __init__(self, server, write):
        self.write = write
        super().__init__(server)


class DistantPlayer:
    """`alter` changes the engine's bytes. `shown` gets each view that a console would draw."""

    def __init__(
        self,
        server,
        round_trip=0.15,
        jitter=0,
        longest_part=None,
        seed=1,
        predict=Predict.KEYS_AND_FALLS,
        alter=lambda data: data,
    ):
        self.server, self.random = server, Random(seed)
        self.round_trip, self.jitter, self.longest_part = round_trip, jitter, longest_part
        self.stalled_until = 0
        self.sent, self.shown = [], []
        self._loop, self._timer = server.lobby.loop, None
        self.core = ClientCore(
            "host:7023", Hello(Role.PLAYER), Dialect(), False, self.now, predict=predict
        )
        down = _Path(self, self._receive)
        peer = _Peer(server, lambda data: down.carry(alter(data)))
        self._up = _Path(self, lambda data: peer.say(data.decode()))
        self._watcher = Picture(server.hello("spectator"))
        while self.view.link != "connected":
            server.wait(0.01)

    @property
    def now(self):
        return self._loop.time()

    @property
    def view(self):
        return self.core.view

    @property
    def predicted(self):
        return self.core.predicted

    @property
    def true_view(self):
        """The engine's, at this moment."""
        return self._watcher.view

    def send(self, *words, piece=None, flush=True):
        for word in words:
            self.core.send(Command(word, piece), self.now)
            self._wake()
        return self.predicted

    def press(self, words):
        return self.send(*words.split())

    def wait(self, seconds):
        self.server.wait(seconds)
        return self.predicted

    def wait_until(self, probe):
        for _ in range(60_000):
            if probe(self.predicted):
                return self.predicted
            self.server.wait(0.001)
        raise AssertionError("waited a minute in vain")

    def _receive(self, data):
        self.core.receive(data, self.now)
        self._wake()

    def _wake(self):
        core = self.core
        core.wake(self.now)
        data = bytes(core.outgoing)
        core.outgoing.clear()
        self.sent += [line for line in data.decode().splitlines() if not line.startswith("PING")]
        self._up.carry(data)
        if self.shown[-1:] != [core.predicted]:
            self.shown.append(core.predicted)
        if self._timer:
            self._timer.cancel()
        if core.deadline is not None:
            self._timer = self._loop.call_at(max(core.deadline, self.now) + _TICK, self._wake)
