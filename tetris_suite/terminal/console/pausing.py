"""Pause a game: when asked to, with a menu over it, and while the player cannot see the well."""

from tetris_suite.client import Client, Status
from tetris_suite.core.protocol.enums import Phase, Role, Word
from tetris_suite.screens.actions import CHOOSER_SEAT_WORD, KeyAction, may_resume, menu_entries

_MENU_STEPS = {"up": -1, "down": 1}


class Pausing:
    """This class sends one console's requests to pause and resume.

    A request counts as granted until the engine next sends a status, so that two quick presses of
    the pause key pause and resume, however slow the link.
    """

    def __init__(self, client: Client) -> None:
        self._client = client
        self._asked_for = Phase.PLAYING
        self._asked_during: Status | None = None
        self._is_automatic = False

    @property
    def is_paused(self) -> bool:
        return self._expected_phase() == Phase.PAUSED

    @property
    def may_resume(self) -> bool:
        """Say whether the game is paused, and this console can end that."""
        view = self._client.view
        is_our_request = view.status.phase != Phase.PAUSED
        return self.is_paused and (is_our_request or may_resume(view))

    def pause(self) -> None:
        """Pause the game, until the user resumes it."""
        self._is_automatic = False
        self._ask(Word.PAUSE, expecting=Phase.PAUSED)

    def resume(self) -> None:
        """Resume the game."""
        self._is_automatic = False
        self._ask(Word.RESUME, expecting=Phase.PLAYING)

    def hold_while(self, cannot_see: bool, *, may_pause: bool) -> None:
        """Keep a player's game paused while they cannot see it.

        The game goes on afterwards only if nothing else had paused it.
        """
        view = self._client.view
        if view.role != Role.PLAYER or not view.extended:
            return
        if cannot_see and may_pause and self._expected_phase() == Phase.PLAYING:
            self.pause()
            self._is_automatic = True
        elif not cannot_see and self._is_automatic:
            self.resume()

    def _ask(self, word: Word, *, expecting: Phase) -> None:
        self._asked_for = expecting
        self._asked_during = self._client.view.status
        self._client.send(word)

    def _expected_phase(self) -> str | None:
        status = self._client.view.status
        is_unanswered = status is self._asked_during
        if is_unanswered and status.phase in (Phase.PLAYING, Phase.PAUSED):
            return self._asked_for
        return status.phase


class PauseMenu:
    """The menu opens over a paused game, and also over one that this console cannot pause.

    Only a key opens it. If another person's pause did, keys meant for a piece would choose from it.
    Each method is given the `actions` that this console can take at present.
    """

    def __init__(self, client: Client, pausing: Pausing) -> None:
        self.selected: int | None = None
        """The index of the chosen entry, or None while the menu is closed."""
        self._client = client
        self._pausing = pausing
        self._was_paused = False
        self._status: Status | None = None

    @property
    def is_open(self) -> bool:
        return self.selected is not None

    def open(self, actions: frozenset[str]) -> None:
        """Open the menu, and pause the game if this console may."""
        if KeyAction.MENU not in actions:
            return
        self.selected = 0
        self._status = self._client.view.status
        self._was_paused = self._pausing.is_paused
        has_pauses_left = self._status.pauses != 0
        if KeyAction.PAUSE in actions and has_pauses_left and not self._was_paused:
            self._pausing.pause()

    def follow(self, actions: frozenset[str]) -> None:
        """Close the menu if the pause has ended in another way, or the game or the link has."""
        if KeyAction.MENU not in actions:
            self.selected = None
        status = self._client.view.status
        # The status that it opened on says nothing, as that may be older than our last RESUME.
        if status is not self._status:
            is_paused = status.phase == Phase.PAUSED
            if self._was_paused and not is_paused:
                self.selected = None
            self._status = status
            self._was_paused = is_paused

    def on_key(
        self, key: str, action: str | None, actions: frozenset[str], *, is_repeat: bool
    ) -> str | None:
        """Act on a key, which is bound to `action`. Return an action that is left to the console.

        The arrows and Enter work the menu, whatever they are bound to.
        """
        entries = menu_entries(actions)
        selected = self.selected or 0
        if key in _MENU_STEPS:
            self.selected = (selected + _MENU_STEPS[key]) % len(entries)
            return None
        is_spare_escape = key == "escape" and action not in entries
        if key == "enter":
            action = entries[selected % len(entries)]
        elif is_spare_escape or action in (KeyAction.PAUSE, KeyAction.MENU):
            action = KeyAction.RESUME
        if is_repeat or action is None:
            return None
        return self._choose(action, entries, actions)

    def _choose(self, action: str, entries: tuple[str, ...], actions: frozenset[str]) -> str | None:
        if action == KeyAction.RESUME:
            if KeyAction.PAUSE in actions and self._pausing.may_resume:
                self._pausing.resume()
            self.selected = None
            return None
        if action == KeyAction.RESTART:
            self._client.send(Word.RESTART)
            self.selected = None
            return None
        if action in CHOOSER_SEAT_WORD:
            self._client.send(CHOOSER_SEAT_WORD[action])
            self.selected = 0
            return None
        if action not in entries and not self._pausing.is_paused:
            self.selected = None  # This is a move in a game that goes on, so show the well again.
        return action
