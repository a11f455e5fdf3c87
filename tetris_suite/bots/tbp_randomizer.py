"""Describe how pieces are dealt, in the terms of the Tetris Bot Protocol's randomizer extension.

A bot that knows what is left in the bag can plan beyond the preview. The engine says only which
kind of dealer it has, so the bag's contents are worked out from the shapes that have been seen.
"""

from tetris_suite.bots.strategy import known_preview
from tetris_suite.client import View
from tetris_suite.core.protocol.enums import Dealing
from tetris_suite.core.rules.shapes import SHAPES

Randomizer = dict[str, object]
"""A randomizer is the object of that name in a `start` message."""

_UNKNOWN: Randomizer = {"type": "unknown"}


class RandomizerTracker:
    """A tracker follows the shapes that one board is dealt. Show it a view of each piece."""

    def __init__(self) -> None:
        self._game: int | None = None
        self._dealt: dict[int, str] = {}
        """The latest shapes are kept by their place in the order of dealing, from 0."""
        self._has_had_chooser = False

    def randomizer_after(self, view: View) -> Randomizer:
        """Take in a view with a falling piece, and describe the dealer at the preview's end."""
        if view.status.game != self._game:
            self._game = view.status.game
            self._dealt = {}
            self._has_had_chooser = False
        # Picks can reach into the next bag, so they still show after the chooser has left.
        if has_chooser(view):
            self._has_had_chooser = True
        if self._has_had_chooser:
            return _UNKNOWN
        if view.dealing == Dealing.UNIFORM:
            return {"type": "uniform"}
        if view.dealing == Dealing.SEVEN_BAG:
            return self._bag_after(view)
        return _UNKNOWN

    def _bag_after(self, view: View) -> Randomizer:
        assert view.piece
        place = view.status.pieces or 0
        if view.held and view.held.shape:
            place += 1
        may_be_from_hold = view.held is not None and not view.held.ready
        if view.piece.shape and not may_be_from_hold:
            self._dealt[place] = view.piece.shape
        preview = known_preview(view)
        self._dealt.update(enumerate(preview, start=place + 1))

        count = place + 1 + len(preview)
        in_last_bag = range(count - count % len(SHAPES), count)
        self._dealt = {each: self._dealt[each] for each in in_last_bag if each in self._dealt}
        taken = set(self._dealt.values())
        if len(taken) < len(in_last_bag):  # The bot has joined late, and has missed a shape.
            return _UNKNOWN
        # A bag that has just been emptied is given as the next, full one.
        return {"type": "seven_bag", "bag_state": [shape for shape in SHAPES if shape not in taken]}


def has_chooser(view: View) -> bool:
    """Say whether someone picks this board's pieces."""
    return bool(view.duel or (view.seats and view.seats.chooser))
