"""Show a player's keys at once, however far away the engine is.

The engine decides everything, so the effect of a key arrives one round trip after it is pressed.
At 150 ms that is too slow to play. So the client applies the keys that are still unanswered to the
engine's last view, by its own copy of the rules. When the answer comes, it starts again from the
new view. A wrong prediction therefore lasts for one round trip, and never builds up.

Four modules share the work. `simulation` applies keys and gravity to a board. `follower` keeps one
simulation, the base, equal to the engine's state, and learns which of our rules the engine does not
share. This module keeps the unanswered keys, and applies them to a copy of the base. `key_pings`
tells it which keys a view includes.

Gravity is the hard part. A key reaches the engine half a round trip after it is sent, and by then
the piece may have fallen. Say that the round trip is 0.2 s, and we hear of a fall at 10.0 s. It
happened at 9.9 s, and only a key sent before 9.8 s got there first. So we date that fall 9.8 s. All
the engine's events are dated like that, one round trip before we hear of them, and can then be
compared directly with the times at which keys are sent. The console draws the piece in the row
where a key pressed now will find it.

A trip is never exactly as long as the last, so a key sent at 9.8 s might come before that fall or
after it. So we keep a gap, the *margin*, on each side of a fall. With a margin of 0.02 s, the fall
is shown at 9.78 s, and a key pressed after that is not sent until 9.82 s.

After each read from the socket, the connection calls `note` and `pong` for its lines in order, and
then `end_of_read`. It calls `press` for a key, and `wake` after that and at each `deadline`.
Between those calls, `foresee` says what a key would do, so that a console can draw it in advance.

The methods take the time in seconds. Inside, it is whole microseconds, as in the rules.
"""

from collections import deque
from collections.abc import Iterable
from enum import Enum, auto
from math import inf
from typing import NamedTuple

from tetris_suite.client.follower import Follower
from tetris_suite.client.key_pings import KeyPings
from tetris_suite.client.simulation import RulePart, Simulation, TimedKey
from tetris_suite.client.view import Link, View, changed
from tetris_suite.core.protocol import messages as m
from tetris_suite.core.protocol.enums import Phase, Word
from tetris_suite.core.rules.settings import SECOND

PREDICTED_WORDS = frozenset((*m.MOVES, Word.UNDO, Word.PAUSE, Word.RESUME, Word.RESTART))
"""Prediction is given the moves, and the commands that change what a later move does."""
REPEATING_KEY = -1
"""As a move's piece number, this says that its key is repeating, and may move a later piece."""

_LONGEST_WAIT = SECOND
"""Prediction stops when an answer is this much later than usual."""
_SHORT_ROUND_TRIP = 20_000
"""Below this, gravity is left to the engine: nobody could tell, and a timer costs idle CPU."""
_ROUND_TRIPS_KEPT = 16
_LEAST_JITTER = 5000
_GREATEST_MARGIN = 50_000
_SAME_IN_ANY_ROW = (Word.DROP, Word.HOLD)
"""A hard drop or a hold has the same result before a fall as after it."""


class Predict(Enum):
    """A client predicts this much."""

    NOTHING = auto()
    """The connection then makes no Prediction at all."""
    KEYS = auto()
    """Each key is applied, after the falls that come before it."""
    KEYS_AND_FALLS = auto()
    """The piece also falls between keys. This is for a person, where KEYS is for a bot."""


class Forecast(NamedTuple):
    """A forecast is the view that a move would give, if it were the next thing to happen."""

    view: View
    until: float
    """From this time on, a fall, a lock or a stall may come before the move."""


class _RoundTrips:
    """This class keeps the latest round trips, and works out how much they vary."""

    def __init__(self) -> None:
        self.usual = 0
        self.jitter = SECOND
        """A trip may differ from the usual by this much. Until one is timed, assume the worst."""
        self._samples: deque[int] = deque(maxlen=_ROUND_TRIPS_KEPT)
        self._sampled_at = 0

    @property
    def is_known(self) -> bool:
        return bool(self._samples)

    def add(self, *, asked_at: int, heard_at: int) -> None:
        """Count one round trip, unless it overlaps the last one.

        Otherwise a single delay would count once for each key that it held up.
        """
        if asked_at < self._sampled_at:
            return
        self._sampled_at = heard_at
        self._samples.append(heard_at - asked_at)
        ordered = sorted(self._samples)
        self.usual = ordered[(len(ordered) - 1) // 2]
        shortest = ordered[0]
        second_longest = ordered[max(0, len(ordered) - 2)]  # The longest may be an accident.
        # Take the wider side, and at least a tenth, as a few equal trips prove little.
        spread = max(self.usual // 10, self.usual - shortest, second_longest - self.usual)
        self.jitter = _LEAST_JITTER + spread


class Prediction:
    """A prediction lasts for one socket, from its WELCOME on."""

    def __init__(self, welcome: m.Welcome, predict: Predict) -> None:
        self._predict = predict
        self._follower = Follower(welcome)
        self._round_trips = _RoundTrips()
        self._keys: deque[TimedKey] = deque()
        """The unanswered keys. The first `len(self._pings)` of them have been sent."""
        self._pings = KeyPings()

        self._now = 0
        self._heard_at = 0
        self._stalls_at = inf
        """Nothing is predicted past this time, by which an answer is long overdue."""
        self._has_gravity = False
        self._shows_falls = False
        self._shown_until = 0
        """The falls up to this time have been shown."""
        self._margin = 0

        self._ahead = self._follower.base.copy()
        """The base with the unanswered keys applied. Use it through `_simulation`."""
        self._ahead_is_current = False
        self._view: View | None = None
        self._view_is_for: View | None = None
        """`_view` was made from this view of the engine's. None says that it is out of date."""

    @property
    def deadline(self) -> float:
        """Say when to call `wake`: to send a held-back key, or to show a fall or a stall."""
        due = inf
        if self._now < self._stalls_at:
            due = self._stalls_at
        if unsent := self._first_unsent_key():
            due = min(due, unsent.at)
        if self._shows_falls:
            falls_at = self._simulation().falls_at
            if falls_at and falls_at < self._stalls_at:
                due = min(due, falls_at - self._margin)
        return due / SECOND

    def view(self, latest: View) -> View:
        """Return the predicted view. All that is never predicted comes from `latest`."""
        if self._view is None or self._view_is_for is not latest:
            self._view = self._make_view(latest)
            self._view_is_for = latest
        return self._view

    def press(self, command: m.Command, now: float) -> None:
        """Apply a key to the prediction, and queue it for `wake` to send."""
        self._set_time(now)
        ahead = self._simulation()
        key = self._timed(command, ahead)
        self._keys.append(key)
        self._stalls_at = min(self._stalls_at, self._overdue_at(self._keys[0].at))
        self._apply(ahead, key)

    def foresee(self, word: str, latest: View) -> Forecast | None:
        """Say what `view` would return after this move, or None if moves are not being shown."""
        if not _is_in_play(latest) or self._are_pings_ignored:
            return None
        ahead = self._simulation().copy()
        until = self._stalls_at
        if ahead.falling and ahead.is_timed:
            may_fall = self._has_gravity and not ahead.falling.resting
            may_lock = ahead.falling.resting and word != Word.DROP
            if may_fall or may_lock:
                until = min(until, ahead.falling.deadline - self._margin)
        self._apply(ahead, self._timed(m.Command(word), ahead))
        return Forecast(self._view_of(ahead, latest), until=until / SECOND)

    def wake(self, now: float, *, sends_all: bool = False) -> list[m.ClientMessage]:
        """Show the falls that are due, and return the keys to send, each with its PING.

        With `sends_all`, which is for a client that is leaving, no key waits for a fall.
        """
        self._set_time(now)
        if self._shows_falls:
            until = min(self._now + self._margin, self._stalls_at)
            self._shown_until = max(self._shown_until, round(until))
            self._simulation().fall_until(self._shown_until)
        messages: list[m.ClientMessage] = []
        while key := self._first_unsent_key():
            if key.at > self._now and not sends_all:
                break
            messages.append(key.command)
            messages.append(self._pings.ping(now))
        return messages

    def note(self, messages: Iterable[m.EngineMessage], now: float) -> None:
        """Take in the engine's messages, other than PONG."""
        self._heard_at = _microseconds(now)
        self._view_is_for = None
        for message in messages:
            self._follower.note(message, at=self._heard_at - self._round_trips.usual)

    def pong(self, text: str, view: View, now: float, round_trip: float | None) -> None:
        """Take in a PONG. `view` has every line that came before it.

        `round_trip` is given if the PONG is the heartbeat's, and not a key's.
        """
        heard_at = _microseconds(now)
        times_sent = self._pings.pong(text, now, round_trip)  # One PONG may answer several keys.
        answered = [self._keys.popleft() for _ in times_sent]
        if round_trip is not None:
            asked_at = heard_at - _microseconds(round_trip)
        elif answered:
            asked_at = _microseconds(times_sent[-1])
        else:
            return

        # The rules can be judged only where the change is known to be one key's alone.
        key = None
        if round_trip is None and len(answered) == 1:
            key = self._as_it_arrived(answered[0], asked_at=asked_at, heard_at=heard_at)
        self._settle(view, key)
        if not self._round_trips.is_known:
            # The falls so far were dated with a round trip of 0, so their times are no use.
            self._follower.base.is_timed = False
        self._round_trips.add(asked_at=asked_at, heard_at=heard_at)
        self._follower.check_clock(asked_at)
        self._start_from_base()

    def end_of_read(self, view: View) -> None:
        """Start again from this view, if it is sure to include no unanswered key."""
        if self._follower.is_whole and not self._pings:
            self._settle(view, key=None)
            self._start_from_base()

    def _set_time(self, now: float) -> None:
        self._now = _microseconds(now)
        self._view_is_for = None

    def _first_unsent_key(self) -> TimedKey | None:
        sent = len(self._pings)
        if sent < len(self._keys):
            return self._keys[sent]
        return None

    def _timed(self, command: m.Command, ahead: Simulation) -> TimedKey:
        """Decide when a key is to be sent, and apply the falls that are shown before it."""
        send_at = self._now
        if self._has_gravity and command.word not in _SAME_IN_ANY_ROW:
            ahead.fall_until(min(self._now + self._margin, self._stalls_at))
            # The piece is shown after that fall, so the key must not overtake it on the way.
            send_at = max(send_at, (ahead.fell_at or 0) + self._margin)
        if self._keys:
            send_at = max(send_at, self._keys[-1].at)
        return TimedKey(self._numbered(command), at=send_at, margin=self._margin)

    def _numbered(self, command: m.Command) -> m.Command:
        """Give a move the number of the piece shown, so that it cannot move a later piece.

        A move without a number applies to whichever piece is falling when it arrives.
        """
        if command.word not in m.MOVES or command.n not in (None, REPEATING_KEY):
            return command
        if self._are_pings_ignored or (command.n == REPEATING_KEY and self._may_lock_unseen):
            return m.Command(command.word, repeat=command.repeat)
        return m.Command(command.word, self._simulation().number, repeat=command.repeat)

    def _as_it_arrived(self, key: TimedKey, *, asked_at: int, heard_at: int) -> TimedKey:
        """Correct the time of a key that was held up on its way."""
        arrived_at = heard_at - self._round_trips.usual
        if arrived_at > asked_at + 2 * self._round_trips.jitter:
            return key._replace(at=arrived_at)
        return key

    @property
    def _are_pings_ignored(self) -> bool:
        """Say whether the engine goes on sending, but has never answered a PING."""
        return not self._round_trips.is_known and self._heard_at > self._stalls_at

    @property
    def _may_lock_unseen(self) -> bool:
        """Say whether the engine may have gone on to the next piece by the time a key arrives."""
        falling = self._simulation().falling
        return not falling or falling.resting or RulePart.GRAVITY in self._follower.unsure

    def _overdue_at(self, sent_at: float) -> float:
        return sent_at + self._round_trips.usual + _LONGEST_WAIT

    def _settle(self, view: View, key: TimedKey | None) -> None:
        # The tolerance is generous: a fall that is judged overdue is taken back, which shows.
        self._follower.settle(view, key, tolerance=2 * self._round_trips.jitter)

    def _start_from_base(self) -> None:
        """Drop the prediction so far, as the follower has a new base."""
        base = self._follower.base
        self._ahead_is_current = False
        self._view_is_for = None
        is_far = self._round_trips.usual >= _SHORT_ROUND_TRIP
        self._has_gravity = is_far and RulePart.GRAVITY not in self._follower.unsure
        self._shows_falls = self._has_gravity and self._predict is Predict.KEYS_AND_FALLS
        # A quarter of the period keeps the margins of two falls apart.
        self._margin = min(self._round_trips.jitter, base.period // 4, _GREATEST_MARGIN)

        # The engine owes us an answer to the oldest key, and a line for the next fall.
        oldest = self._keys[0].at if self._keys else inf
        if self._shows_falls and base.falls_at:
            oldest = min(oldest, base.falls_at)
        self._stalls_at = self._overdue_at(oldest)

    def _make_view(self, latest: View) -> View:
        if not _is_in_play(latest):
            return latest
        ahead = self._simulation()  # Even with no key unanswered, so that it is ready for the next.
        has_predicted_a_fall = ahead.fell_at is not None
        is_ahead = bool(self._keys) or has_predicted_a_fall
        if not is_ahead or self._are_pings_ignored:
            return latest
        return self._view_of(ahead, latest)

    def _view_of(self, ahead: Simulation, latest: View) -> View:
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
        """Return the base with the unanswered keys applied.

        This is worked out only when asked for, since one read may answer many keys.
        """
        if self._ahead_is_current:
            return self._ahead
        before = self._ahead
        ahead = self._follower.base.copy()
        for key in self._keys:
            self._apply(ahead, key)
        if self._shows_falls:
            ahead.fall_until(self._shown_until)
            self._keep_shown_fall(ahead, before)
        self._ahead = ahead
        self._ahead_is_current = True
        return ahead

    def _keep_shown_fall(self, ahead: Simulation, before: Simulation) -> None:
        """Do not move the piece back up for a fall that is now expected only a little later."""
        falls_at = ahead.falls_at
        if not falls_at or not ahead.is_above(before):
            return
        if falls_at <= self._now + self._margin + _GREATEST_MARGIN:
            self._shown_until = falls_at
            ahead.fall_until(falls_at)

    def _apply(self, ahead: Simulation, key: TimedKey) -> None:
        if key.at > self._stalls_at:
            return
        if self._has_gravity:
            ahead.fall_until(key.at)
        # If the piece may have locked before the key arrives, no rule can say what the key does.
        # A hard drop is the exception, as it has the same result as that lock.
        if key.command.word != Word.DROP and ahead.may_have_locked(key.at + key.margin):
            ahead.press(key, unsure=set(RulePart))
        else:
            ahead.press(key, unsure=self._follower.unsure)


def _is_in_play(view: View) -> bool:
    return view.link == Link.CONNECTED and view.status.phase == Phase.PLAYING


def _microseconds(seconds: float) -> int:
    return round(seconds * SECOND)
