"""Decide which key does what, from a preset and the keys that the user has rebound.

Actions are named as in config.toml. They are plain strings here, because the launcher reads this
module, and importing `screens.actions` would delay it.
"""

from collections.abc import Mapping, Sequence

from tetris_suite.base.setting_types import did_you_mean
from tetris_suite.screens.key_presets import DEFAULT_PRESET, KEY_PRESETS

Bindings = Mapping[str, Sequence[str]]
"""Each action's keys. A short hint shows the first. Those in `_GIVING_WAY` may have none."""

_KEYS_BY_WORD = (
    *("left", "right", "up", "down", "space", "enter", "tab", "escape", "backspace"),
    *("insert", "delete", "home", "end", "pageup", "pagedown"),
)
NAMED_KEYS = (*_KEYS_BY_WORD, *(f"f{number}" for number in range(1, 13)))
_OTHER_NAMES = {" ": "space", "esc": "escape", "return": "enter"}

PRESETS = tuple(KEY_PRESETS)
_DEFAULT_KEYS = KEY_PRESETS[DEFAULT_PRESET]
ACTIONS = tuple(_DEFAULT_KEYS)
_GIVING_WAY = ("flip", "menu", "undo", "hint")
"""One can play without these actions, so their default keys give way to any other use."""

_COMMON_ACTIONS = ("pause", "menu", "restart", "help", "quit")
"""Two players at one keyboard have these actions in common."""
_IN_PRACTICE = ("undo", "hint")
"""Practice has one board, so two players never need these."""
_OWN_ACTIONS = [action for action in ACTIONS if action not in (*_COMMON_ACTIONS, *_IN_PRACTICE)]
_PLAYERS_KEYS = {
    "player1": "a d s w e f space c 1 2 3",
    "player2": "left right down up . ; enter / 8 9 0",
}
"""Each player has one key for each of `_OWN_ACTIONS`, in that order."""
SHARED_KEYBOARD: Bindings = {
    f"{player}.{action}": (key,)
    for player, keys in _PLAYERS_KEYS.items()
    for action, key in zip(_OWN_ACTIONS, keys.split(), strict=True)
}
"""The default keys of two players at one keyboard, by names such as `player1.left`."""


class Keys:
    """A setting of this kind holds one key or a list of them."""

    allowed = f"one character, or one of {', '.join(_KEYS_BY_WORD)}, f1 to f12"

    def parse(self, value: object) -> tuple[str, ...]:
        """Return the names of the keys, without repeats. Raise ValueError for an unknown one."""
        values = value if isinstance(value, list) else [value]
        if not values:
            raise ValueError("the list is empty; give at least one key")
        keys = [self._parse_one(each) for each in values]
        return tuple(dict.fromkeys(keys))

    def _parse_one(self, value: object) -> str:
        key = str(value).lower()
        key = _OTHER_NAMES.get(key, key)
        if key in NAMED_KEYS or (len(key) == 1 and key.isprintable()):
            return key
        raise ValueError(f"{value!r} is not {self.allowed}{did_you_mean(key, NAMED_KEYS)}")


def bind(preset: str, rebound: Bindings) -> Bindings:
    """Return a preset's keys with the user's changes. Raise ValueError if a key is bound twice."""
    bindings = _with_defaults(KEY_PRESETS[preset], rebound)
    _check_for_clash(bindings)
    return bindings


def bind_around(preset: str, rebound: Bindings) -> Bindings:
    """Return a preset's keys with changes that the user made without that preset in mind.

    The preset gives up each key that the user has taken. An action that is left with none gets the
    default preset's, if those are free. Otherwise this raises ValueError, as `bind` does.
    """
    taken = _keys_in(rebound)
    own_keys = KEY_PRESETS[preset]
    in_use = taken | _keys_in(own_keys)
    adjusted = dict(rebound)
    for action in actions_in_the_way(preset, rebound):
        kept = tuple(key for key in own_keys[action] if key not in taken)
        spare = tuple(key for key in _DEFAULT_KEYS[action] if key not in in_use)
        adjusted[action] = kept or spare or own_keys[action]
    return bind(preset, adjusted)


def actions_in_the_way(preset: str, rebound: Bindings) -> list[str]:
    """Return the actions to which the preset gives a key that the user has bound to another."""
    taken = _keys_in(rebound)
    return [
        action
        for action, keys in KEY_PRESETS[preset].items()
        if action not in (*rebound, *_GIVING_WAY) and taken.intersection(keys)
    ]


def bind_shared_keyboard(bindings: Bindings, rebound: Bindings) -> Bindings:
    """Return `SHARED_KEYBOARD` with the user's changes. Raise ValueError if those clash."""
    common = {action: bindings[action] for action in _COMMON_ACTIONS}
    bound = _with_defaults(SHARED_KEYBOARD, {**common, **rebound})
    players = {action: bound[action] for action in SHARED_KEYBOARD}
    # With the default keys, a clash matters only to someone who plays on a shared keyboard.
    if any(keys != SHARED_KEYBOARD[action] for action, keys in rebound.items()):
        bind_two_players(bindings, players)
    return players


def bind_two_players(bindings: Bindings, players: Bindings) -> list[Bindings]:
    """Return each player's own keys with the common ones. Raise ValueError if they clash."""
    common = {action: bindings[action] for action in _COMMON_ACTIONS}
    (default_menu_key,) = _DEFAULT_KEYS["menu"]
    if common["menu"] == (default_menu_key,) and default_menu_key in _keys_in(players):
        common["menu"] = ()
    _check_for_clash({**common, **players})
    both: list[Bindings] = []
    for player in _PLAYERS_KEYS:
        own = {action: players[f"{player}.{action}"] for action in _OWN_ACTIONS}
        both.append(own | common)
    return both


def _keys_in(bindings: Bindings) -> set[str]:
    return set().union(*bindings.values())


def _with_defaults(defaults: Bindings, rebound: Bindings) -> Bindings:
    taken = _keys_in(rebound)
    bindings = dict(defaults)
    for action, keys in defaults.items():
        if action.endswith(_GIVING_WAY) and taken.intersection(keys):
            bindings[action] = ()
    bindings.update(rebound)
    return bindings


def _check_for_clash(bindings: Bindings) -> None:
    action_of: dict[str, str] = {}
    for action, keys in bindings.items():
        for key in keys:
            first_action = action_of.setdefault(key, action)
            if first_action != action:
                raise ValueError(
                    f"the key {key!r} is bound to both {first_action} and {action}; "
                    "give one of them another key"
                )
