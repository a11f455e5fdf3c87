"""Judges guesses here where it can, as a wrong one makes the engine slow down all our visitors."""

import asyncio
import hmac
import math
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext

from tetris_suite.client import RefusedError
from tetris_suite.web.engine import Engine
from tetris_suite.web.errors import RefusalError
from tetris_suite.web.limits import Allowance, Visitor

_TRUSTED_KEPT = 5000


class Password:
    """`right` is None unless the gateway was told it. `code` is the engine's for a wrong one."""

    def __init__(self, right: str | None, code: str, name: str) -> None:
        self._given, self._code, self._name = right, code, name
        self._by_browser = Allowance(burst=5, per_second=0.1)
        self._by_address = Allowance(burst=60, per_second=2)
        self._trusted: deque[Visitor] = deque(maxlen=_TRUSTED_KEPT)
        """Browsers that have given the right one. Others at their address cannot shut them out."""
        self._one_at_a_time = asyncio.Lock()

    @asynccontextmanager
    async def trying(self, visitor: Visitor, guess: str | None) -> AsyncIterator[None]:
        """Around the joining of the engine. Raises RefusedError or RefusalError."""
        async with self._one_at_a_time if guess and self._is_in_doubt(guess) else nullcontext():
            if guess:
                self._check_allowance(visitor)
            try:
                self._check(guess)
                yield
            except RefusedError as error:
                if error.code == self._code:
                    self._on_refusal()
                    self._by_browser.take(visitor, bool(guess))
                    self._by_address.take(visitor.address, bool(guess))
                raise
        if guess and visitor.browser and visitor not in self._trusted:
            self._trusted.append(visitor)

    @property
    def _right(self) -> str | None:
        return self._given

    def _is_in_doubt(self, guess: str) -> bool:
        return not self._right

    def _on_refusal(self) -> None:
        pass

    def _check(self, guess: str | None) -> None:
        if not (right := self._right):
            return
        if not guess:
            raise RefusedError(self._code, f"This game needs a {self._name}.")
        if not hmac.compare_digest(*(text.encode(errors="replace") for text in (guess, right))):
            raise RefusedError(self._code, f"The {self._name} is wrong.")

    def _check_allowance(self, visitor: Visitor) -> None:
        own = self._by_browser.wait_for(visitor)
        shared = self._by_address.wait_for(visitor.address) * (visitor not in self._trusted)
        if own or shared:
            whose, seconds = "you" if own else "your address", math.ceil(max(own, shared))
            text = f"Too many wrong passwords have come from {whose}. Try again in {seconds} s."
            raise RefusalError("too-many-guesses", text)


class EnginePassword(Password):
    """Untold, it learns: an engine that refuses one guess has checked those that it let in."""

    def __init__(self, right: str | None, engine: Engine) -> None:
        super().__init__(right, "bad-password", "password")
        self._engine = engine
        self._checked: object = None
        """The WELCOME of a link that was open at a refusal. A restart of the engine ends that."""

    @property
    def _right(self) -> str | None:
        links = self._engine.welcomed if self._checked and not self._given else ()
        learnt = (link.password for link in links if link.core.welcome is self._checked)
        return self._given or next(learnt, None)

    def _is_in_doubt(self, guess: str) -> bool:
        return not self._right and guess not in {link.password for link in self._engine.welcomed}

    def _on_refusal(self) -> None:
        welcomes = (link.core.welcome for link in self._engine.welcomed if link.password)
        self._checked = next(welcomes, None)
