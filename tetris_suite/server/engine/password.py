"""Checks the engine's password, and slows down guessing."""

import hashlib
import hmac
from collections import deque

PENALTY = 0.5
"""Seconds after a wrong guess before it is answered, or a new one from its address is judged."""

_WRONG_GUESSES_KEPT = 256


class PasswordCheck:
    """A new wrong guess delays the next from its address. A repeated one does not.

    Otherwise one program that retries with an old password would shut out its whole class.
    """

    def __init__(self, password: str) -> None:
        self._digest = _digest(password)
        self._blocked_until: dict[str, float] = {}
        self._known_wrong: deque[tuple[str, bytes]] = deque(maxlen=_WRONG_GUESSES_KEPT)

    def wait_for(self, host: str, guess: str, now: float) -> float:
        """How long until this guess may be judged."""
        if (host, _digest(guess)) in self._known_wrong:
            return 0
        return max(0.0, self._blocked_until.get(host, now) - now)

    def admits(self, host: str, guess: str, now: float) -> bool:
        # Digests have one length, so the comparison does not give away the password's.
        digest = _digest(guess)
        if hmac.compare_digest(digest, self._digest):
            return True
        if (host, digest) not in self._known_wrong:
            self._known_wrong.append((host, digest))
            self._blocked_until = {h: end for h, end in self._blocked_until.items() if end > now}
            self._blocked_until[host] = now + PENALTY
        return False


def _digest(password: str) -> bytes:
    return hashlib.sha256(password.encode(errors="replace")).digest()
