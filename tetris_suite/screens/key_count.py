"""Counts a player's key presses, for the result."""

from tetris_suite.client import Status
from tetris_suite.core.protocol.enums import Phase


class KeyCount:
    """A client that joins in mid-game counts from there."""

    def __init__(self) -> None:
        self._status: Status | None = None
        self._presses = self._pieces_before = 0
        self._last_was_counted = False

    @property
    def per_piece(self) -> float | None:
        pieces = (self._status.pieces or 0) - self._pieces_before if self._status else 0
        return self._presses / pieces if pieces > 0 else None

    def follow(self, status: Status) -> None:
        last, self._status = self._status, status
        if last is None:
            self._pieces_before = status.pieces or 0
        elif status.game != last.game or (status.pieces or 0) < (last.pieces or 0):
            self._presses = self._pieces_before = 0

    def count(self, is_repeat: bool, has_releases: bool) -> None:
        # Without releases, a held key's first repeat looked like a press until the second came.
        self._presses -= is_repeat and self._last_was_counted and not has_releases
        is_playing = self._status is not None and self._status.phase == Phase.PLAYING
        self._last_was_counted = is_playing and not is_repeat
        self._presses += self._last_was_counted
