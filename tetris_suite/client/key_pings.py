"""Find out which of a player's keys a view includes.

The extended protocol does not acknowledge a move. But an engine handles lines in order, so a PING
sent straight after a move does that job: when its PONG comes, the view includes that move and no
later one. Between two such PONGs nobody can tell whether a line is the answer to a key or the work
of gravity.

`KeyPings` keeps count of those PINGs. Prediction is built on it, and so is `NumberedKeys`, for a
front end that predicts by itself, as the gateway's page does.
"""

from collections import deque
from typing import NamedTuple

from tetris_suite.client.view import View
from tetris_suite.core.protocol import messages as m

_PREFIX = "k"
"""This sets a key's PING apart from the heartbeat's, which is a bare number."""
_SAME_MOMENT = 0.005
"""Two lines that were sent within this many seconds may have gone in either order."""
_LONGEST_NUMBER = 18


def ping_number(text: str) -> int | None:
    """Return the number in the text of a PONG, or None if the text is no number of ours."""
    if text.isascii() and text.isdigit() and len(text) <= _LONGEST_NUMBER:
        return int(text)
    return None


class KeyPings:
    """This class counts the PINGs that follow keys. Its length is the number unanswered."""

    def __init__(self) -> None:
        self._answered = 0
        self._sent_at: deque[float] = deque()

    def __len__(self) -> int:
        return len(self._sent_at)

    def ping(self, now: float) -> m.Ping:
        """Return the PING to send straight after a key."""
        number = self._answered + len(self._sent_at)
        self._sent_at.append(now)
        return m.Ping(f"{_PREFIX}{number}")

    def pong(self, text: str, now: float, round_trip: float | None) -> list[float]:
        """Forget the keys that a PONG answers, and return the time at which each was sent.

        `round_trip` is given if the PONG is the heartbeat's. Any PONG answers all the keys that
        went before its PING, since an engine that limits PINGs leaves some unanswered.
        """
        if round_trip is None:
            count = self._count_up_to(text)
        else:
            asked_at = now - round_trip
            count = sum(1 for sent_at in self._sent_at if sent_at + _SAME_MOMENT < asked_at)
        return self.forget(count)

    def forget(self, count: int) -> list[float]:
        """Stop waiting for the oldest `count` keys, and return the time at which each was sent."""
        self._answered += count
        return [self._sent_at.popleft() for _ in range(count)]

    def _count_up_to(self, text: str) -> int:
        if not text.startswith(_PREFIX):
            return 0
        number = ping_number(text.removeprefix(_PREFIX))
        if number is None or not 0 <= number - self._answered < len(self._sent_at):
            return 0
        return number - self._answered + 1


class Acknowledgement(NamedTuple):
    """An acknowledgement has a view that includes the keys up to `number`, and no later one."""

    number: int
    view: View


class NumberedKeys:
    """This class serves a front end that numbers its keys, and applies unanswered ones itself."""

    def __init__(self) -> None:
        self._pings = KeyPings()
        self._unanswered: deque[int] = deque()
        self._last_sent = 0
        self._last_answer: Acknowledgement | None = None
        """This is kept only while a key is unanswered. Otherwise the latest view will do."""

    def acknowledgement(self, latest: View) -> Acknowledgement:
        """Return the newest view of which it is known which keys it includes."""
        return self._last_answer or Acknowledgement(self._last_sent, latest)

    def ping(self, number: int, latest: View, now: float) -> m.Ping:
        """Start waiting for a key, and return the PING to send after it."""
        self._last_answer = self.acknowledgement(latest)
        self._last_sent = number
        self._unanswered.append(number)
        return self._pings.ping(now)

    def pong(self, text: str, view: View, now: float, round_trip: float | None) -> None:
        """Take in a PONG. `view` has every line that came before it."""
        for _ in self._pings.pong(text, now, round_trip):
            self._last_answer = Acknowledgement(self._unanswered.popleft(), view)
        if not self._unanswered:
            self._last_answer = None

    def give_up(self) -> None:
        """Count every key as answered, since no answer is to be expected."""
        self._pings.forget(len(self._pings))
        self._unanswered.clear()
        self._last_answer = None

    def skip_to(self, number: int) -> None:
        """Count every key up to `number` as answered. A new page starts again with 0."""
        self.give_up()
        self._last_sent = number
