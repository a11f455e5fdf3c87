"""Changes a key by having the user press the new one."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from tetris_suite.base.errors import TetrisError
from tetris_suite.terminal.console import bindings
from tetris_suite.terminal.console.bindings import ACTIONS, PRESETS, SHARED_KEYBOARD, Bindings
from tetris_suite.terminal.menu.game_form import MODERN_KEYS, has_own_keys
from tetris_suite.terminal.menu.play import Play
from tetris_suite.terminal.menu.screen import Menu, Row, Screen, stepped

_LABELS = {
    "left": "Left",
    "right": "Right",
    "down": "Soft drop",
    "drop": "Hard drop",
    "rotate": "Rotate",
    "ccw": "Rotate CCW",
    "flip": "Half turn",
    "hold": "Hold",
    "one": "Pick 1",
    "two": "Pick 2",
    "three": "Pick 3",
    "pause": "Pause",
    "restart": "Restart",
    "help": "Help",
    "quit": "Quit",
}
_PLAYERS = {"Alone": "", "Left player": "player1.", "Right player": "player2."}


class Keys(Screen):
    title = "Keys"
    verb = "change"

    def __init__(self, menu: Menu, save: Callable[[Mapping[str, object]], None]) -> None:
        super().__init__(menu)
        self._save = save
        self._player = "Alone"
        self._rules = Play(menu).values()["rules"]

    @property
    def _bound(self) -> Bindings:
        """The actions that cannot have a key in common."""
        preferences = self.menu.config.preferences
        if _PLAYERS[self._player]:
            return preferences.shared_keyboard
        return bindings.bind(MODERN_KEYS, {}) if self._has_modern_keys else preferences.bindings

    @property
    def _has_modern_keys(self) -> bool:
        """The keys that are shown, and changed, are those that Play would bring."""
        return self._rules == "modern" and not has_own_keys(self.menu.config)

    def rows(self) -> list[Row]:
        config, prefix = self.menu.config, _PLAYERS[self._player]
        preset = config.preferences.keys if "keys" in config.sources else None
        about_preset = "Automatic is quiz, or arrows under modern rules."
        about_player = "Two players at one keyboard each have keys of their own."
        rows = [Row(["For", self._player], about_player, step=self._step_player)]
        if not prefix:
            step = partial(self._step_preset, preset)
            rows.append(Row(["Preset", preset or "automatic"], about_preset, step=step))
        for action in (prefix + name for name in _LABELS if prefix + name in self._bound):
            keys = _names(self._bound[action]) or "(none)"
            about = "Press Enter, and then the new key."
            if self.on_next_key and len(rows) == self.cursor:
                keys, about = "press a key", "Press the new key."
            rows.append(Row([_label(action), keys], about, enter=partial(self._ask, action)))
        return [*rows, Row(["Reset", ""], "Undo your changes to these keys.", enter=self._reset)]

    def _step_player(self, step: int) -> None:
        self._player = stepped([*_PLAYERS], self._player, step)

    def _step_preset(self, preset: str | None, step: int) -> None:
        """It passes over those that have a key which the user has given to another action."""
        own = {a: self._bound[a] for a in ACTIONS if f"keys.{a}" in self.menu.config.sources}

        def fits(name: str | None) -> bool:
            try:
                return bool(bindings.bind(name or "quiz", own))
            except ValueError:
                return False

        self._save({"keys": stepped(list(filter(fits, [None, *PRESETS])), preset, step)})

    def _ask(self, action: str) -> None:
        self.on_next_key = partial(self._bind, action)

    def _bind(self, action: str, pressed: str) -> None:
        """It replaces the action's first key. An action that had it gets that key instead."""
        try:
            (key,) = bindings.Keys().parse(pressed)
        except ValueError:
            raise TetrisError("That key cannot be used. Press one without Ctrl or Shift.") from None
        old = list(self._bound[action])
        changes = {action: (key, *(k for k in (old if key in old else old[1:]) if k != key))}
        for other, keys in self._bound.items():
            if other != action and key in keys:
                changes[other] = tuple(k for k in keys if k != key) or tuple(old[:1])
                if not changes[other]:
                    raise TetrisError(f"That is the only key for {_label(other)}. Press another.")
                self.menu.message = f"{_label(other)} now has: {_names(changes[other])}"
        preset = {"keys": MODERN_KEYS} if self._has_modern_keys and action in ACTIONS else {}
        self._save({**preset, **{f"keys.{name}": keys for name, keys in changes.items()}})

    def _reset(self) -> None:
        actions = SHARED_KEYBOARD if _PLAYERS[self._player] else ACTIONS
        self._save(dict.fromkeys(f"keys.{action}" for action in actions))


def _names(keys: Sequence[str]) -> str:
    arrows = ("left", "right", "up", "down")
    return "  ".join(key.capitalize() + " arrow" * (key in arrows) for key in keys)


def _label(action: str) -> str:
    return _LABELS.get(action.rpartition(".")[2], action)
