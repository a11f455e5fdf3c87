"""Keys that come a moment too late, when what they were meant for has just gone.

`page/drop_guard.js` does for the page what DropGuard does for the console.
"""

import math

from tetris_suite.client import View
from tetris_suite.client.view import Link
from tetris_suite.core.protocol.enums import Phase

_DROP_GUARD_TIME = 0.15
"""Nobody sees a new piece and decides to drop it sooner than this."""
_RESULT_GUARD_TIME = 1.0


class DropGuard:
    """Stops a hard drop that was meant for a piece which the timer has just locked.

    A piece that the player ended, by a drop or a hold, guards nothing, so quick play is not slowed.
    """

    def __init__(self) -> None:
        self._game: int | None = None
        self._falling: int | None = None
        self._ended_by_keys = 0
        """The number of the last piece that the player's keys have ended, or soon will."""
        self._locked_at = -math.inf

    def follow(self, view: View, now: float) -> None:
        """Give it each of the engine's views, as it is shown."""
        before, falling = self._falling, view.piece.n if view.piece else None
        is_running = view.status.phase == Phase.PLAYING and view.link == Link.CONNECTED
        if view.status.game != self._game or not is_running:
            self._game, self._ended_by_keys = view.status.game, 0
        elif before and falling != before:
            last_gone = falling - 1 if falling else before
            if last_gone > self._ended_by_keys:
                self._locked_at = now
            if not falling or falling < before:  # The engine ignores keys for a piece to come.
                self._ended_by_keys = last_gone
        self._falling = falling

    def allows_drop(self, now: float) -> bool:
        return now >= self._locked_at + _DROP_GUARD_TIME

    def note(self, action: str, view: View) -> int | None:
        """Note a move. If it ends the engine's present piece, not a later one, give its number."""
        takes_next = action == "hold" and view.held and view.held.ready and not view.held.shape
        if not (view.piece and (action == "drop" or takes_next)):
            return None
        self._ended_by_keys = max(view.piece.n, self._ended_by_keys + 1)
        return view.piece.n if view.piece.n == self._ended_by_keys else None


class ResultGuard:
    """Keeps a result on the screen while the player's fingers are still busy with the game."""

    def __init__(self) -> None:
        self.deadline: float | None = None
        """When the result may be dismissed, if that is still to come."""
        self._was_running = False

    def holds(self, view: View, now: float) -> bool:
        is_over = view.status.phase == Phase.OVER or view.link == Link.CLOSED
        if is_over and self._was_running:
            self.deadline = now + _RESULT_GUARD_TIME
        elif self.deadline and (now >= self.deadline or not is_over):
            self.deadline = None
        self._was_running = not is_over
        return self.deadline is not None
