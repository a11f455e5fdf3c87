"""The commented config.toml that a user starts from."""

import textwrap
from collections.abc import Iterable, Mapping
from pathlib import Path

from tetris_suite.base.setting_types import Setting
from tetris_suite.base.toml_file import ConfigError, literal
from tetris_suite.core.rules.match_settings import MATCH_SETTINGS, SOLO
from tetris_suite.core.rules.settings import GAME_SETTINGS, SHAPE_SETTINGS, Settings
from tetris_suite.core.rules.shapes import SHAPES
from tetris_suite.terminal.config.settings_file import key_in_file
from tetris_suite.terminal.console.bindings import ACTIONS, PRESETS, SHARED_KEYBOARD, Keys
from tetris_suite.terminal.console.preferences import (
    COLOUR,
    CONSOLE_SETTINGS,
    Preferences,
)

_OPENING = """\
# Settings for the Tetris suite. To change one, remove the # before it.
# The values shown are the defaults, and an option on the command line overrides the file.
"""
# These have no default that could be written down.
_EXAMPLES = {
    "lock-delay": (1, "one period"),
    "pieces": ("JTO", "random"),
    "max-pps": (3, "no limit"),
    "first-to": (3, "2, or 1 in a duel in turns"),
    "countdown": (3, "3 in a match, and otherwise 0"),
    "name": ("Ann", "your login"),
}


def write_template(path: Path) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("x", encoding="utf-8") as file:
            file.write(template())
    except OSError as error:
        if path.is_file():
            raise ConfigError(path, "it already exists. Edit it, or move it aside first.") from None
        raise ConfigError(path, f"cannot write it: {error.strerror}. Try --config FILE.") from None


def template() -> str:
    values = {**Settings().values(), **SOLO.values(), **Preferences().values()}
    console = [s for s in CONSOLE_SETTINGS if s.name != "keys"]
    own = (*SHAPE_SETTINGS, COLOUR)
    parts = [
        _OPENING,
        _comment("The game. Modern rules have their own lock-delay, speedup, preview and kicks."),
        *_entries(GAME_SETTINGS, values),
        _comment("Playing each other."),
        *_entries(MATCH_SETTINGS, values),
        _comment("The console."),
        *_entries(console, values),
        _comment(f"A preset of keys: one of {', '.join(PRESETS)}.") + '# keys.preset = "quiz"\n',
        _comment(f"Each line replaces all the keys of one action. A key is {Keys.allowed}.")
        + _lines([f"keys.{action}" for action in ACTIONS], values),
        _comment("The two players' keys in `tetris play --versus keyboard`.")
        + _lines([f"keys.{action}" for action in SHARED_KEYBOARD], values),
        "".join(_comment(f"{s.name}: {s.help}; {s.kind.allowed}.") for s in own),
        *(_lines([f"{shape}.{s.name}" for s in own], values) for shape in SHAPES),
    ]
    return "\n".join(parts)


def _entries(settings: Iterable[Setting], values: Mapping[str, object]) -> list[str]:
    entries = []
    for setting in settings:
        example, unset = _EXAMPLES.get(setting.name, (values.get(setting.name), ""))
        note = f" An example: the default is {unset}." if unset else ""
        about = _comment(f"{setting.help}: {setting.kind.allowed}.{note}")
        entries.append(f"{about}# {setting.name} = {literal(example)}\n")
    return entries


def _lines(names: Iterable[str], values: Mapping[str, object]) -> str:
    # Dotted keys, not [tables], so that a line added at the end means what it says.
    return "".join(f"# {key_in_file(name)} = {literal(values[name])}\n" for name in names)


def _comment(text: str) -> str:
    return "".join(f"## {line}\n" for line in textwrap.wrap(text, 86))
