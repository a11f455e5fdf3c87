"""This module changes a key by having the user press the new one.

There are three sets of keys: one for playing alone, and one for each of two players who share a
keyboard. Here an action is named as it is after `keys.` in config.toml, such as `left` or
`player2.left`.
"""

from collections.abc import Sequence
from functools import partial

from tetris_suite.base.errors import TetrisError
from tetris_suite.screens.actions import KeyAction
from tetris_suite.terminal.console import bindings
from tetris_suite.terminal.console.bindings import ACTIONS, PRESETS, SHARED_KEYBOARD, Bindings
from tetris_suite.terminal.console.preferences import Preferences
from tetris_suite.terminal.menu.game_form import usual_look
from tetris_suite.terminal.menu.play import PlayForm
from tetris_suite.terminal.menu.screen import Menu, MenuRow, MenuScreen, stepped

_LABELS: dict[str, str] = {
    KeyAction.LEFT: "Left",
    KeyAction.RIGHT: "Right",
    KeyAction.DOWN: "Soft drop",
    KeyAction.DROP: "Hard drop",
    KeyAction.ROTATE: "Rotate",
    KeyAction.CCW: "Rotate CCW",
    KeyAction.FLIP: "Half turn",
    KeyAction.HOLD: "Hold",
    KeyAction.ONE: "Pick 1",
    KeyAction.TWO: "Pick 2",
    KeyAction.THREE: "Pick 3",
    KeyAction.UNDO: "Undo",
    KeyAction.HINT: "Hint",
    KeyAction.PAUSE: "Pause",
    KeyAction.RESTART: "Restart",
    KeyAction.HELP: "Help",
    KeyAction.QUIT: "Quit",
}
_ALONE = "Alone"
_PREFIX_OF_PLAYER = {_ALONE: "", "Left player": "player1.", "Right player": "player2."}
_ARROWS = ("left", "right", "up", "down")


class KeysScreen(MenuScreen):
    """This screen has a row for each action of one set of keys."""

    title = "Keys"
    verb = "change"

    def __init__(self, menu: Menu) -> None:
        super().__init__(menu)
        self._player = _ALONE
        self._rules = PlayForm(menu).answers()["rules"]

    def rows(self) -> list[MenuRow]:
        about_player = "Two players at one keyboard each have keys of their own."
        rows = [MenuRow(["For", self._player], about_player, on_step=self._step_player)]
        if self._player == _ALONE:
            preset = self._chosen_preset or "automatic"
            about_preset = "Automatic is quiz, or arrows under modern rules."
            rows.append(MenuRow(["Preset", preset], about_preset, on_step=self._step_preset))

        bound = self._bound
        for name, label in _LABELS.items():
            action = _PREFIX_OF_PLAYER[self._player] + name
            if action not in bound:
                continue
            if self.on_next_key and self.cursor == len(rows):
                keys = "press a key"
                about = "Press the new key."
            else:
                keys = _key_names(bound[action]) or "(none)"
                about = "Press Enter, and then the new key."
            rows.append(MenuRow([label, keys], about, on_enter=partial(self._ask, action)))

        about_reset = "Undo your changes to these keys."
        rows.append(MenuRow(["Reset", ""], about_reset, on_enter=self._reset))
        return rows

    @property
    def _chosen_preset(self) -> str | None:
        """This is None if the user has chosen none, which the screen calls automatic."""
        config = self.menu.config
        return config.preferences.keys if "keys" in config.sources else None

    @property
    def _automatic_preset(self) -> str | None:
        """The Play screen would bring this preset for its rules, so its keys are the ones shown."""
        return usual_look(self.menu.config, self._rules).get("keys")

    @property
    def _bound(self) -> Bindings:
        """The screen shows these keys. No two of their actions may share one."""
        preferences = self.menu.config.preferences
        if self._player != _ALONE:
            return preferences.shared_keyboard
        if self._automatic_preset:
            return bindings.bind_around(self._automatic_preset, self._own_keys)
        return preferences.bindings

    @property
    def _own_keys(self) -> Bindings:
        """The user has bound these keys themselves, for playing alone."""
        config = self.menu.config
        bound = config.preferences.bindings
        return {action: bound[action] for action in ACTIONS if f"keys.{action}" in config.sources}

    def _step_player(self, step: int) -> None:
        self._player = stepped(list(_PREFIX_OF_PLAYER), self._player, step)

    def _step_preset(self, step: int) -> None:
        usable = [preset for preset in (None, *PRESETS) if self._fits_own_keys(preset)]
        self.menu.save_settings({"keys": stepped(usable, self._chosen_preset, step)})

    def _fits_own_keys(self, preset: str | None) -> bool:
        """Say whether a preset leaves free every key that the user has bound themselves."""
        return not bindings.actions_in_the_way(preset or Preferences().keys, self._own_keys)

    def _ask(self, action: str) -> None:
        self.on_next_key = partial(self._bind, action)

    def _bind(self, action: str, pressed: str) -> None:
        """Make the pressed key the action's first, in place of the old one, and save that."""
        try:
            (key,) = bindings.Keys().parse(pressed)
        except ValueError:
            raise TetrisError("That key cannot be used. Press one without Ctrl or Shift.") from None

        old_keys = self._bound[action]
        kept_keys = _without(key, old_keys) if key in old_keys else old_keys[1:]
        changes: dict[str, Sequence[str]] = {action: (key, *kept_keys)}

        for other, others_keys in self._bound.items():
            if other == action or key not in others_keys:
                continue
            # An action that loses its only key gets the one that was just given up.
            new_keys = _without(key, others_keys) or tuple(old_keys[:1])
            if not new_keys:
                raise TetrisError(f"That is the only key for {_label(other)}. Press another.")
            changes[other] = new_keys
            self.menu.message = f"{_label(other)} now has: {_key_names(new_keys)}"
        if self._player == _ALONE and self._automatic_preset:
            changes = self._fit_for_other_rules(changes)
        self.menu.save_settings({f"keys.{name}": keys for name, keys in changes.items()})

    def _fit_for_other_rules(self, changes: Bindings) -> dict[str, Sequence[str]]:
        """Add to changes that were made on the automatic preset, so that they suit the default too.

        An action whose default keys are now taken gets those that the screen shows for it.
        """
        fitted = dict(changes)
        default = Preferences().keys
        while clashing := bindings.actions_in_the_way(default, {**self._own_keys, **fitted}):
            fitted.update({action: self._bound[action] for action in clashing})
        return fitted

    def _reset(self) -> None:
        actions = ACTIONS if self._player == _ALONE else SHARED_KEYBOARD
        self.menu.save_settings({f"keys.{action}": None for action in actions})


def _without(key: str, keys: Sequence[str]) -> tuple[str, ...]:
    return tuple(other for other in keys if other != key)


def _key_names(keys: Sequence[str]) -> str:
    names = []
    for key in keys:
        name = key.capitalize()
        if key in _ARROWS:
            name += " arrow"
        names.append(name)
    return "  ".join(names)


def _label(action: str) -> str:
    _player, _, name = action.rpartition(".")
    return _LABELS.get(name, action)
