"""What decides where each piece goes: one of our two styles, or an outside bot."""

from typing import NamedTuple

from tetris_suite.bots.situation import Situation
from tetris_suite.client import View

_UNHURRIED = 3600.0
_QUIZ_PERIOD = 1000


class Target(NamedTuple):
    shape: str
    cells: int
    holds: bool = False
    """The shape comes from a hold."""
    spins: bool = False
    """The last key has to be a rotation."""


class Strategy:
    holds_down_key = True
    """A run of soft drops counts as one key."""
    awaits_pick = True
    """It waits a little for a chooser's pick to show in the preview."""

    def choose(self, view: View, situation: Situation) -> Target:
        """A place that keys can reach."""
        raise NotImplementedError

    def depends_on(self, view: View) -> object:
        """It is asked again for the same piece if this changes, or the board does."""
        return None

    def rest(self) -> None:
        """The game is paused or over."""


class Streaks(NamedTuple):
    """No line carries these, so they are followed from piece to piece."""

    combo: int = 0
    back_to_back: bool = False
    game: int | None = None
    pieces: int = 0
    lines: int = 0

    def updated(self, view: View) -> "Streaks":
        status, clear = view.status, view.clear
        now = status.game, status.pieces or 0, status.rows or 0
        if now[:2] == (self.game, self.pieces):
            return self
        if status.game != self.game or not clear:
            return Streaks(0, False, *now)
        if now[2] == self.lines:
            return Streaks(0, self.back_to_back, *now)
        return Streaks(self.combo + 1, len(clear.rows) == 4 or bool(clear.spin), *now)


def seconds_to_think(view: View) -> float:
    """A third of the piece's fall to the top of the stack, which leaves time to move it."""
    top = max((y + 1 for _, y in view.board), default=0)
    rows = max(0.5, min(y for _, y in view.cells) - top)
    return min(_UNHURRIED, rows * (view.status.period or _QUIZ_PERIOD) / 3000)
