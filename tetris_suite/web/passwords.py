"""Limits each visitor's guesses at a password, and judges them if the gateway was told it."""

import hmac
import math
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

from tetris_suite.client import RefusedError
from tetris_suite.web.errors import RefusalError
from tetris_suite.web.limits import Allowance, Visitor

_TRUSTED_KEPT = 5000


def is_same_secret(guess: str, right: str) -> bool:
    """Compare in constant time."""
    return hmac.compare_digest(guess.encode(errors="replace"), right.encode(errors="replace"))


class Password:
    """`right` is None if guesses go on to the engine. `code` is the engine's for a wrong one."""

    def __init__(self, right: str | None, code: str, name: str) -> None:
        self._right, self._code, self._name = right, code, name
        self._by_browser = Allowance(burst=5, per_second=0.1)
        self._by_address = Allowance(burst=60, per_second=2)
        self._trusted: deque[Visitor] = deque(maxlen=_TRUSTED_KEPT)
        """Browsers that have given the right one. Others at their address cannot shut them out."""

    @contextmanager
    def trying(self, visitor: Visitor, guess: str | None) -> Iterator[None]:
        """Around the joining of the engine. Raises RefusedError or RefusalError."""
        if guess:
            self._check_allowance(visitor)
        try:
            self._check(guess)
            yield
        except RefusedError as error:
            if guess and error.code == self._code:
                self._by_browser.take(visitor)
                self._by_address.take(visitor.address)
            raise
        if guess and visitor.browser and visitor not in self._trusted:
            self._trusted.append(visitor)

    def _check(self, guess: str | None) -> None:
        if not (right := self._right):
            return
        if not guess:
            raise RefusedError(self._code, f"This game needs a {self._name}.")
        if not is_same_secret(guess, right):
            raise RefusedError(self._code, f"The {self._name} is wrong.")

    def _check_allowance(self, visitor: Visitor) -> None:
        own = self._by_browser.wait_for(visitor)
        shared = self._by_address.wait_for(visitor.address) * (visitor not in self._trusted)
        if own or shared:
            whose, seconds = "you" if own else "your address", math.ceil(max(own, shared))
            text = f"Too many wrong passwords have come from {whose}. Try again in {seconds} s."
            raise RefusalError("too-many-guesses", text)
