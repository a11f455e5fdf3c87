"""When to ping, when to call a connection dead, and when to try it again. Time is an argument."""

CONNECT_TIME = 5
KEEPALIVE = 4
"""We ask the engine to drop us after twice this many seconds of silence, and do the same."""
_SILENCE_LIMIT = 2 * KEEPALIVE
_PING_EVERY = 2

_FIRST_RETRY, _LONGEST_RETRY = 0.1, 3
_PATIENCE = 300
# A refusal means that the network is up but the engine is gone, so wait only for a restart.
_PATIENCE_IF_REFUSED = 20


class Heartbeat:
    """The pings on one socket."""

    def __init__(self, now: float) -> None:
        self.heard_at = now
        self.pings = self.pongs = 0
        self._pinged_at = now

    @property
    def is_answered(self) -> bool:
        return self.pongs == self.pings

    @property
    def deadline(self) -> float:
        """When to ping; or, with a ping unanswered, when to give up."""
        if self.is_answered:
            return self._pinged_at + _PING_EVERY
        # If this process was suspended, the engine still gets a moment to answer.
        return max(self.heard_at + _SILENCE_LIMIT, self._pinged_at + _PING_EVERY)

    def ping(self, now: float) -> str:
        self.pings += 1
        self._pinged_at = now
        return str(self.pings)

    def pong(self, text: str) -> float | None:
        """The round trip, if this answers the latest ping."""
        if text != str(self.pings):
            return None
        self.pongs = self.pings
        return self.heard_at - self._pinged_at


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
