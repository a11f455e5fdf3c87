"""A room with a fake clock, and clients that speak to it in bytes."""

import itertools

from tests.support.pictures import SECOND, settings_of
from tetris_suite.protocol import messages as m
from tetris_suite.protocol.client_decoder import ClientDecoder
from tetris_suite.protocol.dialect import Dialect
from tetris_suite.room.member import Member
from tetris_suite.room.room import Room, RoomConfig

MARKER = "C10 A10 F10 E10 "


class Stage:
    def __init__(self, players=1, dialect=None, seed=1, open_journal=None, **settings):
        self.dialect = dialect or Dialect()
        tokens = (f"token{number}" for number in itertools.count(1))
        config = RoomConfig(
            settings_of(**{"pieces": "O", **settings}),
            *(lambda: seed, tokens.__next__, "engine1", players, self.dialect),
        )
        self.room = Room("main", config, open_journal)
        self._now = 0
        self.wait(1000)  # The server's clock does not start at zero.

    @property
    def phase(self):
        return self.room.playfield.phase

    @property
    def game(self):
        return self.room.playfield.game

    def wait(self, seconds):
        self._now += round(seconds * SECOND)
        self.room.advance(self._now)

    def connect(self, first_words=""):
        return Visitor(self).say(first_words)

    def classic(self, count):
        """This many silent connections, once they have been seated."""
        visitors = [self.connect() for _ in range(count)]
        self.wait(0.5)
        return visitors

    def hello(self, role, **fields):
        pairs = "".join(f" {key}={value}" for key, value in fields.items())
        return self.connect().forget().say(f"HELLO 1 role={role}{pairs}\n")


class Visitor:
    """Both a client and its link. It hands messages to the room as a connection would."""

    def __init__(self, stage):
        self.closed = False
        self._room = stage.room
        self._received = b""
        self._decoder = ClientDecoder(stage.dialect)
        self._member = Member(self)
        self._room.arrive(self._member)

    @property
    def role(self):
        return self._member.role

    def send(self, data):
        assert not self.closed
        self._received += data

    def close(self):
        self.closed = True

    def say(self, text):
        room, member = self._room, self._member
        for message in self._decoder.feed(text.encode()):
            match message:
                case _ if self.closed:
                    break
                case m.Hello() if not member.extended:
                    room.leave(member)
                    room.join(member, message)
                case m.Greeting(role):
                    room.greet(member, role)
                case m.Ping(words):
                    room.broadcast.answer(member, [m.Pong(words)])
                case m.Command():
                    room.command(member, message)
        return self

    def vanish(self):
        self._room.leave(self._member)
        self.closed = True

    def text(self):
        """All that it has been sent since it was last asked."""
        while self._room.broadcast.is_behind:
            self._room.broadcast.serve_spectators(2)
        received, self._received = self._received, b""
        return received.decode()

    def forget(self):
        self.text()
        return self

    def heard(self, verb=""):
        return [line for line in self.text().splitlines() if line.startswith(verb)]

    def verbs(self):
        return " ".join("diff" if line[1].isdigit() else line.split()[0] for line in self.heard())

    def last(self, verb):
        """The fields of the last such line."""
        pairs = (pair.partition("=") for pair in self.heard(verb)[-1].split()[1:])
        return {key: value for key, _, value in pairs}
