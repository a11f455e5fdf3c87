"""This module stops keys that come too late, when what they were meant for has just gone.

A player who presses hard drop just after the timer has locked their piece would drop the next one
unseen. A player who is still pressing keys as the game ends would dismiss the result unread.

The page has a `DropGuard` of its own, in `web/page/moves.js`, which must do the same as this one.
"""

import math

from tetris_suite.client import Status, View
from tetris_suite.client.view import Link, is_undone
from tetris_suite.core.protocol.enums import Phase, Role
from tetris_suite.screens.actions import KeyAction
from tetris_suite.screens.match_wording import is_out

_DROP_GUARD_TIME = 0.15
"""Nobody sees a new piece and decides to drop it in fewer seconds than this."""
_RESULT_GUARD_TIME = 1.0


class DropGuard:
    """A drop guard stops a hard drop that was meant for a piece which the timer has just locked.

    A piece that the player ended, by a drop or a hold, starts no guard, so quick play is not
    slowed. The two are told apart by number: the guard counts the pieces that keys have ended, and
    any piece beyond that count must have been locked by the timer.
    """

    def __init__(self) -> None:
        self._status = Status()
        self._falling: int | None = None
        """This is the number of the falling piece in the latest view."""
        self._ended_by_keys = 0
        """This is the number of the last piece that the player's keys have ended, or soon will."""
        self._locked_by_timer_at = -math.inf

    def follow(self, view: View, now: float) -> None:
        """Note one of the engine's views. Call this for each, as it is shown."""
        before = self._falling
        falling = view.piece.n if view.piece else None
        self._falling = falling
        status_before = self._status
        self._status = view.status

        is_running = view.status.phase == Phase.PLAYING and view.link == Link.CONNECTED
        if view.status.game != status_before.game or not is_running:
            self._ended_by_keys = 0
            return
        if not before or falling == before:
            return

        last_ended = falling - 1 if falling else before
        # A piece that is taken back returns under a new number, but nothing has locked.
        if last_ended > self._ended_by_keys and not is_undone(status_before, view.status):
            self._locked_by_timer_at = now
        # The engine ignores keys for a piece that has yet to come, so those will end nothing.
        if not falling or falling < before:
            self._ended_by_keys = last_ended

    def allows_drop(self, now: float) -> bool:
        """Say whether a hard drop at this time can have been meant for the falling piece."""
        return now >= self._locked_by_timer_at + _DROP_GUARD_TIME

    def note(self, action: str, view: View) -> int | None:
        """Note a move. Return the present piece's number if the move ends that very piece."""
        if not (view.piece and _brings_next_piece(action, view)):
            return None
        self._ended_by_keys = max(view.piece.n, self._ended_by_keys + 1)
        if view.piece.n != self._ended_by_keys:
            return None
        return view.piece.n


def _brings_next_piece(action: str, view: View) -> bool:
    """Say whether this move is a hard drop, or a hold with no piece to swap in."""
    if action == KeyAction.HOLD and view.held:
        return view.held.ready and not view.held.shape
    return action == KeyAction.DROP


class ResultGuard:
    """A result guard keeps a result on the screen while the player is still pressing keys."""

    def __init__(self) -> None:
        self.deadline: float | None = None
        """The result may be dismissed from this time. It is None once that has passed."""
        self._was_running = False

    def holds(self, view: View, now: float) -> bool:
        """Note this view, and say whether it has a result or a knock-out too new to dismiss."""
        is_over = view.status.phase == Phase.OVER or view.link == Link.CLOSED
        is_over = is_over or (view.role == Role.PLAYER and is_out(view))
        if is_over and self._was_running:
            self.deadline = now + _RESULT_GUARD_TIME
        elif self.deadline and (now >= self.deadline or not is_over):
            self.deadline = None
        self._was_running = not is_over
        return self.deadline is not None
