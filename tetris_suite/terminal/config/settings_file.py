"""This module reads config.toml, and lays the command line's options over it.

Inside the suite, each setting has one flat name, which is also that of its option if it has one.
In the file, two kinds of name are spelled differently:

    in the suite    in the file
    width           width
    keys.left       keys.left
    keys            keys.preset, as TOML cannot have both a value and a table called `keys`
    T.weight        shapes.T.weight
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from tetris_suite.base.errors import TetrisError
from tetris_suite.base.paths import config_file
from tetris_suite.base.setting_types import Setting
from tetris_suite.core.rules.match_settings import MATCH_SETTINGS, SOLO, MatchSettings
from tetris_suite.core.rules.modes import PRACTICE
from tetris_suite.core.rules.settings import GAME_SETTINGS, SHAPE_SETTINGS, Settings
from tetris_suite.core.rules.shapes import SHAPES
from tetris_suite.terminal.console.preferences import (
    COLOUR,
    CONSOLE_SETTINGS,
    KEY_SETTINGS,
    Preferences,
)


def _by_name(*settings: Setting, prefix: str = "") -> dict[str, Setting]:
    return {prefix + setting.name: setting for setting in settings}


def _for_each_shape(*settings: Setting) -> dict[str, Setting]:
    by_name = {}
    for shape in SHAPES:
        by_name.update(_by_name(*settings, prefix=f"{shape}."))
    return by_name


SETTINGS = {
    **_by_name(*GAME_SETTINGS, *MATCH_SETTINGS, *CONSOLE_SETTINGS),
    **_by_name(*KEY_SETTINGS, prefix="keys."),
    **_for_each_shape(*SHAPE_SETTINGS, COLOUR),
}
"""Every setting is here, by its name inside the suite."""
_SETTINGS_OF_GAME = _by_name(*GAME_SETTINGS) | _for_each_shape(*SHAPE_SETTINGS)

_ALIASES = {
    "keys": "keys.preset",
    **{f"shapes.{shape.lower()}.color": f"shapes.{shape}.colour" for shape in SHAPES},
}
"""A file may use these spellings too."""


class Config(NamedTuple):
    """A config has every setting in force, from the file, the options and the defaults."""

    path: Path
    settings: Settings
    match: MatchSettings
    preferences: Preferences
    sources: Mapping[str, str]
    """Each setting that is not left at its default is here, with `file` or `option`."""


def key_in_file(name: str) -> str:
    """Return the dotted key that a setting has in config.toml."""
    if name == "keys":
        return "keys.preset"
    shape, _, _ = name.partition(".")
    if shape in SHAPES:
        return f"shapes.{name}"
    return name


def load(path: Path | None, options: Mapping[str, Any]) -> Config:
    """Read this file or else the user's own, which need not exist. Raise TetrisError if wrong."""
    file = path or config_file()
    in_file = read_values(file, must_exist=path is not None)
    return config_of(file, in_file, options)


def config_of(file: Path, in_file: Mapping[str, Any], options: Mapping[str, Any]) -> Config:
    """Combine a file's values with the options. Raise TetrisError if they contradict each other."""
    if options.get("mode") == PRACTICE.name and in_file.get("mode") != PRACTICE.name:
        # The file's gravity was chosen for other games, so it does not ask for any in practice.
        in_file = {name: value for name, value in in_file.items() if name != "gravity"}
    values = {**in_file, **options}
    of_game = {name: value for name, value in values.items() if name in _SETTINGS_OF_GAME}
    try:
        settings = Settings.of(of_game)
        # In two steps, so that an option such as --boards 4 can set aside the file's duel.
        match = SOLO.updated(in_file).updated(options)
        match.check_mode(settings.mode)
        # The file's own keys were not chosen to suit a preset that comes as an option.
        preferences = Preferences.of(values, preset_gives_way="keys" in options)
    except ValueError as error:
        raise TetrisError(f"{file}: {error}") from None
    sources = dict.fromkeys(in_file, "file") | dict.fromkeys(options, "option")
    return Config(file, settings, match, preferences, sources)


def read_values(file: Path, must_exist: bool = False) -> dict[str, Any]:
    """Return a file's checked values, by their names inside the suite."""
    if not must_exist and _is_absent(file):
        return {}
    # Many users have no file, and need not wait for tomllib to be imported.
    from tetris_suite.base import toml_file

    return values_in(file, toml_file.parse(file, _ALIASES))


def values_in(file: Path, table: Mapping[str, object]) -> dict[str, Any]:
    """Return the checked values of a parsed file, by their names inside the suite."""
    from tetris_suite.base import toml_file

    name_of_key = {key_in_file(name): name for name in SETTINGS}
    kinds = {key: SETTINGS[name].kind for key, name in name_of_key.items()}
    values = toml_file.checked(file, table, kinds, _ALIASES)
    return {name_of_key[key]: value for key, value in values.items()}


def _is_absent(file: Path) -> bool:
    """Say whether there is no such file. A broken link is there, so that it gets its error."""
    try:
        return not (file.is_symlink() or file.exists())
    except OSError:  # A home folder that we may not look into holds no config of ours.
        return True
