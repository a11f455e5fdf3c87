"""This module shows a chooser their goal, their time left, and any pick that came too late.

The engine offers three shapes for the next piece, and takes a pick until that piece spawns. It
tells a chooser neither how long that will be, nor that a pick came too late, so both are worked
out here.

The time left is how long the falling piece needs to land and lock if the player leaves it alone.
Whether a pick was in time is known once the next offer comes: either the engine had marked the old
offer as picked, or the piece that came is the one that was wanted.
"""

import math
from typing import NamedTuple

from tetris_suite.client import Offer, View
from tetris_suite.core.protocol.enums import Duel, Phase
from tetris_suite.core.protocol.messages import PICKS
from tetris_suite.core.rules.rule_sets import rule_set_named
from tetris_suite.screens.effects import earliest
from tetris_suite.screens.scene import PickTime, Scene
from tetris_suite.screens.stats import mode_of

# Each of these times is in seconds.
_NOTE_TIME = 2.0
_QUIZ_PERIOD = 1.0
_SHORT_TIME = 3
"""Less time than this is shown in tenths of a second, and as a warning."""
_LONGEST_SHOWN = 99
_SHORTEST_FRAME = 0.01

_NOTHING_TO_PICK = PickTime(share=0, text="", is_short=False)


class Picks:
    """`Picks` adds a chooser's side to each scene. Every `view` here is from the chooser's seat."""

    def __init__(self) -> None:
        self.deadline: float | None = None
        """The scene that was last returned will change by itself at this time."""
        self._timer = _PickTimer()
        self._game: int | None = None
        self._offer: Offer | None = None
        self._wanted: str | None = None
        """This shape was the first to be picked from the present offer."""
        self._offers_ended = 0
        self._picked_in_time = 0
        self._note = ""
        self._note_ends: float | None = 0.0
        """This is None for a note that has yet to be shown."""

    @property
    def result(self) -> tuple[str, ...]:
        """A chooser's result gets this line, once an offer has ended."""
        if not self._offers_ended:
            return ()
        return (f"Picked {self._picked_in_time} of {self._offers_ended}",)

    def note(self, view: View, word: str) -> None:
        """Note that this pick has been sent for the view's offer."""
        self._follow(view)
        if view.offer and not self._wanted:
            self._wanted = view.offer.shapes[PICKS.index(word)]

    def apply(self, scene: Scene, view: View, now: float) -> Scene:
        """Return the scene with the chooser's goal, their time left, and any note."""
        self._follow(view)
        pick_time = self._timer.read(view, now)
        self.deadline = self._timer.deadline

        if self._note_ends is None:
            self._note_ends = now + _NOTE_TIME
        notes = scene.notes
        if now < self._note_ends and view.status.phase != Phase.OVER:
            notes = (*notes, self._note)
            self.deadline = earliest(self.deadline, self._note_ends)
        return scene._replace(heading=_goal(view), pick_time=pick_time, notes=notes)

    def _follow(self, view: View) -> None:
        if view.status.game != self._game:
            self._game = view.status.game
            self._offer = None
            self._wanted = None
            self._offers_ended = 0
            self._picked_in_time = 0
        if not view.offer:
            return
        if self._offer and view.offer.id > self._offer.id:
            self._offers_ended += view.offer.id - self._offer.id
            self._judge(self._offer, view)
            self._wanted = None
            self._timer.restart()
        self._offer = view.offer

    def _judge(self, ended: Offer, view: View) -> None:
        """Count an offer that has ended as picked in time, or else say that it was not."""
        # If the piece that came can no longer be seen, the pick is taken to have worked.
        got_wanted = self._wanted and _shape_dealt(ended, view) in (self._wanted, None)
        if ended.pick or got_wanted:
            self._picked_in_time += 1
        elif self._wanted:
            self._say("Too late: your pick missed its piece")
        elif view.duel != Duel.LIVE:  # There, most offers pass while both hands are busy.
            self._say("Too late: a piece came unpicked")

    def _say(self, note: str) -> None:
        self._note = note
        self._note_ends = None


def _goal(view: View) -> str:
    if view.duel and view.status.phase == Phase.OVER:
        return ""
    if view.duel == Duel.TURNS:
        return "Goal: score more than your rival, whose pieces you pick"
    if view.duel == Duel.LIVE:
        return "Goal: make your rival top out first"
    mode = mode_of(view)
    if mode.is_won_by_time:
        return "Goal: slow the player down"
    if mode.is_won_by_score:
        return "Goal: keep the player's score low"
    return "Goal: make the player top out early"


def _shape_dealt(offer: Offer, view: View) -> str | None:
    """Return the shape that an offer ended in, if the view still shows it.

    A pick for which the next piece was already waiting is acknowledged in no other way.
    """
    if not (view.piece and view.piece.n == offer.id + 1):
        return None
    # In a live duel, a pick goes into the preview, and not straight onto the board.
    if view.duel == Duel.LIVE:
        return view.next[0] if view.next else None
    return view.piece.shape


class _Fall(NamedTuple):
    """A fall is how far a piece has come. Any change in it starts the engine's timer afresh."""

    offer_id: int
    rows_to_land: int
    has_piece: bool
    is_running: bool


class _PickTimer:
    """A pick timer counts down to the next spawn, supposing that the player does not hurry it."""

    def __init__(self) -> None:
        self.deadline: float | None = None
        """The text that was last returned will change at this time."""
        self._fall: _Fall | None = None
        self._fall_since = 0.0
        self._whole_time = 0.0
        """The bar is full at the most time that this offer has had."""

    def restart(self) -> None:
        """Start on a new offer."""
        self._whole_time = 0.0

    def read(self, view: View, now: float) -> PickTime:
        """Return the time that is left to pick from the view's offer."""
        self.deadline = None
        if not view.offer or view.offer.pick:
            return _NOTHING_TO_PICK
        fall = _fall_of(view, view.offer)
        if fall != self._fall:
            self._fall = fall
            self._fall_since = now
        waited = now - self._fall_since if fall.is_running else 0.0
        left = _seconds_to_spawn(view, fall, waited)
        self._whole_time = max(self._whole_time, left)

        is_short = left < _SHORT_TIME
        step = 0.1 if is_short else 1.0
        # Rounding first keeps a float such as 2.0000001 from being shown as 2.1.
        shown = math.ceil(round(left / step, 6)) * step
        if fall.is_running and 0 < left <= _LONGEST_SHOWN:
            next_shown = shown - step
            self.deadline = now + max(_SHORTEST_FRAME, left - next_shown)

        if left > _LONGEST_SHOWN:
            text = f"{_LONGEST_SHOWN}+ s"
        elif is_short:
            text = f"{shown:.1f} s"
        else:
            text = f"{shown:.0f} s"
        return PickTime(share=self._share_of_bar(shown), text=text, is_short=is_short)

    def _share_of_bar(self, seconds: float) -> float:
        if not self._whole_time:
            return 0
        # The square root stretches the bar's end, so the one period after a hard drop still shows.
        share = math.sqrt(min(1, seconds / self._whole_time))
        return round(share, 2)


def _fall_of(view: View, offer: Offer) -> _Fall:
    rows_to_land = 0
    if view.cells:
        _, row = view.cells[0]
        _, ghost_row = view.shadow[0]
        rows_to_land = row - ghost_row
    # A quiz-protocol engine sends no phase, and never pauses.
    is_running = view.status.phase in (Phase.PLAYING, None)
    return _Fall(offer.id, rows_to_land, has_piece=bool(view.cells), is_running=is_running)


def _seconds_to_spawn(view: View, fall: _Fall, waited: float) -> float:
    """Return the time until the next piece, given that the fall last changed `waited` ago."""
    period = view.status.period / 1000 if view.status.period else _QUIZ_PERIOD
    # After a hard drop there is no piece, and the next one waits one period for the pick.
    last_wait = _lock_delay(view, period) if fall.has_piece else period
    present_wait = period if fall.rows_to_land else last_wait
    return fall.rows_to_land * period + last_wait - min(waited, present_wait)


def _lock_delay(view: View, period: float) -> float:
    """Return the engine's lock delay or, if it has not said, the usual one of its rules."""
    if view.lock_delay:
        return view.lock_delay
    usual = rule_set_named(view.rules).defaults.get("lock_delay")
    return usual if isinstance(usual, float) else period
