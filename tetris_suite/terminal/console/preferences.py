"""Define the console's settings, and hold the values in force."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from tetris_suite.base.setting_types import (
    Choice,
    Number,
    Setting,
    Switch,
    Text,
    did_you_mean,
    plain_name,
)
from tetris_suite.terminal.console.bindings import (
    ACTIONS,
    PRESETS,
    SHARED_KEYBOARD,
    Bindings,
    Keys,
    bind,
    bind_around,
    bind_shared_keyboard,
)
from tetris_suite.terminal.console.themes import THEMES, Colour, Theme

NORMAL = "normal"
"""At this speed of soft drop, a held key repeats as left and right do."""
INSTANT = "instant"
"""At this speed of soft drop, one press lands the piece, but does not lock it."""


class SoftDropSpeed:
    """A setting of this kind holds the speed of a soft drop."""

    allowed = f"{NORMAL}, {INSTANT}, or rows a second from 1 to 1000"

    def parse(self, value: object) -> float | str:
        """Return one of the two names, or a number. Raise ValueError for anything else."""
        name = plain_name(str(value))
        if name in (NORMAL, INSTANT):
            return name
        try:
            return Number(1, 1000).parse(value)
        except ValueError:
            hint = did_you_mean(name, (NORMAL, INSTANT))
            raise ValueError(f"{value!r} is not {self.allowed}{hint}") from None


STYLE_SETTINGS = (
    Setting("theme", Choice(tuple(THEMES)), "Colours"),
    Setting("keys", Choice(PRESETS), "A preset of keys"),
    Setting("ascii", Switch(), "Draw with ASCII only; automatic without UTF-8"),
    Setting("shadow", Switch(), "Show the ghost piece, where the falling one will land"),
    Setting("grid", Switch(), "Show a faint grid"),
)
CONSOLE_SETTINGS = (
    Setting("name", Text(), "Your name, as the others see it"),
    Setting("name2", Text(), "The second player's name, in versus on one keyboard"),
    *STYLE_SETTINGS,
    Setting("das", Number(0, 1000), "Milliseconds before a held key repeats (kitty protocol)"),
    Setting("arr", Number(0, 1000), "Milliseconds between repeats; 0 is at once (kitty protocol)"),
    Setting("soft-drop", SoftDropSpeed(), "The speed of a soft drop"),
    Setting("predict", Switch(), "Show each move at once, before the engine has answered"),
)
COLOUR = Setting("colour", Colour(), "Its colour, in place of the theme's")
KEY_SETTINGS = tuple(Setting(action, Keys(), "") for action in (*ACTIONS, *SHARED_KEYBOARD))


class Preferences(NamedTuple):
    """Preferences have a value for each of `CONSOLE_SETTINGS`, and the user's colours and keys."""

    name: str | None = None
    name2: str = "guest"
    theme: str = "default"
    keys: str = "quiz"
    ascii: bool = False
    shadow: bool = True
    grid: bool = True
    das: float = 170
    arr: float = 35
    soft_drop: float | str = NORMAL
    predict: bool = True
    colours: Mapping[str, str] = {}
    """The shapes whose colour is not the theme's."""
    bindings: Bindings = bind("quiz", rebound={})
    shared_keyboard: Bindings = SHARED_KEYBOARD

    @classmethod
    def of(cls, values: Mapping[str, Any], *, preset_gives_way: bool = False) -> "Preferences":
        """Make preferences of checked values, named as in `theme`, `T.colour` and `keys.left`.

        Raise ValueError if a key is bound twice. With `preset_gives_way`, the preset first gives up
        the keys that the user has taken.
        """
        given = [setting for setting in CONSOLE_SETTINGS if setting.name in values]
        plain = cls(**{setting.attribute: values[setting.name] for setting in given})
        colours = {
            name.removesuffix(".colour"): value
            for name, value in values.items()
            if name.endswith(".colour")
        }
        bind_preset = bind_around if preset_gives_way else bind
        bindings = bind_preset(plain.keys, _rebound(ACTIONS, values))
        shared = bind_shared_keyboard(bindings, _rebound(SHARED_KEYBOARD, values))
        return plain._replace(colours=colours, bindings=bindings, shared_keyboard=shared)

    def values(self) -> dict[str, object]:
        """Return every value that is set, under the name that `of` takes."""
        values = {setting.name: getattr(self, setting.attribute) for setting in CONSOLE_SETTINGS}
        for action, keys in {**self.bindings, **self.shared_keyboard}.items():
            values[f"keys.{action}"] = keys
        for shape, colour in self.palette.shapes.items():
            values[f"{shape}.colour"] = colour
        return {name: value for name, value in values.items() if value not in (None, "", ())}

    @property
    def palette(self) -> Theme:
        """Return the theme, with the user's own colours."""
        theme = THEMES[self.theme]
        return theme._replace(shapes={**theme.shapes, **self.colours})


def _rebound(actions: Iterable[str], values: Mapping[str, Any]) -> Bindings:
    return {action: values[f"keys.{action}"] for action in actions if f"keys.{action}" in values}
