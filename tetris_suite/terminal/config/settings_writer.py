"""Changes values in config.toml, and leaves the user's comments and layout as they are."""

import re
import tomllib
from collections.abc import Iterator, Mapping, MutableMapping
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import InlineTable

from tetris_suite.base.files import replace_text
from tetris_suite.base.setting_types import plain_name
from tetris_suite.base.toml_file import ConfigError, strict_text
from tetris_suite.terminal.config.settings_file import (
    config_of,
    key_in_file,
    read_values,
    values_in,
)

Table = MutableMapping[str, Any]

# Marks a line to be removed, as tomlkit would delete the comment at its end too.
_REMOVED = "tetris-suite: removed"


def save(file: Path, changes: Mapping[str, object]) -> None:
    """A value of None removes its setting. On any error, the file is left as it was."""
    before = read_values(file)
    wanted = {name: value for name, value in {**before, **changes}.items() if value is not None}
    config_of(file, wanted, {})
    text = strict_text(file, ("true", "false")) if file.exists() else ""
    if "keys" in before and any(name.startswith("keys.") for name in changes):
        # `keys = "wasd"` leaves no room for `keys.left`, so it has to become `keys.preset`.
        changes = {"keys": before["keys"], **changes}
    try:
        for name, value in changes.items():
            text = _changed(text, key_in_file(name), value)
        is_right = values_in(file, tomllib.loads(text)) == wanted
    except (TOMLKitError, ValueError):
        is_right = False
    if not is_right:
        raise ConfigError(file, f"cannot change it safely. Set {min(changes)} in an editor.")
    replace_text(file, text)


def _changed(text: str, dotted: str, value: object) -> str:
    document = tomlkit.parse(text)
    places = {name: (table, key) for name, table, key in _entries(document)}
    if dotted == "keys.preset" and "keys" in places:
        return _changed(_changed(text, "keys", None), dotted, value)
    if dotted not in places:
        if value is not None:
            _add(document, dotted.split("."), value)
        return tomlkit.dumps(document)
    table, key = places[dotted]
    if value is None and isinstance(table, InlineTable):
        del table[key]
    else:
        table[key] = _REMOVED if value is None else value
    return re.sub(rf"(?m)^.*{_REMOVED}. *\n?", "", tomlkit.dumps(document))


def _entries(table: Table, prefix: str = "") -> Iterator[tuple[str, Table, str]]:
    for key, value in table.items():
        if isinstance(value, Mapping):
            yield from _entries(table[key], f"{prefix}{plain_name(key)}.")
        else:
            yield prefix + plain_name(key), table, key


def _add(table: Any, path: list[str], value: object) -> None:
    """Into the innermost table that is there. A new [table] would take in lines added below it."""
    inner = next((key for key in table if plain_name(key) == path[0]), None)
    if inner is not None:
        _add(table[inner], path[1:], value)
    else:
        table[tomlkit.key(path) if len(path) > 1 else path[0]] = value
