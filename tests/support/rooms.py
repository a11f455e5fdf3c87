"""A room with a fake clock, and clients that send it bytes through the engine's own connections."""

import asyncio
import heapq
import itertools
import uuid
from types import SimpleNamespace

from tests.support.pictures import SECOND, settings_of
from tetris_suite.core.protocol.dialect import Dialect
from tetris_suite.core.rules.match_settings import SOLO
from tetris_suite.server.engine.identity import Ends
from tetris_suite.server.engine.limits import Limits
from tetris_suite.server.engine.lobby import Lobby
from tetris_suite.server.engine.session import ClientSession
from tetris_suite.server.room.config import RoomConfig

MARKER = "C10 A10 F10 E10 "
HOME = "127.0.0.1"
"""The engine's own address."""


class FakeLoop:
    """An event loop whose clock moves only in `run_for`."""

    def __init__(self):
        self.microseconds = 1000 * SECOND  # The server's clock does not start at zero.
        self._timers = []
        self._order = itertools.count()

    def time(self):
        return self.microseconds / SECOND

    def call_at(self, when, callback, *arguments):
        calls = [lambda: callback(*arguments)]
        heapq.heappush(self._timers, (round(when * SECOND), next(self._order), calls))
        return SimpleNamespace(cancel=calls.clear)

    def call_later(self, seconds, *call):
        return self.call_at(self.time() + max(seconds, 1 / SECOND), *call)

    def call_soon(self, *call):
        return self.call_at(self.time(), *call)

    def call_soon_threadsafe(self, *call):
        """What the recorder's threads have to tell is dropped, as it would come at any time."""

    def run_for(self, seconds):
        end = self.microseconds + round(seconds * SECOND)
        while self._timers and self._timers[0][0] <= end:
            when, _, calls = heapq.heappop(self._timers)
            self.microseconds = max(self.microseconds, when)
            for call in calls:
                call()
        self.microseconds = end


class FakeServer:
    """An engine without sockets. Other keywords are game and match settings; pieces are all O."""

    def __init__(
        self,
        players=1,
        dialect=None,
        seed=1,
        open_journal=None,
        recorder=None,
        limits=None,
        **values,
    ):
        values = {name.replace("_", "-"): value for name, value in values.items()}
        match = SOLO.updated(values)
        settings = {name: value for name, value in values.items() if name not in match.values()}
        settings.setdefault("pieces", "O")
        new_seed = itertools.count(1).__next__ if seed is None else lambda: seed
        tokens = (f"token{number}" for number in itertools.count(1))
        config = RoomConfig(
            settings_of(**{name: value for name, value in settings.items() if value is not None}),
            new_seed=new_seed,
            new_token=tokens.__next__,
            new_match_id=lambda: uuid.uuid4().hex,
            engine_id="engine1",
            players=players,
            dialect=dialect or Dialect(),
            match=match,
        )
        if open_journal:
            recorder = SimpleNamespace(open_journal=open_journal, is_behind=False)
        self.lobby = Lobby(FakeLoop(), config, limits or Limits(), recorder)
        self._live = self.lobby.room("main")
        self.room = self._live.room

    @property
    def phase(self):
        status = self.room.playfields[1].status
        return status.phase, status.reason

    @property
    def game(self):
        return self.room.playfields[1].game

    @property
    def match(self):
        return self.room.contest.match

    def wait(self, seconds):
        self.lobby.loop.run_for(seconds)
        self.check()

    def freeze(self, seconds):
        """The engine's process does not run for this long."""
        self.lobby.loop.microseconds += round(seconds * SECOND)
        self.wait(0)

    def check(self):
        assert self.lobby.rooms.get("main") is self._live, "the room raised an exception"

    def connect(self, first_words="", host="192.0.2.1"):
        return FakeClient(self, host).say(first_words)

    def silent(self, count):
        """This many silent connections, once they have been seated."""
        clients = [self.connect() for _ in range(count)]
        self.wait(0.5)
        return clients

    def hello(self, role, host="192.0.2.1", **fields):
        pairs = "".join(f" {key}={value}" for key, value in fields.items())
        return self.connect(host=host).forget().say(f"HELLO 1 role={role}{pairs}\n")


class FakeClient(asyncio.Transport):
    """A client, in the form of the transport under one of the engine's connections."""

    def __init__(self, server, host="192.0.2.1"):
        self.closed = False
        self.is_read = True
        self._server = server
        self._received = b""
        self._session = ClientSession(Ends(host, 5000, HOME, 7023), server.lobby, lambda: None)
        self._connection = self._session.connection
        self._connection.connection_made(self)

    def write(self, data):
        assert not self.closed
        self._received += data

    def write_eof(self):
        self.closed = True

    def abort(self):
        self.vanish()

    def is_closing(self):
        return self.closed

    def get_write_buffer_size(self):
        return 0

    def set_write_buffer_limits(self, high):
        pass

    def pause_reading(self):
        self.is_read = False

    def resume_reading(self):
        self.is_read = True

    @property
    def role(self):
        return self._session.member.role

    def say(self, text):
        data, buffer = text.encode(), self._connection.get_buffer(-1)
        for start in range(0, len(data), len(buffer)):
            part = data[start : start + len(buffer)]
            buffer[: len(part)] = part
            self._connection.buffer_updated(len(part))
        self._server.check()
        return self

    def vanish(self):
        self.closed = True
        self._connection.connection_lost(None)
        self._server.check()

    def text(self):
        """All that it has been sent since it was last asked."""
        audience = self._server.room.audience
        while audience.has_spectators_behind:
            audience.serve_spectators(2)
        received, self._received = self._received, b""
        return received.decode()

    def forget(self):
        self.text()
        return self

    def heard(self, verb=""):
        return [line for line in self.text().splitlines() if line.startswith(verb)]

    def refusal(self):
        """The ERROR line with which it was closed."""
        assert self.closed
        return self.heard()[-1]

    def verbs(self):
        return " ".join("diff" if line[1].isdigit() else line.split()[0] for line in self.heard())

    def last(self, verb):
        """The fields of the last such line."""
        pairs = (pair.partition("=") for pair in self.heard(verb)[-1].split()[1:])
        return {key: value for key, _, value in pairs}


def journal_into(ended):
    """An `open_journal` that adds each stored game's participants to this list."""
    journal = SimpleNamespace(
        note=lambda *_: None,
        checkpoint=lambda who: None,
        close=lambda who, is_given_up: ended.append(who),
    )
    return lambda *_: journal
