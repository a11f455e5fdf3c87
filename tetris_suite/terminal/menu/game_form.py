"""This module shows a form whose answers make up one command, such as `tetris play`.

The fields of a room come from `screens.room_form`. Each field is a row, on which the arrows step
through its choices, and Enter on any row runs the command.
"""

from collections.abc import Mapping, Sequence
from functools import partial

from tetris_suite.core.protocol.enums import Rules
from tetris_suite.launcher.specs import option_words
from tetris_suite.screens.key_presets import PRESET_FOR_RULES
from tetris_suite.screens.room_form import FormField
from tetris_suite.terminal.config.settings_file import Config
from tetris_suite.terminal.menu import memory
from tetris_suite.terminal.menu.screen import Menu, MenuRow, MenuScreen, stepped

# People who know modern Tetris expect these colours.
_USUAL_THEME: Mapping[str | None, str] = {Rules.MODERN: "modern"}


class FormScreen(MenuScreen):
    """A form has a row for each field. A subclass has to give its `fields` and its `command`."""

    verb = "start"
    about = ""
    """This sentence is shown for the Start row."""

    def __init__(self, menu: Menu) -> None:
        super().__init__(menu)
        self._remembered = memory.recall()

    def fields(self) -> list[FormField]:
        """Return the fields that apply, given the answers so far."""
        raise NotImplementedError

    def command(self) -> list[str]:
        """Return the arguments of the `tetris` command that the answers stand for."""
        raise NotImplementedError

    def answer(self, field: FormField) -> str:
        """Return the user's last choice for a field if it is on offer, or else the default."""
        last_choice = self._remembered.get(self._name_in_memory(field))
        return field.choice(last_choice).value

    def answers(self) -> dict[str, str]:
        """Return the answer to each field that applies, by its name."""
        return {field.name: self.answer(field) for field in self.fields()}

    def applying(self, fields: Sequence[FormField]) -> list[FormField]:
        """Return these fields without any that belong to a mode which is not chosen."""
        answers = {field.name: self.answer(field) for field in fields}
        return [field for field in fields if field.applies_to(answers)]

    def rows(self) -> list[MenuRow]:
        command = self.command()
        rows = [MenuRow(["Start"], self.about, command)]
        for field in self.fields():
            choice = field.choice(self.answer(field))
            on_step = partial(self._step, field)
            rows.append(
                MenuRow([field.label, choice.label], choice.about, command, on_step=on_step)
            )
        return rows

    def _step(self, field: FormField, step: int) -> None:
        values = [choice.value for choice in field.choices]
        value = stepped(values, self.answer(field), step)
        name = self._name_in_memory(field)
        self._remembered[name] = value
        memory.remember(name, value)

    def _name_in_memory(self, field: FormField) -> str:
        """Return a name such as `play.mode`. A form that changed its title would forget."""
        return f"{self.title}.{field.name}".lower()


def usual_look(config: Config, rules: str | None) -> dict[str, str]:
    """Return the `keys` and `theme` that go with these rules, unless the user has their own.

    A key that the user has rebound changes only its own action, so it does not rule out the preset.
    """
    has_own_colours = "theme" in config.sources or config.preferences.colours
    look = {}
    if rules in PRESET_FOR_RULES and "keys" not in config.sources:
        look["keys"] = PRESET_FOR_RULES[rules]
    if rules in _USUAL_THEME and not has_own_colours:
        look["theme"] = _USUAL_THEME[rules]
    return look


def with_usual_look(command: list[str], config: Config, rules: str) -> list[str]:
    """Return a command that shows a stored game, with the look of a new one under its rules."""
    return [*command, *option_words(usual_look(config, rules))]
