"""A strategy decides where each piece goes. This module has what all strategies share."""

from abc import ABC, abstractmethod
from typing import NamedTuple

from tetris_suite.bots.situation import Situation, clearance
from tetris_suite.client import View
from tetris_suite.core.rules.modes import mode_named
from tetris_suite.core.rules.scoring import TETRIS

_MOST_SECONDS_TO_THINK = 3600.0
_QUIZ_PERIOD_MS = 1000
_MS_A_SECOND = 1000
_FEWEST_ROWS_TO_FALL = 0.5


class Destination(NamedTuple):
    """A destination is where a strategy wants a piece to lock."""

    shape: str
    cells: int
    holds: bool = False
    """The shape is not the falling one, so HOLD has to come first."""
    spins: bool = False
    """The last key before the drop has to be a rotation."""


class Strategy(ABC):
    """A strategy is one of our own styles, or an outside bot. It knows nothing of keys."""

    holds_down_key = True
    """A run of soft drops counts as one key against the bot's pace."""
    awaits_pick = True
    """The bot waits a little for a chooser's pick to show in the preview."""
    can_choose_early = False
    """Of the view, `choose` needs only the piece's number. It never holds, spins or remembers."""

    @abstractmethod
    def choose(self, view: View, situation: Situation) -> Destination:
        """Return a destination that keys can reach."""

    def depends_on(self, view: View) -> object:
        """Return what, besides the board, makes the strategy choose again if it changes."""
        return None

    def rest(self) -> None:  # noqa: B027
        """Stop any thinking, because the game is paused or over."""


class Streaks(NamedTuple):
    """The streaks that add to an attack are not on the wire, so a strategy counts them itself."""

    combo: int = 0
    """This many pieces in a row have cleared lines."""
    back_to_back: bool = False
    """The last clear was four lines or a T-spin."""
    # The engine's counts at the last update show what has happened since.
    game: int | None = None
    pieces: int = 0
    lines: int = 0

    def updated(self, view: View) -> "Streaks":
        """Return the streaks as they stand in this view, which is at most one piece later."""
        status = view.status
        fresh = Streaks(game=status.game, pieces=status.pieces or 0, lines=status.rows or 0)
        if fresh.game == self.game and fresh.pieces == self.pieces:
            return self
        if fresh.game != self.game or not view.clear:
            return fresh
        if fresh.lines == self.lines:
            return fresh._replace(back_to_back=self.back_to_back)
        is_difficult = len(view.clear.rows) == TETRIS or bool(view.clear.spin)
        return fresh._replace(combo=self.combo + 1, back_to_back=is_difficult)


def known_preview(view: View) -> tuple[str, ...]:
    """Return the next shapes, or none if the client has had to guess any of them."""
    if not view.next or view.guessed.intersection(view.next):
        return ()
    return view.next


def is_weightless(view: View) -> bool:
    """Say whether this is practice without gravity. Other games may just not tell their period."""
    return view.status.period is None and mode_named(view.mode).is_practice


def seconds_to_think(view: View) -> float:
    """Return a third of the time that the piece takes to fall to the stack.

    The other two thirds are left for moving it.
    """
    if is_weightless(view):
        return _MOST_SECONDS_TO_THINK
    rows = max(_FEWEST_ROWS_TO_FALL, clearance(view))
    period_ms = view.status.period or _QUIZ_PERIOD_MS
    fall_ms = rows * period_ms
    return min(_MOST_SECONDS_TO_THINK, fall_ms / (3 * _MS_A_SECOND))
