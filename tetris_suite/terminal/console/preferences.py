"""The console's settings. This imports no prompt_toolkit, so the launcher can check it."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from tetris_suite.base.setting_types import Choice, Number, Setting, Switch, Text
from tetris_suite.terminal.console.bindings import (
    ACTIONS,
    PRESETS,
    SHARED_KEYBOARD,
    Bindings,
    Keys,
    bind,
    bind_shared_keyboard,
)
from tetris_suite.terminal.console.soft_drop import NORMAL, SoftDropSpeed
from tetris_suite.terminal.console.themes import THEMES, Colour, Theme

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
    bindings: Bindings = bind("quiz", {})
    shared_keyboard: Bindings = SHARED_KEYBOARD

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> "Preferences":
        """From checked values, by names such as `theme`, `T.colour` and `keys.left`.

        Raises ValueError if a key is bound twice.
        """
        plain = cls(**{s.attribute: values[s.name] for s in CONSOLE_SETTINGS if s.name in values})
        rebound = {a: values[f"keys.{a}"] for a in ACTIONS if f"keys.{a}" in values}
        colours = {name[0]: value for name, value in values.items() if name.endswith(".colour")}
        players = {a: values[f"keys.{a}"] for a in SHARED_KEYBOARD if f"keys.{a}" in values}
        bindings = bind(plain.keys, rebound)
        shared = bind_shared_keyboard(bindings, players)
        return plain._replace(colours=colours, bindings=bindings, shared_keyboard=shared)

    def values(self) -> dict[str, object]:
        """The inverse of `of`. It leaves out what is unset."""
        values = {s.name: getattr(self, s.attribute) for s in CONSOLE_SETTINGS}
        values |= {
            f"keys.{a}": keys for a, keys in {**self.bindings, **self.shared_keyboard}.items()
        }
        values |= {f"{shape}.colour": colour for shape, colour in self.palette.shapes.items()}
        return {name: value for name, value in values.items() if value not in (None, "", ())}

    @property
    def palette(self) -> Theme:
        theme = THEMES[self.theme]
        return theme._replace(shapes={**theme.shapes, **self.colours})
