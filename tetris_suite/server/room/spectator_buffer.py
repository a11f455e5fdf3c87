"""One stream for many spectators, written to a few at a time so that players never wait."""

from collections import deque

from tetris_suite.server.room.member import Peer


class SpectatorBuffer:
    def __init__(self) -> None:
        self._log = bytearray()
        self._log_start = 0
        self._positions: dict[Peer, int] = {}
        self._round: deque[Peer] = deque()
        self._round_covers = 0

    def __bool__(self) -> bool:
        return bool(self._positions)

    @property
    def is_behind(self) -> bool:
        return bool(self._log)

    def add(self, peer: Peer) -> None:
        self._positions[peer] = self._log_start + len(self._log)

    def remove(self, peer: Peer) -> None:
        self.catch_up(peer)
        self._positions.pop(peer, None)

    def post(self, data: bytes) -> None:
        self._log += data

    def catch_up(self, peer: Peer) -> None:
        end = self._log_start + len(self._log)
        if (position := self._positions.get(peer, end)) < end:
            self._positions[peer] = end
            peer.send(bytes(self._log[position - self._log_start :]))

    def serve(self, count: int) -> bool:
        """Catch up the next few spectators. Returns whether this round has more."""
        if not self._round:
            self._round.extend(self._positions if self._log else ())
            self._round_covers = len(self._log)
        for _ in range(min(count, len(self._round))):
            self.catch_up(self._round.popleft())
        if not self._round:
            del self._log[: self._round_covers]
            self._log_start += self._round_covers
        return bool(self._round)
