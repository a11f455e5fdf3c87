"""Held keys: detecting a terminal's own auto-repeat, or repeating at our own rate."""

from typing import NamedTuple

# Terminals repeat every 30 to 90 ms; fingers need longer. A held key may have one longer gap.
_REPEAT_GAP, _HICCUP_GAP = 0.095, 0.2
_LONGEST_DELAY = 1.1
_INSTANT_STEPS, _INSTANT_EVERY = 13, 0.016


class HoldDetector:
    """For terminals that report no releases. The first repeat counts as a tap."""

    def __init__(self) -> None:
        self._key = ""
        self._at = 0.0
        self._run = 0
        self._quick_gaps = 0

    def is_repeat(self, key: str, now: float) -> bool:
        gap = now - self._at
        self._run = self._run + 1 if key == self._key and gap < _LONGEST_DELAY else 1
        self._key, self._at = key, now
        longest_gap = _HICCUP_GAP if self._quick_gaps >= 3 else _REPEAT_GAP
        self._quick_gaps = self._quick_gaps + 1 if self._run > 1 and gap < _REPEAT_GAP else 0
        return self._run > 2 and gap < longest_gap


class _HeldKey(NamedTuple):
    action: str
    due: float


class Repeater:
    """For terminals that report releases: delayed auto-shift (DAS) and its repeat rate (ARR)."""

    def __init__(self, delay: float, interval: float, down_interval: float | None = None) -> None:
        """With `down_interval`, a soft drop has that rate, and no longer delay."""
        self._timings = dict.fromkeys(("left", "right", "down"), (delay, interval))
        if down_interval is not None:
            step = max(down_interval, _INSTANT_EVERY)
            self._timings["down"] = step, step
        self._held: dict[str, _HeldKey] = {}

    @property
    def deadline(self) -> float | None:
        return min((self._held[physical].due for physical in self._active()), default=None)

    def press(self, physical: str, action: str, now: float) -> None:
        if action in self._timings:
            self._held.pop(physical, None)
            self._hold(physical, action, now)

    def release(self, physical: str, now: float) -> None:
        before = self._active()
        self._held.pop(physical, None)
        for other in self._active() - before:  # The opposite key, still down, takes over.
            self._hold(other, self._held[other].action, now)

    def release_all(self) -> None:
        self._held.clear()

    def due(self, now: float) -> list[str]:
        actions = []
        for physical in sorted(self._active()):
            action, due = self._held[physical]
            if due <= now:
                _, interval = self._timings[action]
                actions += [action] * (1 if interval else _INSTANT_STEPS)
                step = interval or _INSTANT_EVERY
                self._held[physical] = _HeldKey(action, max(due + step, now))
        return actions

    def _hold(self, physical: str, action: str, now: float) -> None:
        delay, _ = self._timings[action]
        self._held[physical] = _HeldKey(action, now + delay)

    def _active(self) -> set[str]:
        """The latest key that is down on each axis."""
        return set({held.action == "down": s for s, held in self._held.items()}.values())
