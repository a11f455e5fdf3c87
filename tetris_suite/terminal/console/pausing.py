"""Pausing: when asked to, and while the player cannot see the well."""

from tetris_suite.client import Client, Status
from tetris_suite.core.protocol.enums import Phase, Role
from tetris_suite.screens.actions import may_resume


class Pausing:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._asked: tuple[str, Status] | None = None
        self._is_automatic = False

    @property
    def is_paused(self) -> bool:
        return self._phase() == Phase.PAUSED

    @property
    def may_resume(self) -> bool:
        view = self._client.view
        return self.is_paused and (view.status.phase != Phase.PAUSED or may_resume(view))

    def pause(self) -> None:
        self._is_automatic = False
        self._ask("PAUSE")

    def resume(self) -> None:
        self._is_automatic = False
        self._ask("RESUME")

    def hold_while(self, cannot_see: bool, may_pause: bool) -> None:
        """The game goes on afterwards only if nothing else had paused it."""
        view = self._client.view
        if view.role != Role.PLAYER or not view.extended:
            return
        if cannot_see and may_pause and self._phase() == Phase.PLAYING:
            self._is_automatic = True
            self._ask("PAUSE")
        elif not cannot_see and self._is_automatic:
            self._is_automatic = False
            self._ask("RESUME")

    def _ask(self, word: str) -> None:
        self._asked = word, self._client.view.status
        self._client.send(word)

    def _phase(self) -> str | None:
        """As it will be, if the engine has yet to answer us."""
        status = self._client.view.status
        is_running = status.phase in (Phase.PLAYING, Phase.PAUSED)
        if is_running and self._asked and self._asked[1] is status:
            return Phase.PAUSED if self._asked[0] == "PAUSE" else Phase.PLAYING
        return status.phase
