"""This module writes the config.toml that a user starts from.

The file is made from the tables of settings, so it always has them all. Each setting is a line
that starts with `# `, for the user to remove, and each explanation starts with `## `.
"""

import textwrap
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from tetris_suite.base.setting_types import Setting
from tetris_suite.base.toml_file import ConfigError, literal
from tetris_suite.core.rules.match_settings import MATCH_SETTINGS, SOLO
from tetris_suite.core.rules.settings import GAME_SETTINGS, SHAPE_SETTINGS, Settings
from tetris_suite.core.rules.shapes import SHAPES
from tetris_suite.terminal.config.settings_file import key_in_file
from tetris_suite.terminal.console.bindings import ACTIONS, PRESETS, SHARED_KEYBOARD, Keys
from tetris_suite.terminal.console.preferences import COLOUR, CONSOLE_SETTINGS, Preferences

_OPENING = """\
# Settings for the Tetris suite. To change one, remove the # before it.
# The values shown are the defaults, and an option on the command line overrides the file.
"""
_COMMENT_WIDTH = 86

_Defaults = Mapping[str, object]


class _ExampleValue(NamedTuple):
    """An example stands in for a default that cannot be written as a value."""

    value: object
    default_in_words: str


_EXAMPLES = {
    "lock-delay": _ExampleValue(1, "one period"),
    "pieces": _ExampleValue("JTO", "random"),
    "max-pps": _ExampleValue(3, "no limit"),
    "first-to": _ExampleValue(3, "2, or 1 in a duel in turns"),
    "countdown": _ExampleValue(3, "3 in a match, and otherwise 0"),
    "name": _ExampleValue("Ann", "your login"),
}


def write_template(path: Path) -> None:
    """Write the template to a new file. Raise ConfigError if there is one, or it cannot be made."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("x", encoding="utf-8") as file:
            file.write(template())
    except OSError as error:
        if path.is_file():
            raise ConfigError(path, "it already exists. Edit it, or move it aside first.") from None
        raise ConfigError(path, f"cannot write it: {error.strerror}. Try --config FILE.") from None


def template() -> str:
    """Return the text of a config.toml that offers every setting, and changes none."""
    defaults = Settings().values() | SOLO.values() | Preferences().values()
    # The preset comes later, with the other keys.
    console_settings = [setting for setting in CONSOLE_SETTINGS if setting.name != "keys"]
    paragraphs = [
        _OPENING,
        _comment("The game. Modern rules have their own lock-delay, speedup, preview and kicks."),
        *(_explained(setting, defaults) for setting in GAME_SETTINGS),
        _comment("Playing each other."),
        *(_explained(setting, defaults) for setting in MATCH_SETTINGS),
        _comment("The console."),
        *(_explained(setting, defaults) for setting in console_settings),
        *_key_paragraphs(defaults),
        *_shape_paragraphs(defaults),
    ]
    return "\n".join(paragraphs)


def _explained(setting: Setting, defaults: _Defaults) -> str:
    """Return a setting's line, below a comment on what it does and what it takes."""
    about = f"{setting.help}: {setting.kind.allowed}."
    example = _EXAMPLES.get(setting.name)
    if example is None:
        return _comment(about) + _line(setting.name, defaults[setting.name])
    about += f" An example: the default is {example.default_in_words}."
    return _comment(about) + _line(setting.name, example.value)


def _key_paragraphs(defaults: _Defaults) -> list[str]:
    about_presets = _comment(f"A preset of keys: one of {', '.join(PRESETS)}.")
    about_own = _comment(f"Each line replaces all the keys of one action. A key is {Keys.allowed}.")
    about_shared = _comment("The two players' keys in `tetris play --versus keyboard`.")
    own_keys = [f"keys.{action}" for action in ACTIONS]
    shared_keys = [f"keys.{action}" for action in SHARED_KEYBOARD]
    return [
        about_presets + _lines(["keys"], defaults),
        about_own + _lines(own_keys, defaults),
        about_shared + _lines(shared_keys, defaults),
    ]


def _shape_paragraphs(defaults: _Defaults) -> list[str]:
    """Return one paragraph that explains a shape's settings, and then one for each shape."""
    settings = (*SHAPE_SETTINGS, COLOUR)
    explanation = ""
    for setting in settings:
        explanation += _comment(f"{setting.name}: {setting.help}; {setting.kind.allowed}.")
    paragraphs = [explanation]
    for shape in SHAPES:
        names = [f"{shape}.{setting.name}" for setting in settings]
        paragraphs.append(_lines(names, defaults))
    return paragraphs


def _lines(names: Iterable[str], defaults: _Defaults) -> str:
    return "".join(_line(name, defaults[name]) for name in names)


def _line(name: str, value: object) -> str:
    # The keys are dotted, with no [tables], so that a line added at the end means what it says.
    return f"# {key_in_file(name)} = {literal(value)}\n"


def _comment(text: str) -> str:
    return "".join(f"## {line}\n" for line in textwrap.wrap(text, _COMMENT_WIDTH))
