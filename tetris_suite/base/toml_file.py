"""Reads a TOML file as people save it, and checks its keys and values."""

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
    r"^([ \t]*[\w.-]+[ \t]*=[ \t]*)([^\W\d][\w-]*|#[0-9A-Fa-f]{6})([ \t]*(?:#.*)?)$", re.M
)


_STRING_OR_COMMENT = re.compile(r""""(?:[^"\\\n]|\\.)*+"?|'[^'\n]*'?|#.*""")
_MAX_DOTS = 100


class ConfigError(TetrisError):
    def __init__(self, where: Path | str, problem: str) -> None:
        super().__init__(f"{where}: {problem}")


def read(path: Path, kinds: Mapping[str, Kind], aliases: Mapping[str, str]) -> dict[str, Any]:
    """The file's values by their dotted keys, each of which has to be in `kinds`."""
    return checked(path, parse(path, aliases), kinds, aliases)


def strict_text(path: Path, unquoted: Container[str] = ()) -> str:
    """The file's text, with what is not TOML but can mean only one thing put right."""
    # Pasted text brings no-break spaces, and can bring a second BOM.
    text = read_text(path, "a settings file", 1).lstrip("\ufeff").replace("\xa0", " ")
    return _BARE_WORD.sub(lambda m: m[0] if m[2] in unquoted else f'{m[1]}"{m[2]}"{m[3]}', text)


def checked(
    where: Path | str,
    table: Mapping[str, object],
    kinds: Mapping[str, Kind],
    aliases: Mapping[str, str],
) -> dict[str, Any]:
    """The same for one table. Errors begin with `where`."""
    known = {plain_name(key): key for key in kinds} | dict(aliases)
    values: dict[str, Any] = {}
    for written, value in _flatten(table):
        key = known.get(plain_name(written))
        if value == {} and any(k.startswith(f"{plain_name(written)}.") for k in known):
            continue  # A table whose lines are all commented out.
        if key is None:
            raise ConfigError(where, f"unknown key {written}{_advice(plain_name(written), kinds)}")
        if value == {}:
            raise ConfigError(where, f"{written} is not a table; write {key} = ...")
        if key in values:
            raise ConfigError(where, f"{key} is set twice, once as {written}; remove one")
        try:
            values[key] = kinds[key].parse(value)
        except ValueError as error:
            raise ConfigError(where, f"{written}: {error}") from None
    return values


def literal(value: object) -> str:
    """A value as it is written in TOML."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return json.dumps(value, ensure_ascii=False)


def _advice(key: str, kinds: Mapping[str, Kind]) -> str:
    table, _, last = key.rpartition(".")
    if last in kinds and table:
        return f"; did you mean {last}? It belongs above the first [table]"
    if inside := [k for k in kinds if plain_name(k).startswith(f"{key}.")]:
        return f"; it is a table, for keys such as {inside[0]}"
    if last == "seed":
        return "; a seed is given only as the option --seed"
    siblings = [k for k in kinds if plain_name(k.rpartition(".")[0]) == table]
    misplaced = [k for k in kinds if plain_name(k).endswith(f".{last}")]
    ends = {plain_name(k).rpartition(".")[2] for k in siblings}
    return (
        did_you_mean(last, ends)
        or did_you_mean(key, kinds)
        or (f"; did you mean {misplaced[0]}?" if misplaced else "")
        or f"; the keys here are {', '.join(siblings or {k.split('.')[0]: 0 for k in kinds})}"
    )


def _flatten(table: Mapping[str, object], prefix: str = "") -> Iterator[tuple[str, object]]:
    for key, value in table.items():
        if isinstance(value, dict) and value and prefix.count(".") < _MAX_DOTS:
            yield from _flatten(value, f"{prefix}{key.strip()}.")
        else:
            yield prefix + key.strip(), value


def parse(path: Path, aliases: Mapping[str, str]) -> dict[str, object]:
    text = strict_text(path)
    # tomllib's time and memory grow with the square of a dotted key's length.
    for number, line in enumerate(_STRING_OR_COMMENT.sub("", text).split("\n"), 1):
        if line.count(".") > _MAX_DOTS:
            raise ConfigError(path, f"line {number} has over {_MAX_DOTS} dots; no key is so deep")
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        last_line = text.rstrip().count("\n") + 1
        problem = str(error).replace("at end of document", f"at line {last_line}")
        if "overwrite" in problem or "twice" in problem:
            advice = _clash(text, aliases) or "A key or table is there twice; remove one"
        elif "table declaration" in problem or "key part" in problem:
            advice = 'Write a table as [name], with any blanks or accents in "straight quotes"'
        else:
            advice = 'Write each line as key = value, with text in "straight quotes"'
        raise ConfigError(path, f"not valid TOML: {problem}. {advice}") from None


def _clash(text: str, aliases: Mapping[str, str]) -> str | None:
    """TOML lets no table have the name of a key, though an alias may."""
    for alias, key in aliases.items():
        name = re.escape(alias)
        if all(re.search(rf"(?m)^[ \t]*+{form}", text) for form in (rf"{name} *=", rf"\[{name}\]")):
            return f"Move {alias} = ... into [{alias}], as {key.rpartition('.')[2]} = ..."
    return None
