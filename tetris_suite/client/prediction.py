"""What a player's view will be once the engine has answered the keys on their way to it.

Each key is followed by a PING, whose PONG says that the view includes the key. The unanswered keys
are applied to the view as it was at the last such point. It has no socket and no clock.

All times here are on one scale: when a key has to be sent to meet an event at the engine. That is
one round trip before the event's lines arrive.
"""

from collections import deque
from collections.abc import Iterable
from enum import Enum, auto
from math import inf

from tetris_suite.client.follower import Follower
from tetris_suite.client.simulation import Key, Rule, Simulation
from tetris_suite.client.view import Link, View, changed
from tetris_suite.core.protocol import messages as m
from tetris_suite.core.protocol.enums import Phase
from tetris_suite.core.rules.settings import SECOND

PREDICTED_WORDS = frozenset((*m.MOVES, "PAUSE", "RESUME", "RESTART"))
"""The moves, and the commands that change what a later move does."""
HELD_KEY = -1
"""As a move's piece number: the key is held down, so it carries over to the next piece."""

_LONGEST_WAIT = SECOND
"""Prediction stops when an answer is this much later than usual."""
_SHORT_ROUND_TRIP = 20_000
"""Below this, gravity is left to the engine: nobody could tell, and a timer costs idle CPU."""
_ROUND_TRIPS_KEPT = 16
_LEAST_MARGIN, _GREATEST_MARGIN = 5000, 50_000
_KEY_PING = "k"
_ANY_ROW = ("DROP", "HOLD")
"""These have the same result before a fall as after it."""


class Predict(Enum):
    NOTHING = auto()
    KEYS = auto()
    """With the gravity that comes before each."""
    KEYS_AND_FALLS = auto()
    """For a screen: the piece is always in the row where a key would find it."""


class Prediction:
    """For one connection, from its WELCOME on. Its methods take the time in seconds."""

    def __init__(self, welcome: m.Welcome, predict: Predict) -> None:
        self._follower = Follower(welcome)
        self._leads = predict is Predict.KEYS_AND_FALLS
        self._keys: deque[Key] = deque()
        """The unanswered ones. As many have been sent as there are times in `_sent_at`."""
        self._sent_at: deque[int] = deque()
        self._answered = 0
        self._round_trips: deque[int] = deque(maxlen=_ROUND_TRIPS_KEPT)
        self._round_trip, self._jitter = 0, SECOND
        self._now = self._heard_at = self._sampled_at = self._shown_until = 0
        self._has_gravity = self._shows_falls = False
        self._margin = 0
        """How much sooner than expected a fall is shown, and how much later a key may follow it."""
        self._stalls_at = inf
        self._ahead, self._is_current = self._follower.base.copy(), False
        self._shown: tuple[View, View] | None = None

    @property
    def deadline(self) -> float:
        """When to call `wake`."""
        times = [self._stalls_at if self._now < self._stalls_at else inf]
        if len(self._keys) > len(self._sent_at):
            times.append(self._keys[len(self._sent_at)].at)
        if self._shows_falls:
            fall = self._simulation().falls_at
            times.append(fall - self._margin if fall and fall < self._stalls_at else inf)
        return min(times) / SECOND

    def view(self, latest: View) -> View:
        """`latest` is the engine's, and has all that is never predicted."""
        if not self._shown or self._shown[0] is not latest:
            self._shown = latest, self._view(latest)
        return self._shown[1]

    def press(self, command: m.Command, now: float) -> None:
        """A move with no piece number gets that of the piece shown. `wake` sends it."""
        at = self._now = round(now * SECOND)
        ahead, margin, self._shown = self._simulation(), self._margin, None
        if self._has_gravity and command.word not in _ANY_ROW:
            ahead.fall_until(min(at + margin, self._stalls_at))
            # The piece is shown after that fall, so the key must not overtake it on the way.
            at = max(at, (ahead.fell_at or 0) + margin)
        if command.n in (None, HELD_KEY) and command.word in m.MOVES:
            is_for_any = self._is_ignored or (command.n == HELD_KEY and self._may_lock_unseen)
            command = m.Command(command.word, None if is_for_any else ahead.number)
        self._keys.append(Key(command, max(at, self._keys[-1].at if self._keys else 0), margin))
        self._stalls_at = min(self._stalls_at, self._stall_after(self._keys[0].at))
        self._apply(ahead, self._keys[-1])

    def wake(self, now: float, sends_all: bool = False) -> list[m.ClientMessage]:
        """Returns what to send. `sends_all`: even keys that were to wait for a fall."""
        self._now, self._shown = round(now * SECOND), None
        if self._shows_falls:
            until = min(self._now + self._margin, self._stalls_at)
            self._shown_until = max(self._shown_until, round(until))
            self._simulation().fall_until(self._shown_until)
        messages: list[m.ClientMessage] = []
        while len(self._keys) > (sent := len(self._sent_at)):
            if self._keys[sent].at > self._now and not sends_all:
                break
            self._sent_at.append(self._now)
            messages += self._keys[sent].command, m.Ping(f"{_KEY_PING}{self._answered + sent}")
        return messages

    def note(self, messages: Iterable[m.EngineMessage], now: float) -> None:
        """All but PONG, in order."""
        self._heard_at, self._shown = round(now * SECOND), None
        for message in messages:
            self._follower.note(message, self._heard_at - self._round_trip)

    def pong(self, text: str, view: View, now: float, round_trip: float | None) -> None:
        """`view` has all that came before it. `round_trip` is given if the PING was not a key's."""
        heard_at, key = round(now * SECOND), None
        if round_trip is not None:
            asked_at = heard_at - round(round_trip * SECOND)
            # An engine that limits PINGs has left these unanswered.
            while self._sent_at and self._sent_at[0] + _LEAST_MARGIN < asked_at:
                self._take_key()
        elif self._sent_at and text == f"{_KEY_PING}{self._answered}":
            asked_at, key = self._take_key()
            if (arrived := heard_at - self._round_trip) > asked_at + 2 * self._jitter:
                key = key._replace(at=arrived)  # It was held up on the way.
        else:
            return
        self._settle(view, key)
        # One at a time, or a single hiccup would count once for each key that it held up.
        if asked_at >= self._sampled_at:
            self._sampled_at = heard_at
            self._add_round_trip(heard_at - asked_at)
        self._follower.check_clock(asked_at)
        self._start_afresh()

    def end_of_read(self, view: View) -> None:
        """While a key is on its way, only its PONG can tell whether these lines include it."""
        if self._follower.is_whole and not self._sent_at:
            self._settle(view, None)
            self._start_afresh()

    @property
    def _is_ignored(self) -> bool:
        """The engine goes on sending, but has never answered a PING."""
        return not self._round_trips and self._heard_at > self._stalls_at

    @property
    def _may_lock_unseen(self) -> bool:
        falling = self._simulation().falling
        return not falling or falling.resting or Rule.GRAVITY in self._follower.unsure

    def _take_key(self) -> tuple[int, Key]:
        self._answered += 1
        return self._sent_at.popleft(), self._keys.popleft()

    def _add_round_trip(self, sample: int) -> None:
        # Until the first, no time could be put on our scale.
        self._follower.base.is_timed &= bool(self._round_trips)
        self._round_trips.append(sample)
        ordered = sorted(self._round_trips)
        usual = self._round_trip = ordered[(len(ordered) - 1) // 2]
        long = ordered[max(0, len(ordered) - 2)]  # The longest may have been a hiccup.
        self._jitter = _LEAST_MARGIN + max(usual // 10, usual - ordered[0], long - usual)

    def _settle(self, view: View, key: Key | None) -> None:
        # Twice the jitter so far, as a fall that counts as late moves the piece back up.
        self._follower.settle(view, 2 * self._jitter, key)

    def _start_afresh(self) -> None:
        """From the follower's new state."""
        base, is_far = self._follower.base, self._round_trip >= _SHORT_ROUND_TRIP
        self._is_current, self._shown = False, None
        self._has_gravity = is_far and Rule.GRAVITY not in self._follower.unsure
        self._shows_falls = self._leads and self._has_gravity
        self._margin = min(self._jitter, base.period // 4, _GREATEST_MARGIN)
        fall = base.falls_at if self._shows_falls else None
        oldest = min(self._keys[0].at if self._keys else inf, fall or inf)
        self._stalls_at = self._stall_after(oldest)

    def _stall_after(self, unanswered: float) -> float:
        return unanswered + self._round_trip + _LONGEST_WAIT

    def _view(self, latest: View) -> View:
        if latest.link != Link.CONNECTED or latest.status.phase != Phase.PLAYING:
            return latest
        ahead = self._simulation()
        if (not self._keys and ahead.fell_at is None) or self._is_ignored:
            return latest
        return changed(
            latest,
            board=ahead.cells,
            piece=ahead.piece,
            next=ahead.next,
            held=ahead.held,
            clear=ahead.clear,
            garbage=ahead.garbage,
            stalled=latest.stalled or self._now >= self._stalls_at,
        )

    def _simulation(self) -> Simulation:
        """It is made only when asked for, as one read may answer many keys."""
        if self._is_current:
            return self._ahead
        last, ahead = self._ahead, self._follower.base.copy()
        self._ahead, self._is_current = ahead, True
        for key in self._keys:
            self._apply(ahead, key)
        if self._shows_falls:
            ahead.fall_until(self._shown_until)
            # A fall that was shown stays shown, if it is now expected only a little later.
            due = ahead.falls_at if ahead.is_above(last) else None
            if due and due <= self._now + self._margin + _GREATEST_MARGIN:
                self._shown_until = due
                ahead.fall_until(due)
        return ahead

    def _apply(self, ahead: Simulation, key: Key) -> None:
        if key.at > self._stalls_at:
            return
        if self._has_gravity:
            ahead.fall_until(key.at)
        # A late hard drop has the result that the lock had.
        is_late = key.command.word != "DROP" and ahead.may_have_locked(key.at + key.margin)
        ahead.press(key, set(Rule) if is_late else self._follower.unsure)
