"""A bot's connection: limits its key rate, and reports a lost or restored link."""

import time
from collections.abc import Callable

from tetris_suite.base.errors import TetrisError
from tetris_suite.client import Client, View
from tetris_suite.client.view import Link
from tetris_suite.core.protocol.enums import Pause, Phase, Role

_USUAL_ANSWER = 0.5


class PacedClient:
    """`pace` is in keys a second, and None for no limit. `tell` takes notes for the user."""

    def __init__(
        self, client: Client, role: str, pace: float | None, tell: Callable[[str], None]
    ) -> None:
        self.pace = pace
        self.tell = tell
        self._client = client
        self._role = role
        self._link: str = Link.CONNECTED
        self._next_key_at = 0.0
        self._notice(client.view)

    @property
    def view(self) -> View:
        return self._client.view

    def press(self, *keys: str, piece: int | None = None, offer: int | None = None) -> None:
        """With a pace, they are one key, or one that is held."""
        self._client.send(*keys, piece=piece, offer=offer)
        if self.pace:
            self._next_key_at = time.monotonic() + 1 / self.pace

    def await_pace(self) -> View:
        """Wait until the pace allows another key."""
        if self.pace:
            self.wait(self._next_key_at - time.monotonic())
        return self.view

    def wait(self, seconds: float) -> None:
        self.wait_until(lambda view: False, seconds)

    def await_change(self, seconds: float | None = None) -> None:
        self._notice(self._client.poll(seconds))

    def wait_until(self, condition: Callable[[View], object], seconds: float) -> bool:
        """Returns whether the condition came true in time."""
        end = time.monotonic() + seconds
        while not condition(self.view):
            left = end - time.monotonic()
            if left <= 0 or self.view.link == Link.CLOSED:
                return False
            self.await_change(left)
        return True

    def await_effect(self, is_seen: Callable[[View], object]) -> None:
        """Wait for what a key should do. A pause or a lost connection may have swallowed it."""
        if not self.wait_until(is_seen, _USUAL_ANSWER):
            self.sync()

    def sync(self) -> None:
        self._notice(self._client.sync())

    def _notice(self, view: View) -> None:
        if view.role != self._role:
            raise TetrisError(
                f"the engine seated this bot as {view.role}, not {self._role}. This engine "
                "seats in order of arrival: start the player first, and then the chooser."
            )
        before, self._link = self._link, view.link
        if view.link == before:
            return
        if view.link == Link.RECONNECTING:
            self.tell("Lost the connection to the engine; trying again.")
        elif view.link == Link.CLOSED and view.status.phase != Phase.OVER:
            self.tell("The engine closed the connection.")
        elif before == Link.RECONNECTING:
            self.tell(view.messages[-1] if view.messages else "Reconnected.")
            if view.status.reason == Pause.RECONNECTED and self._role == Role.PLAYER:
                self._client.send("RESUME")
