"""This module changes values in config.toml, and keeps the user's comments and layout.

tomlkit edits a document in place, but TOML has many ways to write one key, and tomlkit does not
edit them all rightly. So the new text is read back, and is saved only if it has exactly the values
that were wanted. Otherwise the user is asked to make the change in an editor.
"""

import re
import tomllib
from collections.abc import Mapping, MutableMapping
from pathlib import Path
from typing import Any, NamedTuple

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

_TomlTable = MutableMapping[str, Any]

# Deleting a key in tomlkit would delete the comment at the end of its line too. So the key is
# given this value instead, and the line is then cut from the text as far as the closing quote.
_REMOVED = "tetris-suite: removed"
_REMOVED_ENTRY = re.compile(rf"^.*{_REMOVED}. *\n?", re.MULTILINE)


class _WrittenKey(NamedTuple):
    """A written key is where a value stands in a document, in the user's own spelling."""

    table: _TomlTable
    key: str


def save(file: Path, changes: Mapping[str, object]) -> None:
    """Change these settings in the file. A value of None removes its setting.

    Raise TetrisError, and leave the file as it was, if it is wrong or would become so.
    """
    before = read_values(file)
    after = {**before, **changes}
    wanted = {name: value for name, value in after.items() if value is not None}
    config_of(file, wanted, options={})  # This raises if the new values contradict each other.

    if "keys" in before and any(name.startswith("keys.") for name in changes):
        # `keys = "wasd"` leaves no room for `keys.left`. Writing it again makes it `keys.preset`.
        changes = {"keys": before["keys"], **changes}

    text = ""
    if file.exists():
        text = strict_text(file, unquoted=("true", "false"))
    try:
        for name, value in changes.items():
            text = _with_value(text, key_in_file(name), value)
        is_right = values_in(file, tomllib.loads(text)) == wanted
    except (TOMLKitError, ValueError):
        is_right = False
    if not is_right:
        raise ConfigError(file, f"cannot change it safely. Set {min(changes)} in an editor.")
    replace_text(file, text)


def _with_value(text: str, dotted_key: str, value: object) -> str:
    """Return a document's text with one key added, changed or, for None, removed."""
    document = tomlkit.parse(text)
    written = _written_keys(document)
    if dotted_key == "keys.preset" and "keys" in written:
        without_short_form = _with_value(text, "keys", value=None)
        return _with_value(without_short_form, dotted_key, value)

    if dotted_key not in written:
        if value is not None:
            _add(document, dotted_key.split("."), value)
        return tomlkit.dumps(document)

    table, key = written[dotted_key]
    if value is not None:
        table[key] = value
    elif isinstance(table, InlineTable):  # Its keys share one line, which has to stay.
        del table[key]
    else:
        table[key] = _REMOVED
    return _REMOVED_ENTRY.sub("", tomlkit.dumps(document))


def _written_keys(table: _TomlTable, prefix: str = "") -> dict[str, _WrittenKey]:
    """Find every value in a table and in those inside it, by its dotted key in plain spelling."""
    written = {}
    for key, value in table.items():
        dotted_key = prefix + plain_name(key)
        if isinstance(value, Mapping):
            written.update(_written_keys(table[key], prefix=f"{dotted_key}."))
        else:
            written[dotted_key] = _WrittenKey(table, key)
    return written


def _add(table: Any, path: list[str], value: object) -> None:
    """Add a value to the innermost table on its path that exists.

    The rest of the path becomes a dotted key. A new [table] would take in any lines that the user
    later added below it.
    """
    for key in table:
        if plain_name(key) == path[0]:
            _add(table[key], path[1:], value)
            return
    if len(path) == 1:
        table[path[0]] = value
    else:
        table[tomlkit.key(path)] = value
