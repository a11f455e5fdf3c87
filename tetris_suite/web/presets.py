"""Gives the page the console's presets of keys and its themes, as the script `/presets.js`.

A terminal knows a key only by what it types. A browser also knows its place, by a code such as
`KeyZ`, and the page goes by that, so that a preset lies under the same fingers on every layout.
`presets.d.ts` describes the script.
"""

from tetris_suite.screens.key_presets import (
    DEFAULT_PRESET,
    KEY_PRESETS,
    NATIONAL_PRESETS,
    PRESET_FOR_RULES,
)
from tetris_suite.screens.themes import SHAPE_COLOURS
from tetris_suite.web.messages import to_json

_CODES_OF_NAMED_KEYS = {
    "left": "ArrowLeft",
    "right": "ArrowRight",
    "up": "ArrowUp",
    "down": "ArrowDown",
    "space": "Space",
    "escape": "Escape",
}
_CODES_OF_SIGNS = {"/": "Slash", "'": "Quote", ";": "Semicolon"}
_OTHER_MOVED_LETTERS = {
    "qwertz": {"KeyY": "z"},
    "azerty": {"KeyQ": "a", "KeyA": "q", "KeyW": "z", "KeyM": ","},
}
"""These layouts differ from a US one here too, where their presets do not show it."""


def presets_script() -> bytes:
    """Return the source of a module that exports the tables."""
    default = _keys_of(DEFAULT_PRESET)
    changes = {}
    for preset in KEY_PRESETS:
        keys = _keys_of(preset)
        changes[preset] = {
            action: keys[action] for action in keys if keys[action] != default[action]
        }
    tables = {
        "DEFAULT_KEYS": default,
        "PRESETS": changes,
        "PRESET_FOR_RULES": PRESET_FOR_RULES,
        "LAYOUTS": {preset: _layout_of(preset) for preset in NATIONAL_PRESETS},
        "THEMES": SHAPE_COLOURS,
    }
    lines = [f"export const {name} = {to_json(table)};\n" for name, table in tables.items()]
    return "".join(lines).encode()


def _keys_of(preset: str) -> dict[str, list[str]]:
    """Return a preset's keys as codes. A national one is for one layout, so its characters stay."""
    as_code = _code_of_named_key if preset in NATIONAL_PRESETS else _code_of
    return {action: list(map(as_code, keys)) for action, keys in KEY_PRESETS[preset].items()}


def _code_of_named_key(key: str) -> str:
    return _CODES_OF_NAMED_KEYS.get(key, key)


def _code_of(key: str) -> str:
    """Return a key's place on a US keyboard. A `?` needs Shift, and so stays a character."""
    if key in _CODES_OF_NAMED_KEYS:
        return _CODES_OF_NAMED_KEYS[key]
    if key.isalpha():
        return f"Key{key.upper()}"
    if key.isdigit():
        return f"Digit{key}"
    return _CODES_OF_SIGNS.get(key, key)


def _layout_of(preset: str) -> dict[str, str]:
    """Return what the keys type on a national preset's keyboard, where a US one differs."""
    layout = dict(_OTHER_MOVED_LETTERS.get(preset, {}))
    for action, (us_key, *_) in KEY_PRESETS[DEFAULT_PRESET].items():
        key = KEY_PRESETS[preset][action][0]
        if key != us_key:
            layout[_code_of(us_key)] = key
    return layout
