"""Sends the player's moves, so that a held key never spills into the next piece."""

from tetris_suite.client import Client
from tetris_suite.client.prediction import HELD_KEY
from tetris_suite.screens.guards import DropGuard
from tetris_suite.terminal.console.keyboard import REPEAT, Key
from tetris_suite.terminal.console.preferences import Preferences
from tetris_suite.terminal.console.repeat import Repeater
from tetris_suite.terminal.console.soft_drop import INSTANT

_NO_PIECE = 0
_HIGHEST_KICK = 2


class MoveSender:
    def __init__(self, client: Client, preferences: Preferences) -> None:
        speed = preferences.soft_drop
        self._is_instant = speed == INSTANT
        self._rows_a_second = None if isinstance(speed, str) else speed
        down_interval = 0 if self._is_instant else self._rows_a_second and 1 / self._rows_a_second
        self.repeater = Repeater(preferences.das / 1000, preferences.arr / 1000, down_interval)
        self.drop_guard = DropGuard()
        self._client = client
        self._predicts = preferences.predict
        self._pressed_for: dict[str, int] = {}
        self._down_at = 0.0
        self._rows_since_down = 0

    def move(self, action: str, key: Key, is_repeat: bool, now: float) -> None:
        if key.physical and key.kind == REPEAT:
            return  # We repeat such keys ourselves.
        if is_repeat:
            self._repeat(action, now)
            return
        if action == "drop" and not self.drop_guard.allows_drop(now):
            return
        piece = self._client.predicted.piece
        ended = self.drop_guard.note(action, self._client.view)
        self._pressed_for[action] = piece.n if piece else _NO_PIECE
        if action == "down":
            self._down_at, self._rows_since_down = now, 0
        if action == "down" and self._is_instant and self._client.predicted.cells:
            self._drop_to_floor()
        else:
            # Prediction numbers every move. Without it, a drop could still cross with a lock.
            self._client.send(action.upper(), piece=None if self._predicts else ended, flush=False)
        if key.physical:
            self.repeater.press(key.physical, action, now)

    def repeat_held_keys(self, now: float) -> None:
        due = self.repeater.due(now)
        # A quiz-protocol engine may take one word at a time, and a burst would delay other keys.
        for action in due if self._client.view.extended else dict.fromkeys(due):
            self._repeat(action, now)

    def _repeat(self, action: str, now: float) -> None:
        # Left and right carry over to the next piece, as players hold them before it spawns.
        is_shift = action in ("left", "right")
        piece = HELD_KEY if is_shift else self._pressed_for.get(action, _NO_PIECE)
        if action == "down" and self._is_instant:
            self._move_down(self._rows_to_floor())
        elif action == "down" and self._rows_a_second:
            # By the time held, as a terminal's own repeats come at a rate that we cannot set.
            rows = round((now - self._down_at) * self._rows_a_second) - self._rows_since_down
            self._rows_since_down += rows
            self._move_down(min(rows, self._rows_to_floor()))
        else:
            self._client.send(action.upper(), piece=piece, flush=False)

    def _drop_to_floor(self) -> None:
        view = self._client.predicted
        # Moves still on their way may let it fall further. Only `n` makes spare DOWNs safe.
        most = min(y for _, y in view.cells) + _HIGHEST_KICK
        self._move_down(most if view.extended else self._rows_to_floor())

    def _rows_to_floor(self) -> int:
        view = self._client.predicted
        if not (view.cells and view.piece and view.piece.n == self._pressed_for.get("down")):
            return 0
        return view.cells[0][1] - view.shadow[0][1]

    def _move_down(self, rows: int) -> None:
        if rows > 0:
            self._client.send(*["DOWN"] * rows, piece=self._pressed_for["down"], flush=False)
