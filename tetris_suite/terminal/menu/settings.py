"""This module changes the console's settings. Each change is saved in config.toml at once."""

from collections.abc import Iterable, Sequence
from functools import partial

from tetris_suite.base.setting_types import spell
from tetris_suite.terminal.console.pictures import picture
from tetris_suite.terminal.console.preferences import INSTANT, NORMAL
from tetris_suite.terminal.console.style import Style
from tetris_suite.terminal.console.themes import THEMES
from tetris_suite.terminal.console.tiles import USUAL
from tetris_suite.terminal.menu.keys import KeysScreen
from tetris_suite.terminal.menu.screen import (
    Menu,
    MenuRow,
    MenuScreen,
    SidePanel,
    TextBox,
    stepped,
)

_KITTY_ONLY = "It needs a terminal that reports key releases, such as kitty or iTerm2."
# The arrows step through these values, and through the user's own if that is another.
_REPEAT_DELAYS = range(0, 501, 10)
_REPEAT_RATES = range(0, 201, 5)
_SOFT_DROP_SPEEDS = (10, 20, 40, 80)
_PREVIEW = (
    "....TTT...",
    ".....T....",
    "IZZ.......",
    "I.ZZ....SS",
    "IJ..tttSSL",
    "IJJJ.t.LLL",
)
"""A capital is a block of that shape, and a small letter is its ghost piece."""


class SettingsScreen(MenuScreen):
    """This screen has a row for each setting, beside a small board that shows their effect."""

    title = "Settings"
    verb = "change"

    def rows(self) -> list[MenuRow]:
        preferences = self.menu.config.preferences
        name = preferences.name or "(your login)"
        about_keys = "Change a key by pressing the new one."
        about_delay = f"The wait before a held key repeats. {_KITTY_ONLY}"
        about_rate = f"The time between repeats. {_KITTY_ONLY}"
        return [
            MenuRow(["Name", name], "What others see.", on_enter=self._open_name),
            self._theme_row(),
            MenuRow(["Keys", "..."], about_keys, on_enter=self._open_keys),
            self._time_row("das", "Repeat delay", about_delay, preferences.das, _REPEAT_DELAYS),
            self._time_row("arr", "Repeat rate", about_rate, preferences.arr, _REPEAT_RATES),
            self._soft_drop_row(),
            self._switch_row("shadow", "Ghost piece", "Shows where the falling piece will land."),
            self._switch_row("grid", "Grid", "A dot in each empty cell."),
        ]

    def panel(self, style: Style) -> SidePanel:
        return SidePanel("Preview", picture(style, _PREVIEW, USUAL))

    def _open_name(self) -> None:
        self.menu.open(_NameScreen(self.menu))

    def _open_keys(self) -> None:
        self.menu.open(KeysScreen(self.menu))

    def _theme_row(self) -> MenuRow:
        config = self.menu.config
        # With no theme in the file, the menu chooses one by the rules.
        theme = config.preferences.theme if "theme" in config.sources else None

        def change(step: int) -> None:
            self.menu.save_settings({"theme": stepped([None, *THEMES], theme, step)})

        about = "Colours. Automatic is default, or modern under modern rules."
        return MenuRow(["Theme", theme or "automatic"], about, on_step=change)

    def _switch_row(self, name: str, label: str, about: str) -> MenuRow:
        is_on = self.menu.config.preferences.values()[name]

        def change(step: int) -> None:
            self.menu.save_settings({name: not is_on})

        return MenuRow([label, spell(is_on)], about, on_step=change)

    def _time_row(
        self, name: str, label: str, about: str, milliseconds: float, usual: Iterable[float]
    ) -> MenuRow:
        shown = f"{spell(milliseconds)} ms" if milliseconds else "instant"
        scale = sorted({*usual, milliseconds})
        change = partial(self._step_along, scale, name, milliseconds)
        return MenuRow([label, shown], about, on_step=change)

    def _soft_drop_row(self) -> MenuRow:
        speed = self.menu.config.preferences.soft_drop
        numbers: set[float] = set(_SOFT_DROP_SPEEDS)
        if isinstance(speed, str):
            shown = speed
        else:
            shown = f"{spell(speed)} rows/s"
            numbers.add(speed)
        scale = [NORMAL, *sorted(numbers), INSTANT]
        change = partial(self._step_along, scale, "soft-drop", speed)
        about = "How fast a piece goes down while you hold the key."
        return MenuRow(["Soft drop", shown], about, on_step=change)

    def _step_along(self, scale: Sequence[object], name: str, value: object, step: int) -> None:
        """Save a setting's next value on a scale. A scale stops at each end."""
        index = scale.index(value) + step
        if 0 <= index < len(scale):
            self.menu.save_settings({name: scale[index]})


class _NameScreen(MenuScreen):
    """This screen asks for the user's name."""

    title = "Your name"
    verb = "done"

    def __init__(self, menu: Menu) -> None:
        super().__init__(menu)
        self._name = TextBox(menu.config.preferences.name or "")

    def rows(self) -> list[MenuRow]:
        about = "Leave it empty to use your login."
        return [MenuRow(cells=(), about=about, on_enter=self._finish, text_box=self._name)]

    def _finish(self) -> None:
        self.menu.save_settings({"name": self._name.text.strip() or None})
        self.menu.back()
