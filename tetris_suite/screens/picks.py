"""The chooser's side of a game: its goal, its time left, its late picks and its result."""

import math

from tetris_suite.client import Offer, View
from tetris_suite.core.protocol.enums import Duel, Phase
from tetris_suite.core.protocol.messages import PICKS
from tetris_suite.screens.scene import PickTime, Scene

_NOTE_TIME = 2.0
_QUIZ_PERIOD, _MODERN_LOCK_DELAY = 1.0, 0.5
_TENTHS_BELOW, _LONGEST_SHOWN = 3, 99
_GOALS = {
    "sprint": "Goal: slow the player down",
    "ultra": "Goal: keep the player's score low",
    Duel.TURNS: "Goal: score more than your rival, whose pieces you pick",
    Duel.LIVE: "Goal: make your rival top out first",
}
_USUAL_GOAL = "Goal: make the player top out early"


class Picks:
    """Each `view` is that of a chooser's seat."""

    def __init__(self) -> None:
        self.deadline: float | None = None
        """When the scene last given will change by itself."""
        self._game: int | None = None
        self._offer: Offer | None = None
        self._wanted: str | None = None
        self._in_time = self._offered = 0
        self._note, self._note_ends = "", 0.0
        self._height: object = None
        self._height_since = self._whole_time = 0.0

    @property
    def result(self) -> tuple[str, ...]:
        return (f"Picked {self._in_time} of {self._offered}",) * bool(self._offered)

    def note(self, view: View, word: str) -> None:
        """This pick has been sent for the view's offer."""
        self._follow(view)
        if view.offer:
            self._wanted = self._wanted or view.offer.shapes[PICKS.index(word)]

    def apply(self, scene: Scene, view: View, now: float) -> Scene:
        self._follow(view)
        if self._note_ends == math.inf:
            self._note_ends = now + _NOTE_TIME
        time, changes_at = self._time_left(view, now)
        has_note = now < self._note_ends and view.status.phase != Phase.OVER
        times = [changes_at, self._note_ends if has_note else None]
        self.deadline = min(filter(None, times), default=None)
        goal = _GOALS.get(view.duel or view.mode or "", _USUAL_GOAL)
        notes = scene.notes + (self._note,) * has_note
        return scene._replace(heading=goal, pick_time=time, notes=notes)

    def _follow(self, view: View) -> None:
        if view.status.game != self._game:
            self._game, self._offer, self._wanted = view.status.game, None, None
            self._in_time = self._offered = 0
        last, offer = self._offer, view.offer
        if last and offer and offer.id > last.id:
            is_in_time = bool(
                last.pick or (self._wanted and _came(view, last) in (self._wanted, None))
            )
            self._in_time += is_in_time
            self._offered += offer.id - last.id
            # In a live duel most offers pass while both hands are busy.
            if not is_in_time and (self._wanted or view.duel != Duel.LIVE):
                what = "your pick missed its piece" if self._wanted else "a piece came unpicked"
                self._note, self._note_ends = f"Too late: {what}", math.inf
            self._wanted, self._whole_time = None, 0
        self._offer = offer or last

    def _time_left(self, view: View, now: float) -> tuple[PickTime, float | None]:
        """Until the next piece spawns, unless the player hurries; and when that text changes."""
        if not view.offer or view.offer.pick:
            return PickTime(0, "", False), None
        period = view.status.period / 1000 if view.status.period else _QUIZ_PERIOD
        rows = view.cells[0][1] - view.shadow[0][1] if view.cells else 0
        usual_lock_delay = _MODERN_LOCK_DELAY if view.rules == "modern" else period
        # After a hard drop, the next piece waits one period for the pick.
        to_lock = (view.lock_delay or usual_lock_delay) if view.cells else period
        is_running = view.status.phase in (Phase.PLAYING, None)
        if (height := (view.offer.id, rows, bool(view.cells), is_running)) != self._height:
            self._height, self._height_since = height, now
        passed = min(now - self._height_since, period if rows else to_lock) * is_running
        left = rows * period + to_lock - passed
        self._whole_time = max(self._whole_time, left)
        step = 0.1 if left < _TENTHS_BELOW else 1
        shown = math.ceil(round(left / step, 6)) * step
        text = f"{_LONGEST_SHOWN}+" if left > _LONGEST_SHOWN else f"{shown:.{int(step < 1)}f}"
        is_changing = is_running and 0 < left <= _LONGEST_SHOWN
        # The root leaves room on the bar for the one period that follows a hard drop.
        share = math.sqrt(min(1, shown / self._whole_time)) if self._whole_time else 0
        changes_at = now + max(0.01, left - shown + step) if is_changing else None
        return PickTime(round(share, 2), f"{text} s", left < _TENTHS_BELOW), changes_at


def _came(view: View, offer: Offer) -> str | None:
    """The shape that this offer ended in, if it is still to be seen.

    A pick for which the next piece was waiting is not acknowledged in any other way.
    """
    if not (view.piece and view.piece.n == offer.id + 1):
        return None
    if view.duel == Duel.LIVE:
        return view.next[0] if view.next else None
    return view.piece.shape
