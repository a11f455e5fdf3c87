"""Reading a TOML file as people save it, and checking its keys and values.

A caller describes its file with two mappings. `kinds` gives the kind of each dotted key, such as
`keys.left`. `aliases` gives other names that a key may be written under.
"""

import json
import re
import tomllib
from collections.abc import Container, Iterator, Mapping
from pathlib import Path
from typing import Any

from tetris_suite.base.errors import TetrisError
from tetris_suite.base.files import read_text
from tetris_suite.base.setting_types import Kind, did_you_mean, plain_name

# `kicks = On` and `theme = mono` are not TOML, but can mean only one thing.
_BARE_WORD = re.compile(
    r"^(?P<key>[ \t]*[\w.-]+[ \t]*=[ \t]*)"
    r"(?P<word>[^\W\d][\w-]*|#[0-9A-Fa-f]{6})"
    r"(?P<comment>[ \t]*(?:#.*)?)$",
    re.MULTILINE,
)
_STRING_OR_COMMENT = re.compile(r""""(?:[^"\\\n]|\\.)*+"?|'[^'\n]*'?|#.*""")
_MAX_DOTS = 100
_HOW_TO_WRITE = (
    'Write each line as key = value, with text in "straight quotes", or as [name], with any '
    'blanks or accents in "straight quotes"; and see that nothing is there twice'
)


class ConfigError(TetrisError):
    """A file of settings has a fault, at `where`."""

    def __init__(self, where: Path | str, problem: str) -> None:
        super().__init__(f"{where}: {problem}")


def read(path: Path, kinds: Mapping[str, Kind], aliases: Mapping[str, str]) -> dict[str, Any]:
    """Read a file, and return its checked values by their dotted keys."""
    return checked(path, parse(path, aliases), kinds, aliases)


def parse(path: Path, aliases: Mapping[str, str]) -> dict[str, object]:
    """Read a file's tables as they are, without checking their keys."""
    text = strict_text(path)
    # tomllib's time and memory grow with the square of a dotted key's length.
    for number, line in enumerate(_STRING_OR_COMMENT.sub("", text).split("\n"), start=1):
        if line.count(".") > _MAX_DOTS:
            raise ConfigError(path, f"line {number} has over {_MAX_DOTS} dots; no key is so deep")
    try:
        # With its line ending, a fault on the last line is reported with its number.
        return tomllib.loads(text + "\n")
    except (ValueError, RecursionError) as error:
        advice = _advice_for_clash(text, aliases) or _HOW_TO_WRITE
        raise ConfigError(path, f"not valid TOML: {error}. {advice}") from None


def strict_text(path: Path, unquoted: Container[str] = ()) -> str:
    """Return a file's text, with quotes around each bare word that is not in `unquoted`."""

    def quoted(line: re.Match[str]) -> str:
        if line["word"] in unquoted:
            return line.group()
        return f'{line["key"]}"{line["word"]}"{line["comment"]}'

    text = read_text(path, "a settings file", mebibytes=1)
    # Pasted text brings no-break spaces, and can bring a second byte order mark.
    text = text.lstrip("\ufeff").replace("\xa0", " ")
    return _BARE_WORD.sub(quoted, text)


def checked(
    where: Path | str,
    table: Mapping[str, object],
    kinds: Mapping[str, Kind],
    aliases: Mapping[str, str],
) -> dict[str, Any]:
    """Check one table, and return its values by their dotted keys. Errors begin with `where`."""
    key_of_name = {plain_name(key): key for key in kinds} | dict(aliases)
    values: dict[str, Any] = {}
    for written, value in _flatten(table):
        name = plain_name(written)
        is_empty_table = value == {}
        if is_empty_table and any(known.startswith(f"{name}.") for known in key_of_name):
            continue  # All of its lines are commented out.
        key = key_of_name.get(name)
        if key is None:
            raise ConfigError(where, f"unknown key {written}{_advice_for_key(name, kinds)}")
        if is_empty_table:
            raise ConfigError(where, f"{written} is not a table; write {key} = ...")
        if key in values:
            raise ConfigError(where, f"{key} is set twice, once as {written}; remove one")
        try:
            values[key] = kinds[key].parse(value)
        except ValueError as error:
            raise ConfigError(where, f"{written}: {error}") from None
    return values


def literal(value: object) -> str:
    """Write a value as it stands in a TOML file."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return json.dumps(value, ensure_ascii=False)


def _flatten(table: Mapping[str, object], prefix: str = "") -> Iterator[tuple[str, object]]:
    """Yield each value with its dotted key. An empty table counts as a value."""
    for key, value in table.items():
        dotted = prefix + key.strip()
        if isinstance(value, dict) and value and prefix.count(".") < _MAX_DOTS:
            yield from _flatten(value, f"{dotted}.")
        else:
            yield dotted, value


def _advice_for_key(name: str, kinds: Mapping[str, Kind]) -> str:
    """Guess what was meant by an unknown key, in words that end the error's message."""
    table, _, last = name.rpartition(".")
    if table and last in kinds:
        return f"; did you mean {last}? It belongs above the first [table]"
    inside = [key for key in kinds if plain_name(key).startswith(f"{name}.")]
    if inside:
        return f"; it is a table, for keys such as {inside[0]}"
    if last == "seed":
        return "; a seed is given only as the option --seed"

    siblings = [key for key in kinds if plain_name(key.rpartition(".")[0]) == table]
    ends_of_siblings = {plain_name(key).rpartition(".")[2] for key in siblings}
    misspelling = did_you_mean(last, ends_of_siblings) or did_you_mean(name, kinds)
    if misspelling:
        return misspelling
    in_other_tables = [key for key in kinds if plain_name(key).endswith(f".{last}")]
    if in_other_tables:
        return f"; did you mean {in_other_tables[0]}?"
    top_level = dict.fromkeys(key.partition(".")[0] for key in kinds)
    return f"; the keys here are {', '.join(siblings or top_level)}"


def _advice_for_clash(text: str, aliases: Mapping[str, str]) -> str | None:
    """Advise on a file with both `keys = ...` and `[keys]`. We take either, but TOML not both."""
    for alias, key in aliases.items():
        as_key = re.search(rf"(?m)^[ \t]*+{re.escape(alias)} *=", text)
        as_table = re.search(rf"(?m)^[ \t]*+\[{re.escape(alias)}\]", text)
        if as_key and as_table:
            return f"Move {alias} = ... into [{alias}], as {key.rpartition('.')[2]} = ..."
    return None
