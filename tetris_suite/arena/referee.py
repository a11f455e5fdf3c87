"""Judges one game from a spectator's messages.

A view shows only the latest state. The referee sees every STATUS, so that it stops at the same
piece however far the game has run on.
"""

from tetris_suite.core.protocol import messages as m
from tetris_suite.core.protocol.enums import Ending, Pause, Phase, Role


class Referee:
    def __init__(self, max_pieces: int, has_chooser: bool) -> None:
        self.status = m.Status()
        """The last one that counts towards the result."""
        self.ending: str | None = None
        self._max_pieces = max_pieces
        self._has_chooser = has_chooser
        self._seats = m.Seats()
        self._offer: m.Offer | None = None
        self._unjudged: list[m.Status] = []

    def note(self, message: m.EngineMessage) -> None:
        if isinstance(message, m.Status):
            self._unjudged.append(message)
        elif isinstance(message, m.Seats):
            self._seats = message
        elif isinstance(message, m.Offer):
            self._offer = message
        # What a player does with the chooser gone counts only if the chooser comes back.
        while self._unjudged and not self._chooser_is_away:
            self._judge(self._unjudged.pop(0))

    def is_seated(self, role: str) -> bool:
        return bool(getattr(self._seats, role))

    def culprit(self, player_is_ours: bool) -> str:
        """Which seat is stalling the game. Our own player stops only to wait for a pick."""
        if not self._has_chooser or not self.is_seated(Role.PLAYER):
            return Role.PLAYER
        if self._chooser_is_away or self.status.reason == Pause.CHOOSER:
            return Role.CHOOSER
        offer = self._offer
        if self.status.phase == Phase.PLAYING and offer and offer.pick is None:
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
        # Whether a blocked spawn is sent with the last piece or after it depends on the chooser's
        # timing. Either way it belongs to a piece past the limit.
        if (status.pieces or 0) >= self._max_pieces and status.reason in (None, Ending.BLOCKED):
            self.ending = "max-pieces"
        elif status.phase == Phase.OVER:
            self.ending = status.reason
