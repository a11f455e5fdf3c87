"""The menu over a paused game. It also opens over one that this console cannot pause."""

from tetris_suite.client import View
from tetris_suite.protocol.enums import Phase

RESUME = "resume"
_ENTRIES = ("restart", "help", "quit")


def entries(actions: frozenset[str]) -> tuple[str, ...]:
    return RESUME, *(action for action in _ENTRIES if action in actions)


class PauseMenu:
    """Only a key opens it. If another person's pause did, keys meant for a piece would choose."""

    def __init__(self) -> None:
        self.selected: int | None = None
        """None while it is closed."""
        self._was_paused = False

    @property
    def is_open(self) -> bool:
        return self.selected is not None

    def open(self) -> None:
        self.selected, self._was_paused = 0, False

    def close(self) -> None:
        self.selected = None

    def follow(self, view: View, actions: frozenset[str]) -> None:
        """It closes when the pause ends in another way, or the game or the connection does."""
        is_paused = view.status.phase == Phase.PAUSED
        if "menu" not in actions or (self._was_paused and not is_paused):
            self.close()
        self._was_paused = is_paused

    def choice(self, key: str, action: str | None, actions: frozenset[str]) -> str | None:
        """The entry that this key chooses. The arrows and Enter come before any binding."""
        offered, selected = entries(actions), self.selected or 0
        if key in ("up", "down"):
            self.selected = (selected + (1 if key == "down" else -1)) % len(offered)
            return None
        if key == "enter":
            return offered[selected % len(offered)]
        if action in offered:
            return action
        return RESUME if action in ("pause", "menu") or key == "escape" else None
