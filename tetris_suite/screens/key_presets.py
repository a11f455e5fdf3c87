"""This module has the presets of keys, for the console and the page alike.

Actions and keys are named as in config.toml. They are plain strings here, because the launcher
reads this module, and importing `actions` would delay it.
"""

DEFAULT_PRESET = "quiz"
PRESET_FOR_RULES = {"modern": "arrows"}
"""Someone who has chosen no preset gets this one in the menu and on the page."""

_QUIZ = {
    "left": "z left",
    "right": "x right",
    "down": "/ down",
    "rotate": "' up",
    "ccw": ";",
    "flip": "l",
    "drop": "space",
    "hold": "c",
    "one": "1",
    "two": "2",
    "three": "3",
    "pause": "p",
    "menu": "escape",
    "restart": "r",
    "help": "?",
    "quit": "q",
    "undo": "u",
    "hint": "h",
}
"""The default preset. Blanks separate an action's keys."""

# Each preset's changes to the default one.
_CHANGES = {
    "quiz": {},
    "arrows": {
        "left": "left",
        "right": "right",
        "down": "down",
        "rotate": "up x",
        "ccw": "z",
        "flip": "a",
    },
    "wasd": {
        "left": "a left",
        "right": "d right",
        "down": "s down",
        "rotate": "w up",
        "ccw": "e",
        "flip": "f",
    },
    "vi": {
        "left": "h left",
        "right": "l right",
        "down": "j down",
        "rotate": "k up",
        "ccw": "u",
        "flip": "i",
        "undo": "b",
        "hint": "t",
    },
    "qwertz": {"left": "y left", "down": "- down", "rotate": "ä up", "ccw": "ö"},
    "azerty": {
        "left": "w left",
        "down": "! down",
        "rotate": "ù up",
        "ccw": "m",
        "one": "& 1",
        "two": "é 2",
        "three": '" 3',
        "help": "? ,",
    },
    "cyrillic": {
        "left": "я left z",
        "right": "ч right x",
        "down": ". down /",
        "rotate": "э up '",
        "ccw": "ж ;",
        "flip": "д l",
        "hold": "с c",
        "pause": "з p",
        "restart": "к r",
        "quit": "й q",
        "help": "? ,",
        "undo": "г u",
        "hint": "р h",
    },
}
NATIONAL_PRESETS = ("qwertz", "azerty", "cyrillic")
"""These keep the quiz's keys where they lie on the keyboard, whatever is printed there."""

KEY_PRESETS = {
    preset: {action: tuple(keys.split()) for action, keys in (_QUIZ | changes).items()}
    for preset, changes in _CHANGES.items()
}
"""Each preset has one or more keys for every action."""
