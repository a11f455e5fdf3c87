"""A screen of choices that make up one command, such as `tetris play --mode sprint`."""

from collections.abc import Mapping
from functools import partial
from typing import NamedTuple

from tetris_suite.terminal.config.settings_file import Config
from tetris_suite.terminal.console.bindings import ACTIONS
from tetris_suite.terminal.menu import memory
from tetris_suite.terminal.menu.screen import Menu, Row, Screen, stepped


class Option(NamedTuple):
    name: str
    label: str
    values: Mapping[str, str]
    """For each value, its name on the screen; then, after a colon, a sentence about it."""
    default: str = ""


MODERN_KEYS = "arrows"
RULES = Option(
    "rules",
    "Rules",
    {
        "classic": "classic: One preview, and a point for each edge that a piece touches.",
        "modern": "modern: Hold, five previews, wall kicks and T-spins.",
    },
)
MODE = Option(
    "mode",
    "Mode",
    {
        "marathon": "marathon: Play until the stack reaches the top.",
        "sprint": "sprint: Clear 40 lines as fast as you can.",
        "ultra": "ultra: Score all that you can in two minutes.",
    },
)
MATCHES = {
    "none": "garbage: Clear lines to send rows to a rival. The last board standing wins.",
    "live": "live duel: Pick your rival's pieces while you both play.",
    "turns": "duel in turns: One plays while the other picks the pieces. The higher score wins.",
}


def numbers(name: str, label: str, about: str, usual: range, default: int) -> Option:
    values = {str(number): f"{number}: {about}" for number in sorted({*usual, default})}
    return Option(name, label, values, str(default))


def mode_for(duel: str, default: str = "") -> Option:
    """A duel in turns is won by score, so it has no sprint."""
    values = {
        mode: text for mode, text in MODE.values.items() if (duel, mode) != ("turns", "sprint")
    }
    return MODE._replace(values=values, default=default)


def has_own_keys(config: Config) -> bool:
    return bool(config.sources.keys() & {"keys", *(f"keys.{action}" for action in ACTIONS)})


def modern_look(config: Config, rules: str | None) -> list[str]:
    """The options for modern rules' usual keys and colours, unless the user has set their own."""
    if rules != "modern":
        return []
    has_colours = "theme" in config.sources or config.preferences.colours
    return ["--keys", MODERN_KEYS] * (not has_own_keys(config)) + ["--theme", "modern"] * (
        not has_colours
    )


class GameForm(Screen):
    """Enter on any row runs the command. The choices are remembered."""

    verb = "start"
    about = ""

    def __init__(self, menu: Menu) -> None:
        super().__init__(menu)
        self._chosen = memory.recall()

    def options(self) -> list[Option]:
        raise NotImplementedError

    def command(self) -> list[str]:
        raise NotImplementedError

    def value(self, option: Option) -> str:
        choices = self._chosen.get(self._key(option), ""), option.default, *option.values
        return next(value for value in choices if value in option.values)

    def values(self) -> dict[str, str]:
        return {option.name: self.value(option) for option in self.options()}

    def rows(self) -> list[Row]:
        command = self.command()
        rows = [Row(["Start"], self.about, command)]
        for option in self.options():
            shown, _, about = option.values[self.value(option)].partition(": ")
            rows.append(
                Row([option.label, shown], about, command, step=partial(self._step, option))
            )
        return rows

    def _step(self, option: Option, step: int) -> None:
        value = self._chosen[self._key(option)] = stepped(
            [*option.values], self.value(option), step
        )
        memory.remember(self._key(option), value)

    def _key(self, option: Option) -> str:
        return f"{self.title}.{option.name}".lower()
