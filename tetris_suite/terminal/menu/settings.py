"""The console's settings. Each change is saved at once."""

from collections.abc import Mapping, Sequence
from functools import partial

from tetris_suite.base.setting_types import spell
from tetris_suite.terminal.config.settings_writer import save
from tetris_suite.terminal.console.pictures import picture
from tetris_suite.terminal.console.soft_drop import INSTANT, NORMAL
from tetris_suite.terminal.console.style import Style
from tetris_suite.terminal.console.themes import THEMES
from tetris_suite.terminal.console.tiles import USUAL
from tetris_suite.terminal.menu.keys import Keys
from tetris_suite.terminal.menu.screen import Field, Panel, Prompt, Row, Screen, stepped

_KITTY_ONLY = "It needs a terminal that reports key releases, such as kitty or iTerm2."
_PREVIEW = (
    "....TTT...",
    ".....T....",
    "IZZ.......",
    "I.ZZ....SS",
    "IJ..tttSSL",
    "IJJJ.t.LLL",
)


class Settings(Screen):
    title = "Settings"
    verb = "change"

    def rows(self) -> list[Row]:
        config, preferences = self.menu.config, self.menu.config.preferences
        theme = preferences.theme if "theme" in config.sources else None
        about_theme = "Colours. Automatic is default, or modern under modern rules."
        about_das = f"The wait before a held key repeats. {_KITTY_ONLY}"
        about_arr = f"The time between repeats. {_KITTY_ONLY}"
        return [
            Row(["Name", preferences.name or "(your login)"], "What others see.", enter=self._ask),
            Row(
                ["Theme", theme or "automatic"],
                about_theme,
                step=lambda step: self._save({"theme": stepped([None, *THEMES], theme, step)}),
            ),
            Row(["Keys", "..."], "Change a key by pressing the new one.", enter=self._open_keys),
            self._time("das", "Repeat delay", about_das, range(0, 510, 10)),
            self._time("arr", "Repeat rate", about_arr, range(0, 205, 5)),
            self._soft_drop(),
            self._switch("shadow", "Ghost piece", "Shows where the falling piece will land."),
            self._switch("grid", "Grid", "A dot in each empty cell."),
        ]

    def panel(self, style: Style) -> Panel:
        return Panel("Preview", picture(style, _PREVIEW, USUAL))

    def _switch(self, name: str, label: str, about: str) -> Row:
        is_on = self.menu.config.preferences.values()[name]
        return Row([label, spell(is_on)], about, step=lambda step: self._save({name: not is_on}))

    def _time(self, name: str, label: str, about: str, usual: Sequence[float]) -> Row:
        value = getattr(self.menu.config.preferences, name)
        step = partial(self._step, name, sorted({*usual, value}), value)
        return Row([label, f"{spell(value)} ms" if value else "instant"], about, step=step)

    def _soft_drop(self) -> Row:
        speed = self.menu.config.preferences.soft_drop
        is_number = not isinstance(speed, str)
        speeds = [NORMAL, *sorted({10, 20, 40, 80, *[speed] * is_number}), INSTANT]
        about = "How fast a piece goes down while you hold the key."
        step = partial(self._step, "soft-drop", speeds, speed)
        return Row(["Soft drop", spell(speed) + " rows/s" * is_number], about, step=step)

    def _step(self, name: str, values: Sequence[object], value: object, step: int) -> None:
        if 0 <= (index := values.index(value) + step) < len(values):
            self._save({name: values[index]})

    def _ask(self) -> None:
        field = Field(self.menu.config.preferences.name or "")
        about = "Leave it empty to use your login."
        self.menu.open(Prompt(self.menu, "Your name", about, field, self._save_name))

    def _save_name(self, name: str) -> None:
        self._save({"name": name.strip() or None})

    def _open_keys(self) -> None:
        self.menu.open(Keys(self.menu, self._save))

    def _save(self, changes: Mapping[str, object]) -> None:
        save(self.menu.config.path, changes)
        self.menu.load_config()
