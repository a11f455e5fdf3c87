"""Sends the player's moves, so that a held key never spills into the next piece."""

from tetris_suite.client import Client
from tetris_suite.ui.keyboard import REPEAT, Key
from tetris_suite.ui.preferences import Preferences
from tetris_suite.ui.repeat import Repeater

MOVES = ("left", "right", "down", "rotate", "ccw", "drop", "hold")
_NO_PIECE = 0


class MoveSender:
    def __init__(self, client: Client, preferences: Preferences) -> None:
        self.repeater = Repeater(preferences.das / 1000, preferences.arr / 1000)
        self._client = client
        self._pressed_for: dict[str, int] = {}

    def move(self, action: str, key: Key, is_repeat: bool, now: float) -> None:
        if key.physical and key.kind == REPEAT:
            return  # We repeat such keys ourselves.
        if is_repeat:
            self._repeat(action)
            return
        piece = self._client.view.piece
        self._pressed_for[action] = piece.n if piece else _NO_PIECE
        self._client.send(action.upper())
        if key.physical:
            self.repeater.press(key.physical, action, now)

    def repeat_held_keys(self, now: float) -> None:
        due = self.repeater.due(now)
        # A quiz-protocol engine may take one word at a time, and a burst would delay other keys.
        for action in due if self._client.view.extended else dict.fromkeys(due):
            self._repeat(action)

    def _repeat(self, action: str) -> None:
        # Left and right carry over to the next piece, as players hold them before it spawns.
        piece = None if action in ("left", "right") else self._pressed_for.get(action, _NO_PIECE)
        self._client.send(action.upper(), piece=piece)
