"""A bot's connection to its engine, with a limit on how fast it presses keys."""

import time
from collections.abc import Callable

from tetris_suite.base.errors import TetrisError
from tetris_suite.client import Client, View
from tetris_suite.client.view import Link
from tetris_suite.core.protocol.enums import Pause, Phase, Role, Word

_USUAL_ANSWER_SECONDS = 0.5


class PacedClient:
    """A paced client presses keys no faster than its pace, and reads the engine while it waits.

    `pace` is in keys a second, or None for no limit. `tell` is given notes for the user, such as
    that the connection was lost. Any method raises TetrisError if the bot is in the wrong seat.
    """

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
        """Send these keys at once. They count as one key against the pace."""
        self._client.send(*keys, piece=piece, offer=offer)
        if self.pace:
            self._next_key_at = time.monotonic() + 1 / self.pace

    def await_pace(self) -> View:
        """Wait until the pace allows another key, and return the view at that time."""
        if self.pace:
            self.wait(self._next_key_at - time.monotonic())
        return self.view

    def wait(self, seconds: float) -> None:
        """Let this much time pass, unless the connection closes."""
        self.wait_until(lambda view: False, seconds)

    def await_change(self, seconds: float | None = None) -> None:
        """Wait until the engine sends something, or for at most this long."""
        self._notice(self._client.poll(seconds))

    def wait_until(self, condition: Callable[[View], object], seconds: float) -> bool:
        """Wait for a view that meets the condition, and return whether one came in time."""
        deadline = time.monotonic() + seconds
        while not condition(self.view):
            seconds_left = deadline - time.monotonic()
            if seconds_left <= 0 or self.view.link == Link.CLOSED:
                return False
            self.await_change(seconds_left)
        return True

    def await_effect(self, is_seen: Callable[[View], object]) -> None:
        """Wait for what a key should do, but not for ever: a pause may have made it do nothing."""
        if not self.wait_until(is_seen, _USUAL_ANSWER_SECONDS):
            self.sync()

    def sync(self) -> None:
        """Wait until the engine has answered all that was sent."""
        self._notice(self._client.sync())

    def _notice(self, view: View) -> None:
        if view.role != self._role:
            raise TetrisError(
                f"the engine seated this bot as {view.role}, not {self._role}. This engine "
                "seats in order of arrival: start the player first, and then the chooser."
            )
        if view.link == self._link:
            return
        was_reconnecting = self._link == Link.RECONNECTING
        self._link = view.link
        if view.link == Link.RECONNECTING:
            self.tell("Lost the connection to the engine; trying again.")
        elif view.link == Link.CLOSED and view.status.phase != Phase.OVER:
            self.tell("The engine closed the connection.")
        elif was_reconnecting:
            self._go_on_after_reconnecting(view)

    def _go_on_after_reconnecting(self, view: View) -> None:
        if view.messages:
            self.tell(view.messages[-1])
        else:
            self.tell("Reconnected.")
        if view.status.reason == Pause.RECONNECTED and self._role == Role.PLAYER:
            self._client.send(Word.RESUME)
