"""Tell a held key from taps, in a terminal that reports no releases.

Such a terminal sends a held key once, again after a delay, and from then on at a quick and steady
rate. The first repeat looks just like a second tap, so a hold shows only at the third key.

There are two questions, and a wrong answer costs something else in each. A held Space must never go
on dropping pieces, so `is_repeat` takes any quick run of one key for a hold. Finesse must not count
quick taps as one press, so `mark` also wants the terminal's delay, and its rate once that is known.
"""

HELD = 1
"""A move with this mark comes from a held key."""
HELD_SINCE_LAST = 2
"""This mark says that the move before has turned out to come from a held key too."""

_REPEAT_GAP = 0.095
"""Terminals repeat every 30 to 90 ms. Fingers seldom tap so fast."""
_UNEVEN_REPEAT_GAP = 0.2
"""A key that is clearly held may have one gap this long."""
_QUICK_GAPS_OF_A_HOLD = 3
_LONGEST_DELAY = 1.1
"""No terminal waits longer than this before its first repeat."""
_SHORTEST_DELAY = 0.1
_LEAST_DELAY_IN_GAPS = 2.2
_QUICKEST_TAPS = 0.05
_SAME_BURST = 0.01
"""Keys that are closer than this were held up on their way, so their gaps say nothing."""
_RATE_TOLERANCE = 1.5


class HoldDetector:
    """A detector is given each key that a plain terminal sends."""

    def __init__(self) -> None:
        self.mark: int | None = None
        """The last key's move should have this mark. It is None for a tap."""
        self._key = ""
        self._at = 0.0
        self._gap = 0.0
        self._times_in_a_row = 0
        self._quick_gaps = 0
        self._slowest_repeat = _REPEAT_GAP
        """This comes down once a long hold has shown the terminal's rate."""

    def is_repeat(self, key: str, now: float) -> bool:
        """Note a key, and tell whether it may come from being held down."""
        gap = now - self._at
        gap_before = self._gap
        is_same_run = key == self._key and gap < _LONGEST_DELAY
        was_clearly_held = self._quick_gaps >= _QUICK_GAPS_OF_A_HOLD
        self._key = key
        self._at = now
        self._gap = gap
        if not is_same_run:
            self._times_in_a_row = 1
            self._quick_gaps = 0
            self.mark = None
            return False
        self._times_in_a_row += 1
        self._quick_gaps = self._quick_gaps + 1 if gap < _REPEAT_GAP else 0
        longest_gap = _UNEVEN_REPEAT_GAP if was_clearly_held else _REPEAT_GAP
        is_repeat = self._times_in_a_row > 2 and gap < longest_gap

        if not is_repeat:
            self.mark = None
        elif self.mark:
            self.mark = HELD
            self._learn_rate(gap_before, gap)
        elif self._starts_hold(gap_before, gap):
            self.mark = HELD_SINCE_LAST
        return is_repeat

    def _starts_hold(self, first_gap: float, second_gap: float) -> bool:
        """Tell whether three keys with these gaps are a press and its first two repeats."""
        if all(_SAME_BURST < gap < _QUICKEST_TAPS for gap in (first_gap, second_gap)):
            return True
        is_delay = first_gap >= max(_SHORTEST_DELAY, _LEAST_DELAY_IN_GAPS * second_gap)
        return is_delay and second_gap < self._slowest_repeat

    def _learn_rate(self, gap_before: float, gap: float) -> None:
        shorter, longer = sorted((gap_before, gap))
        is_steady = shorter > _SAME_BURST and longer < shorter * _RATE_TOLERANCE
        if is_steady and self._quick_gaps >= _QUICK_GAPS_OF_A_HOLD:
            self._slowest_repeat = max(_QUICKEST_TAPS, longer * _RATE_TOLERANCE)
