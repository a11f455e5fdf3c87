"""Follows one game from a spectator's seat, without the socket: bytes in, a verdict out.

The client library shows only the latest state. A referee must see every STATUS, to stop at the
same piece however far the game has run on, and has no use for the board.
"""

import re

from tetris_suite.protocol import messages as m
from tetris_suite.protocol.enums import Ending, Pause, Phase, Role
from tetris_suite.protocol.extended_codec import decode_engine_line, encode

HELLO = encode([m.Hello(Role.SPECTATOR, name="referee")])
PING = encode([m.Ping("referee")])

_LINES_OF_NOTE = re.compile(rb"^(?:STATUS|SEATS|PONG) .*", re.MULTILINE)
_OFFERS = re.compile(rb"^OFFER .*", re.MULTILINE)


class Referee:
    def __init__(self, max_pieces: int, has_chooser: bool) -> None:
        self.status = m.Status()
        """The last that counts."""
        self.seats: m.Seats | None = None
        self.ending: str | None = None
        self.pongs = 0
        self._max_pieces = max_pieces
        self._has_chooser = has_chooser
        self._unread = b""
        self._unjudged: list[m.Status] = []
        self._last_offer = b""

    def receive(self, data: bytes) -> None:
        lines, _, self._unread = (self._unread + data).rpartition(b"\n")
        self._last_offer = [self._last_offer, *_OFFERS.findall(lines)][-1]
        for line in _LINES_OF_NOTE.findall(lines):
            match decode_engine_line(line):
                case m.Status() as status:
                    self._unjudged.append(status)
                case m.Seats() as seats:
                    self.seats = seats
                case m.Pong():
                    self.pongs += 1
            # What a player does with the chooser gone counts only if the chooser comes back.
            while self._unjudged and not self._chooser_is_away:
                self._judge(self._unjudged.pop(0))

    def is_seated(self, role: str) -> bool:
        return bool(self.seats and getattr(self.seats, role))

    def culprit(self, player_is_ours: bool) -> str:
        """Which seat is holding the game up. Our own player stops only to wait for a pick."""
        if not self._has_chooser or not self.is_seated(Role.PLAYER):
            return Role.PLAYER
        if self._chooser_is_away or self.status.reason == Pause.CHOOSER:
            return Role.CHOOSER
        offer = decode_engine_line(self._last_offer)
        if self.status.phase == Phase.PLAYING and isinstance(offer, m.Offer) and offer.pick is None:
            has_dropped = offer.id == self.status.pieces
            return Role.CHOOSER if has_dropped or player_is_ours else Role.PLAYER
        return Role.PLAYER

    @property
    def _chooser_is_away(self) -> bool:
        return self._has_chooser and bool(self.status.game) and not self.is_seated(Role.CHOOSER)

    def _judge(self, status: m.Status) -> None:
        if self.ending:
            return
        if self.status.game and status.game != self.status.game:
            self.ending = Ending.QUIT  # RESTART.
            return
        self.status = status
        # Whether a blocked spawn is told with the last piece or after it depends on the chooser's
        # timing. Either way it belongs to a piece past the limit.
        if (status.pieces or 0) >= self._max_pieces and status.reason in (None, Ending.BLOCKED):
            self.ending = "max-pieces"
        elif status.phase == Phase.OVER:
            self.ending = status.reason
