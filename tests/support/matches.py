"""Matches on a grid four columns wide, where a few keys clear lines."""

from tests.support.rooms import FakeServer
from tetris_suite.client import View
from tetris_suite.client.extended_model import ExtendedModel
from tetris_suite.core.protocol.extended_codec import decode_engine_line
from tetris_suite.core.protocol.messages import Welcome

NAMES = ("ann", "bob", "cat", "dan", "eve", "fay", "gus", "hal")
DOUBLE = "LEFT\nDROP\nRIGHT\nDROP\n"
"""With O pieces: two lines, which send one row."""
TOP_OUT = "DROP\n" * 4
"""With O pieces, on an empty grid."""


def match_server(**values):
    usual = {"boards": 2, "countdown": 0, "width": 4, "height": 8, "gravity": 3600, "speedup": 1}
    return FakeServer(**usual | values)


def start_match(**values):
    """The server, and then a player for each board, with nothing unread."""
    server = match_server(**values)
    players = [server.hello("player", name=name) for name in NAMES[: len(server.room.playfields)]]
    return server, *(player.forget() for player in players)


def stages(server):
    """Each board's phase, with its reason or what it waits for."""
    statuses = [playfield.status for playfield in server.room.playfields.values()]
    return [" ".join(filter(None, (s.phase, s.reason, s.wait))) for s in statuses]


def game(server, board):
    return server.room.playfields[board].game


class Picture:
    """What the client library makes of all that one client is sent."""

    def __init__(self, client):
        self.client = client
        self._model = None
        self._view = View(role="spectator")

    @property
    def view(self):
        for message in map(decode_engine_line, self.client.text().encode().splitlines()):
            if isinstance(message, Welcome):
                self._model = ExtendedModel(message)
            elif self._model:
                assert message is not None
                self._view = self._model.update(self._view, [message])
        return self._view

    predicted = view
