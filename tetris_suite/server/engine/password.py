"""The engine checks its passwords in a way that slows down guessing.

After a wrong guess, the next guess from that address has to wait, whichever connection it comes on.
So opening many connections does not make guessing any faster.

A wrong guess that is only repeated causes no wait. Otherwise one program that keeps retrying with
an old password would shut out the whole class that shares its address.
"""

import hashlib
import hmac
from collections import deque

PENALTY = 0.5
"""Seconds after a wrong guess before it is answered, or a new one from its address is judged."""

_WRONG_GUESSES_KEPT = 256


class PasswordCheck:
    """A check holds one password, and the recent wrong guesses at it. Times are in seconds."""

    def __init__(self, password: str) -> None:
        self._digest = _digest(password)
        self._blocked_until: dict[str, float] = {}
        self._known_wrong: deque[tuple[str, bytes]] = deque(maxlen=_WRONG_GUESSES_KEPT)

    def wait_for(self, host: str, guess: str, now: float) -> float:
        """Return how long this guess has to wait before `admits` may be asked about it."""
        if (host, _digest(guess)) in self._known_wrong:
            return 0
        return max(0.0, self._blocked_until.get(host, now) - now)

    def admits(self, host: str, guess: str, now: float) -> bool:
        """Say whether the guess is right. A new wrong guess makes its address wait."""
        # Digests all have one length, so the comparison does not give away the password's.
        digest = _digest(guess)
        if hmac.compare_digest(digest, self._digest):
            return True
        if (host, digest) not in self._known_wrong:
            self._known_wrong.append((host, digest))
            self._forget_ended_blocks(now)
            self._blocked_until[host] = now + PENALTY
        return False

    def _forget_ended_blocks(self, now: float) -> None:
        self._blocked_until = {host: end for host, end in self._blocked_until.items() if end > now}


def _digest(password: str) -> bytes:
    return hashlib.sha256(password.encode(errors="replace")).digest()
