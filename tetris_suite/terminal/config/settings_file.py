"""config.toml, with the command line's options laid over it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from tetris_suite.base.errors import TetrisError
from tetris_suite.base.paths import config_file
from tetris_suite.core.rules.match_settings import MATCH_SETTINGS, SOLO, MatchSettings
from tetris_suite.core.rules.settings import GAME_SETTINGS, SHAPE_SETTINGS, Settings
from tetris_suite.core.rules.shapes import SHAPES
from tetris_suite.terminal.console.preferences import (
    COLOUR,
    CONSOLE_SETTINGS,
    KEY_SETTINGS,
    Preferences,
)

_FOR_GAME = {s.name: s for s in GAME_SETTINGS} | {
    f"{shape}.{s.name}": s for shape in SHAPES for s in SHAPE_SETTINGS
}
SETTINGS = {
    **{s.name: s for s in (*GAME_SETTINGS, *MATCH_SETTINGS, *CONSOLE_SETTINGS)},
    **{f"keys.{s.name}": s for s in KEY_SETTINGS},
    **{f"{shape}.{s.name}": s for shape in SHAPES for s in (*SHAPE_SETTINGS, COLOUR)},
}
"""Every setting, by its name inside the suite."""
_ALIASES = {f"shapes.{shape.lower()}.color": f"shapes.{shape}.colour" for shape in SHAPES}
_ALIASES["keys"] = "keys.preset"


class Config(NamedTuple):
    path: Path
    settings: Settings
    match: MatchSettings
    preferences: Preferences
    sources: Mapping[str, str]
    """`file` or `option`, for each setting that is not left at its default."""


def key_in_file(name: str) -> str:
    return "keys.preset" if name == "keys" else f"shapes.{name}" if name[0] in SHAPES else name


def load(path: Path | None, options: Mapping[str, Any]) -> Config:
    """With no `path`, the user's own file, which need not exist."""
    file = path or config_file()
    return config_of(file, read_values(file, must_exist=bool(path)), options)


def config_of(file: Path, in_file: Mapping[str, Any], options: Mapping[str, Any]) -> Config:
    values = {**in_file, **options}
    try:
        settings = Settings.of({name: v for name, v in values.items() if name in _FOR_GAME})
        match = SOLO.updated(in_file).updated(options)
        match.check_mode(settings.mode)
        preferences = Preferences.of(values)
    except ValueError as error:
        raise TetrisError(f"{file}: {error}") from None
    sources = dict.fromkeys(in_file, "file") | dict.fromkeys(options, "option")
    return Config(file, settings, match, preferences, sources)


def _exists(file: Path) -> bool:
    try:
        return file.exists()
    except OSError:  # A home folder that we may not look into holds no config of ours.
        return False


def read_values(file: Path, must_exist: bool = False) -> dict[str, Any]:
    if not (must_exist or file.is_symlink() or _exists(file)):
        return {}
    from tetris_suite.base import toml_file

    return values_in(file, toml_file.parse(file, _ALIASES))


def values_in(file: Path, table: Mapping[str, object]) -> dict[str, Any]:
    """The checked values of this TOML table, by their names inside the suite."""
    from tetris_suite.base import toml_file

    names = {key_in_file(name): name for name in SETTINGS}
    kinds = {key: SETTINGS[name].kind for key, name in names.items()}
    values = toml_file.checked(file, table, kinds, _ALIASES)
    return {names[key]: value for key, value in values.items()}
