"""Which key does what."""

from collections.abc import Mapping, Sequence

from tetris_suite.base.setting_types import did_you_mean

Bindings = Mapping[str, Sequence[str]]
"""Each action's keys. The first is the one that a short hint shows.

`flip` and `menu` may have none.
"""

NAMED_KEYS = (
    *("left", "right", "up", "down", "space", "enter", "tab", "escape", "backspace"),
    *("insert", "delete", "home", "end", "pageup", "pagedown"),
    *(f"f{number}" for number in range(1, 13)),
)
_OTHER_NAMES = {" ": "space", "esc": "escape", "return": "enter"}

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
}
ACTIONS = tuple(_QUIZ)
_GIVING_WAY = ("flip", "menu")
"""Users' files may be older than these actions, so their default keys give way to any other use."""

# The three national presets keep the quiz's keys where they lie on the keyboard.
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
    },
}
PRESETS = tuple(_CHANGES)

_ROOM_ACTIONS = ("pause", "menu", "restart", "help", "quit")
_OWN_ACTIONS = [action for action in ACTIONS if action not in _ROOM_ACTIONS]
_SHARED_KEYBOARD = {
    "player1": "a d s w e f space c 1 2 3",
    "player2": "left right down up . ; enter / 8 9 0",
}
"""Two players at one keyboard, each with a key for each of `_OWN_ACTIONS`."""
SHARED_KEYBOARD: Bindings = {
    f"{player}.{action}": (key,)
    for player, keys in _SHARED_KEYBOARD.items()
    for action, key in zip(_OWN_ACTIONS, keys.split(), strict=True)
}


class Keys:
    """The kind of a setting that holds one key or a list of them."""

    allowed = "one character, or one of " + ", ".join(NAMED_KEYS[:15]) + ", f1 to f12"

    def parse(self, value: object) -> tuple[str, ...]:
        keys = value if isinstance(value, list) else [value]
        if not keys:
            raise ValueError("the list is empty; give at least one key")
        return tuple(dict.fromkeys(map(self._one, keys)))

    def _one(self, value: object) -> str:
        key = str(value).lower()
        key = _OTHER_NAMES.get(key, key)
        if key in NAMED_KEYS or (len(key) == 1 and key.isprintable()):
            return key
        raise ValueError(f"{value!r} is not {self.allowed}{did_you_mean(key, NAMED_KEYS)}")


def bind(preset: str, rebound: Bindings) -> Bindings:
    """Raises ValueError if a key is bound twice."""
    keys = {action: tuple(text.split()) for action, text in (_QUIZ | _CHANGES[preset]).items()}
    return _without_clash(_with_defaults(keys, rebound))


def bind_shared_keyboard(bindings: Bindings, rebound: Bindings) -> Bindings:
    """Both players' keys, by names such as `player1.left`. Raises ValueError."""
    common = {action: bindings[action] for action in _ROOM_ACTIONS}
    bound = _with_defaults(SHARED_KEYBOARD, {**common, **rebound})
    players = {action: bound[action] for action in SHARED_KEYBOARD}
    # With the default keys, a clash matters only to someone who plays on a shared keyboard.
    if any(keys != SHARED_KEYBOARD[action] for action, keys in rebound.items()):
        bind_two_players(bindings, players)
    return players


def bind_two_players(bindings: Bindings, players: Bindings) -> list[Bindings]:
    """Each one's keys, with those for pause, menu, restart, help and quit. Raises ValueError."""
    common = {action: bindings[action] for action in _ROOM_ACTIONS}
    if common["menu"] == (_QUIZ["menu"],):
        common["menu"] = _with_defaults({"menu": common["menu"]}, players)["menu"]
    _without_clash({**common, **players})
    return [
        {action: players[f"{player}.{action}"] for action in _OWN_ACTIONS} | common
        for player in _SHARED_KEYBOARD
    ]


def _with_defaults(defaults: Bindings, rebound: Bindings) -> Bindings:
    taken = {key for keys in rebound.values() for key in keys}
    return {
        action: () if action.endswith(_GIVING_WAY) and taken.intersection(keys) else keys
        for action, keys in defaults.items()
    } | dict(rebound)


def _without_clash(bound: Bindings) -> Bindings:
    taken: dict[str, str] = {}
    for action, own in bound.items():
        for key in own:
            if taken.setdefault(key, action) != action:
                raise ValueError(
                    f"the key {key!r} is bound to both {taken[key]} and {action}; "
                    "give one of them another key"
                )
    return bound
