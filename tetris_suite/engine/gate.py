"""The engine's password, and the slowing of guesses at it."""

import hashlib
import hmac

PENALTY = 0.5
"""Seconds after a wrong guess before it is answered, or the next from its address is judged."""


class Gate:
    def __init__(self, password: str) -> None:
        self._digest = _digest(password)
        self._barred_until: dict[str, float] = {}

    def wait_for(self, host: str, now: float) -> float:
        """How long until a guess from this address may be judged."""
        return max(0.0, self._barred_until.get(host, now) - now)

    def admits(self, host: str, guess: str, now: float) -> bool:
        # Digests have one length, so the comparison does not give away the password's.
        if hmac.compare_digest(_digest(guess), self._digest):
            return True
        self._barred_until = {h: until for h, until in self._barred_until.items() if until > now}
        self._barred_until[host] = now + PENALTY
        return False


def _digest(password: str) -> bytes:
    return hashlib.sha256(password.encode(errors="replace")).digest()
