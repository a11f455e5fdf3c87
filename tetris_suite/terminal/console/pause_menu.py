"""The menu over a paused game. It also opens over one that this console cannot pause."""

from tetris_suite.client import Client, Status
from tetris_suite.core.protocol.enums import Phase
from tetris_suite.screens.actions import CHOOSER_SEAT_WORD, RESUME, menu_entries
from tetris_suite.terminal.console.pausing import Pausing

_STEPS = {"up": -1, "down": 1}


class PauseMenu:
    """Only a key opens it. If another person's pause did, keys meant for a piece would choose.

    `actions` are those that this console can take at present.
    """

    def __init__(self, client: Client, pausing: Pausing) -> None:
        self.selected: int | None = None
        """None while it is closed."""
        self._client = client
        self._pausing = pausing
        self._was_paused = False
        self._status: Status | None = None

    @property
    def is_open(self) -> bool:
        return self.selected is not None

    def open(self, actions: frozenset[str]) -> None:
        """It pauses the game, if this console may."""
        if "menu" not in actions:
            return
        self.selected, self._status = 0, self._client.view.status
        self._was_paused = self._pausing.is_paused
        if "pause" in actions and self._status.pauses != 0 and not self._was_paused:
            self._pausing.pause()

    def follow(self, actions: frozenset[str]) -> None:
        """It closes when the pause ends in another way, or the game or the connection does."""
        status = self._client.view.status
        # The status that it opened on may be older than our last RESUME.
        is_paused = self._was_paused if status is self._status else status.phase == Phase.PAUSED
        if "menu" not in actions or (self._was_paused and not is_paused):
            self.selected = None
        self._status, self._was_paused = status, is_paused

    def on_key(
        self, key: str, action: str | None, is_repeat: bool, actions: frozenset[str]
    ) -> str | None:
        """Returns an action that is left to the console. Arrows and Enter come before bindings."""
        offered, selected = menu_entries(actions), self.selected or 0
        if key in _STEPS:
            self.selected = (selected + _STEPS[key]) % len(offered)
            return None
        if key == "enter":
            action = offered[selected % len(offered)]
        elif action in ("pause", "menu") or (key == "escape" and action not in offered):
            action = RESUME
        if is_repeat or action is None:
            return None
        if action == RESUME:
            if "pause" in actions and self._pausing.may_resume:
                self._pausing.resume()
        elif action == "restart":
            self._client.send("RESTART")
        elif action in CHOOSER_SEAT_WORD:
            self._client.send(CHOOSER_SEAT_WORD[action])
            self.selected = 0
            return None
        elif action in offered or self._pausing.is_paused:
            return action
        # A move in a game that goes on closes it too, as the player needs to see the well.
        self.selected = None
        return None if action in offered else action
