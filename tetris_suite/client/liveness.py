"""When to ping, when to call a connection dead, and when to try it again. Time is an argument."""

from collections import deque
from math import inf

CONNECT_TIME = 5
KEEPALIVE = 4
"""We ask the engine to drop us after twice this many seconds of silence, and do the same."""
_SILENCE_LIMIT = 2 * KEEPALIVE
_PING_EVERY = 2
_PINGS_REMEMBERED = 64
PAUSE_AFTER = 1.8
"""A console asks the engine to pause its player's game after this many seconds of silence."""
# Twice as often, an idle game takes more than half a percent of a core.
_PING_EVERY_IF_WATCHED = 1

_FIRST_RETRY, _LONGEST_RETRY = 0.1, 3
_PATIENCE = 300
# A refusal means that the network is up but the engine is gone, so wait only for a restart.
_PATIENCE_IF_REFUSED = 20


class Heartbeat:
    """The pings on one socket. They go at a steady rate, answered or not."""

    def __init__(self, now: float, is_watched: bool = False) -> None:
        self.heard_at = self._pinged_at = now
        self.pings = self.pongs = 0
        self._every = _PING_EVERY_IF_WATCHED if is_watched else _PING_EVERY
        self._unanswered: deque[float] = deque(maxlen=_PINGS_REMEMBERED)

    @property
    def ping_at(self) -> float:
        return self._pinged_at + self._every

    @property
    def gives_up_at(self) -> float:
        # If this process was suspended, the engine still gets a moment to answer.
        return max(self.heard_at + _SILENCE_LIMIT, self._asked_at + _PING_EVERY)

    @property
    def stalls_at(self) -> float:
        return max(self.heard_at + PAUSE_AFTER, self._asked_at + PAUSE_AFTER - self._every)

    @property
    def _asked_at(self) -> float:
        return self._unanswered[0] if self._unanswered else inf

    def ping(self, now: float) -> str:
        self.pings += 1
        self._pinged_at = now
        self._unanswered.append(now)
        return str(self.pings)

    def pong(self, text: str) -> float | None:
        """The round trip, if this answers one of our pings."""
        number = int(text) if text.isascii() and text.isdigit() and len(text) < 19 else 0
        if not self.pongs < number <= self.pings:
            return None
        self.pongs, sent_at = number, None
        while len(self._unanswered) > self.pings - number:
            sent_at = self._unanswered.popleft()
        return None if sent_at is None else self.heard_at - sent_at


class Backoff:
    """The growing waits between attempts to reconnect, in one outage."""

    def __init__(self, now: float) -> None:
        self.retry_at = now
        self._since = now
        self._refused_since: float | None = None
        self._wait = _FIRST_RETRY

    def failed(self, now: float, refused: bool) -> bool:
        """Returns whether to try again."""
        if not refused or self._refused_since is None:
            self._refused_since = now if refused else None
        self.retry_at = now + self._wait
        self._wait = min(_LONGEST_RETRY, self._wait * 2)
        refused_for = 0 if self._refused_since is None else now - self._refused_since
        return now - self._since < _PATIENCE and refused_for < _PATIENCE_IF_REFUSED
