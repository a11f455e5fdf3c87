"""Send the player's moves, and repeat held keys without letting one spill into the next piece.

A terminal that reports releases lets us repeat a held key ourselves, with `Repeater`. Any other
sends its own repeats, which look just like presses, so `HoldDetector` tells them apart by timing.

Either way, a repeat names the piece for which its key was pressed, so that a held soft drop does
not pull the next piece down. Only left and right carry over, as players hold those on purpose.

Each move but the first that one press makes has a *mark*, which is the protocol's `repeat`. The
engine then counts a held key as one press.
"""

from typing import NamedTuple

from tetris_suite.client import Client
from tetris_suite.client.prediction import REPEATING_KEY
from tetris_suite.core.protocol.enums import Word
from tetris_suite.screens.actions import KeyAction
from tetris_suite.screens.guards import DropGuard
from tetris_suite.terminal.console.hold_detector import HELD
from tetris_suite.terminal.console.keyboard import Key, KeyKind
from tetris_suite.terminal.console.preferences import INSTANT, Preferences

# A repeat rate of 0 sends this many moves, which cross the widest grid, this often.
_INSTANT_STEPS = 13
_INSTANT_EVERY = 0.016

_NO_PIECE = 0
_HIGHEST_KICK = 2
_SHIFTS = (KeyAction.LEFT, KeyAction.RIGHT)


class _RepeatTiming(NamedTuple):
    """A held key first repeats after the delay, and then at each interval."""

    delay: float
    interval: float


class _HeldKey(NamedTuple):
    """A held key next repeats its action when it is due."""

    action: str
    due: float


class Repeater:
    """A repeater repeats left, right and down, after a delay (DAS) and at a rate (ARR).

    With `down_interval`, a soft drop has that rate instead, and no longer delay.
    """

    def __init__(self, delay: float, interval: float, down_interval: float | None = None) -> None:
        usual = _RepeatTiming(delay, interval)
        self._timings: dict[str, _RepeatTiming] = dict.fromkeys((*_SHIFTS, KeyAction.DOWN), usual)
        if down_interval is not None:
            step = max(down_interval, _INSTANT_EVERY)
            self._timings[KeyAction.DOWN] = _RepeatTiming(delay=step, interval=step)
        self._held: dict[str, _HeldKey] = {}
        """The physical keys that are down, in the order in which they were pressed."""

    @property
    def deadline(self) -> float | None:
        """Say when to call `due`."""
        return min((self._held[physical].due for physical in self._active()), default=None)

    def press(self, physical: str, action: str, now: float) -> None:
        """Start to repeat a key, if its action is one that repeats."""
        if action in self._timings:
            self._held.pop(physical, None)
            self._start_delay(physical, action, now)

    def release(self, physical: str, now: float) -> None:
        """Stop repeating a key. The opposite one takes over, if it is still down."""
        was_active = self._active()
        self._held.pop(physical, None)
        for other in self._active() - was_active:
            self._start_delay(other, self._held[other].action, now)

    def release_all(self) -> None:
        """Stop repeating every key."""
        self._held.clear()

    def due(self, now: float) -> list[str]:
        """Return the actions to repeat now."""
        actions = []
        for physical in sorted(self._active()):
            action, due = self._held[physical]
            if due > now:
                continue
            interval = self._timings[action].interval
            if interval:
                actions.append(action)
            else:
                actions += [action] * _INSTANT_STEPS
                interval = _INSTANT_EVERY
            self._held[physical] = _HeldKey(action, due=max(due + interval, now))
        return actions

    def _start_delay(self, physical: str, action: str, now: float) -> None:
        self._held[physical] = _HeldKey(action, due=now + self._timings[action].delay)

    def _active(self) -> set[str]:
        """Return the keys that repeat: the latest one for across, and the latest one for down."""
        latest = {}
        for physical, held in self._held.items():
            axis = "across" if held.action in _SHIFTS else "down"
            latest[axis] = physical
        return set(latest.values())


class MoveSender:
    """A sender turns one player's keys into moves.

    It does not flush them, so that the console can draw a move before the engine is woken.
    """

    def __init__(self, client: Client, preferences: Preferences) -> None:
        self._client = client
        self._predicts = preferences.predict
        speed = preferences.soft_drop
        self._is_instant = speed == INSTANT
        self._rows_a_second = None if isinstance(speed, str) else speed
        self.repeater = Repeater(
            delay=preferences.das / 1000,
            interval=preferences.arr / 1000,
            down_interval=self._down_interval(),
        )
        self.drop_guard = DropGuard()
        self._pressed_for: dict[str, int] = {}
        """The number of the piece for which each action's key was last pressed."""
        self._down_pressed_at = 0.0
        self._rows_since_down = 0

    def is_single_move(self, action: str, key: Key, now: float, *, is_repeat: bool) -> bool:
        """Tell whether `move` is sure to send this action just once, for the piece shown."""
        if is_repeat:
            return action in _SHIFTS and not key.physical
        if action == KeyAction.DROP:
            return self.drop_guard.allows_drop(now)
        return not (self._is_instant and action == KeyAction.DOWN)

    def move(
        self, action: str, key: Key, now: float, *, is_repeat: bool, mark: int | None = None
    ) -> None:
        """Act on a key that is bound to a move. `mark` is a `HoldDetector`'s, for a repeat."""
        if key.physical and key.kind is KeyKind.REPEAT:
            return  # We repeat such keys ourselves.
        if is_repeat:
            self._repeat(action, now, mark)
            return
        if action == KeyAction.DROP and not self.drop_guard.allows_drop(now):
            return
        self._press(action, now)
        if key.physical:
            self.repeater.press(key.physical, action, now)

    def repeat_held_keys(self, now: float) -> None:
        """Send the repeats that are due."""
        actions = self.repeater.due(now)
        if not self._client.view.extended:
            # A quiz-protocol engine may take one word at a time, so a burst would delay other keys.
            actions = list(dict.fromkeys(actions))
        for action in actions:
            self._repeat(action, now, HELD)

    def _down_interval(self) -> float | None:
        if self._is_instant:
            return 0
        if self._rows_a_second:
            return 1 / self._rows_a_second
        return None

    def _press(self, action: str, now: float) -> None:
        shown = self._client.predicted
        self._pressed_for[action] = shown.piece.n if shown.piece else _NO_PIECE
        ended_piece = self.drop_guard.note(action, self._client.view)
        if action == KeyAction.DOWN:
            self._down_pressed_at = now
            self._rows_since_down = 0
            if self._is_instant and shown.cells:
                self._land()
                return
        # Prediction numbers every move. Without it, a hard drop still needs its piece's number, in
        # case that piece locks while the drop is on its way.
        piece = None if self._predicts else ended_piece
        self._client.send(action.upper(), piece=piece, flush=False)

    def _repeat(self, action: str, now: float, mark: int | None) -> None:
        if action in _SHIFTS:
            self._client.send(action.upper(), piece=REPEATING_KEY, repeat=mark, flush=False)
        elif action == KeyAction.DOWN and self._is_instant:
            self._move_down(self._rows_to_floor(), mark)
        elif action == KeyAction.DOWN and self._rows_a_second:
            # This goes by the time held, as we cannot set the rate of a terminal's own repeats.
            rows_by_now = round((now - self._down_pressed_at) * self._rows_a_second)
            rows = rows_by_now - self._rows_since_down
            self._rows_since_down = rows_by_now
            self._move_down(min(rows, self._rows_to_floor()), mark)
        else:
            piece = self._pressed_for.get(action, _NO_PIECE)
            self._client.send(action.upper(), piece=piece, repeat=mark, flush=False)

    def _land(self) -> None:
        """Soft drop the piece all the way."""
        shown = self._client.predicted
        if shown.extended:
            # Moves still on their way may let it fall further. Spare DOWNs are safe, as they name
            # their piece.
            self._move_down(min(y for _, y in shown.cells) + _HIGHEST_KICK, mark=None)
        else:
            self._move_down(self._rows_to_floor(), mark=None)

    def _rows_to_floor(self) -> int:
        """Return how far the piece can fall, if it is the one for which down was pressed."""
        shown = self._client.predicted
        if not shown.piece or not shown.cells:
            return 0
        if shown.piece.n != self._pressed_for.get(KeyAction.DOWN):
            return 0
        return min(y for _, y in shown.cells) - min(y for _, y in shown.shadow)

    def _move_down(self, rows: int, mark: int | None) -> None:
        """Move the piece down for one key. `mark` is that of the first move."""
        for _ in range(rows):
            piece = self._pressed_for[KeyAction.DOWN]
            self._client.send(Word.DOWN, piece=piece, repeat=mark, flush=False)
            mark = HELD
