"""Decide when to ping, when to call a connection dead, and when to try it again.

TCP can take minutes to notice that the other end has gone, so a client pings at a steady rate and
judges by silence. All times are in seconds, and are passed in.
"""

from collections import deque
from math import inf

from tetris_suite.client.key_pings import ping_number

CONNECT_TIME = 5
KEEPALIVE = 4
"""We ask the engine to drop us after twice this much silence, and do the same to it."""
PAUSE_AFTER = 1.8
"""A console asks the engine to pause its player's game after this much silence."""

_SILENCE_LIMIT = 2 * KEEPALIVE
_PING_EVERY = 2
_PING_EVERY_IF_WATCHED = 1
"""This keeps within `PAUSE_AFTER`. More pings would take an idle game over 0.5% of a core."""
_PINGS_REMEMBERED = 64

_FIRST_RETRY = 0.1
_LONGEST_RETRY = 3
_PATIENCE = 300
_PATIENCE_IF_REFUSED = 20
"""A refusal means that the network is up but the engine is gone, so wait only for a restart."""


class Heartbeat:
    """A heartbeat sends numbered PINGs on one socket at a steady rate, answered or not.

    `is_watched` says that the engine will pause our game if we fall silent.
    """

    def __init__(self, now: float, *, is_watched: bool = False) -> None:
        self.heard_at = now
        self.pings = 0
        self.pongs = 0
        """The number of the latest PING that was answered."""
        self._pinged_at = now
        self._interval = _PING_EVERY_IF_WATCHED if is_watched else _PING_EVERY
        self._unanswered: deque[float] = deque(maxlen=_PINGS_REMEMBERED)

    @property
    def ping_at(self) -> float:
        """Say when the next PING is due."""
        return self._pinged_at + self._interval

    @property
    def gives_up_at(self) -> float:
        """Say when the socket counts as dead, unless something arrives."""
        # If this process was suspended, the engine still gets a moment to answer.
        return max(self.heard_at + _SILENCE_LIMIT, self._asked_at + _PING_EVERY)

    @property
    def stalls_at(self) -> float:
        """Say when the engine has probably paused our game, unless something arrives."""
        return max(self.heard_at + PAUSE_AFTER, self._asked_at + PAUSE_AFTER - self._interval)

    @property
    def _asked_at(self) -> float:
        """Say when the oldest unanswered PING was sent."""
        return self._unanswered[0] if self._unanswered else inf

    def ping(self, now: float) -> str:
        """Count a PING as sent, and return its text."""
        self.pings += 1
        self._pinged_at = now
        self._unanswered.append(now)
        return str(self.pings)

    def pong(self, text: str) -> float | None:
        """Take in a PONG, and return the round trip if it answers one of these PINGs."""
        number = ping_number(text)
        if number is None or not self.pongs < number <= self.pings:
            return None
        self.pongs = number
        round_trip = None
        while len(self._unanswered) > self.pings - number:
            round_trip = self.heard_at - self._unanswered.popleft()
        return round_trip


class Backoff:
    """A backoff times the attempts to reconnect in one outage, with growing waits."""

    def __init__(self, now: float) -> None:
        self.retry_at = now
        self._began_at = now
        self._refused_since: float | None = None
        self._wait = _FIRST_RETRY

    def failed(self, now: float, *, refused: bool) -> bool:
        """Note a failed attempt, and return whether to try again at `retry_at`."""
        self.retry_at = now + self._wait
        self._wait = min(_LONGEST_RETRY, self._wait * 2)
        if not refused:
            self._refused_since = None
        elif self._refused_since is None:
            self._refused_since = now
        elif now - self._refused_since >= _PATIENCE_IF_REFUSED:
            return False
        return now - self._began_at < _PATIENCE
