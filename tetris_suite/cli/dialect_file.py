"""Dialect files: reading them, and writing what the checker has learnt."""

import string
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from tetris_suite.base import toml_file
from tetris_suite.base.setting_types import Choice, Kind, Number, did_you_mean
from tetris_suite.base.text import printable
from tetris_suite.base.toml_file import ConfigError, literal
from tetris_suite.core.protocol.dialect import (
    LINE_ENDINGS,
    LINE_FIELDS,
    OFFER_FIELDS,
    PLACEHOLDER,
    TEXT_LINES,
    Dialect,
)
from tetris_suite.core.protocol.enums import ROLES
from tetris_suite.core.protocol.messages import GLYPHS

BUILT_IN = {"text": Dialect(lines=TEXT_LINES)}
# These keep the file below the size that can be read, whatever an engine sent.
_MOST_COMMENTS, _LONGEST_COMMENT = 50, 200
_HOW_TO_FILL_IN = f"""\
# These lines were not understood. To have one read, remove its "#", change NAME to one of
# {", ".join(TEXT_LINES)}, and put a field in place of each value:
# {" ".join(f"{{{field}}}" for field in LINE_FIELDS + OFFER_FIELDS)}"""


class _Template(NamedTuple):
    """The kind of a setting that holds a line of text, with these {fields}."""

    fields: tuple[str, ...] = ()

    @property
    def allowed(self) -> str:
        return "one line of text, in quotes"

    def parse(self, value: object) -> str:
        if type(value) not in (str, int) or not str(value).strip() or not str(value).isprintable():
            raise ValueError(f"{value!r} is not {self.allowed}")
        text = PLACEHOLDER.sub(lambda match: match[0].lower(), str(value))
        for name in PLACEHOLDER.findall(text):
            if name not in self.fields:
                known = ", ".join(f"{{{field}}}" for field in self.fields) or "no field"
                hint = did_you_mean(name, self.fields)
                raise ValueError(f"{{{name}}} is unknown; this may use {known}{hint}")
        return text


class _Glyph:
    allowed = 'one ASCII punctuation mark other than ".", in quotes'

    def parse(self, value: object) -> str:
        if value not in list(string.punctuation.replace(".", "")):
            raise ValueError(f"{value!r} is not {self.allowed}")
        return str(value)


_KINDS: dict[str, Kind] = {
    "eol": Choice(tuple(LINE_ENDINGS)),
    "bottom-row": Number(1, 2, whole=True),
    "greeting": _Template(("role",)),
    **{f"roles.{role}": _Template() for role in ROLES},
    **{f"glyphs.{shape}": _Glyph() for shape in GLYPHS},
    **{f"lines.{name}": _Template(LINE_FIELDS) for name in TEXT_LINES},
    "lines.offer": _Template(LINE_FIELDS + OFFER_FIELDS),
}


def read_dialect(name: str) -> Dialect:
    """A built-in dialect, or the one in this file."""
    if name.lower() in BUILT_IN:
        return BUILT_IN[name.lower()]
    path = Path(name).expanduser()
    values = toml_file.read(path, _KINDS, aliases={})
    dialect = Dialect(
        values.get("eol"),
        values.get("bottom-row"),
        values.get("greeting"),
        *(_table(values, table) for table in ("roles", "glyphs", "lines")),
    )
    _refuse_repeats(path, "glyphs", dialect.all_glyphs)
    _refuse_repeats(path, "roles", {role: dialect.role_word(role).lower() for role in ROLES})
    return dialect


def dialect_text(dialect: Dialect, unexplained: Sequence[str] = ()) -> str:
    """The file that reads back as this dialect, with the unexplained lines as comments."""
    top = {"eol": dialect.eol, "bottom-row": dialect.bottom_row, "greeting": dialect.greeting}
    lines = [f"{key} = {literal(value)}" for key, value in top.items() if value is not None]
    tables = {"roles": dialect.roles, "glyphs": dialect.glyphs, "lines": dialect.lines}
    for name, table in tables.items():
        if table or (name == "lines" and unexplained):
            lines += ["", f"[{name}]", *(f"{k} = {literal(v)}" for k, v in table.items())]
    if unexplained:
        lines.append(_HOW_TO_FILL_IN)
        shown = list(dict.fromkeys(unexplained))[:_MOST_COMMENTS]
        lines += [f"# NAME = {literal(printable(text[:_LONGEST_COMMENT]))}" for text in shown]
    return "\n".join(lines).lstrip() + "\n"


def _table(values: Mapping[str, Any], name: str) -> dict[str, str]:
    return {key.split(".")[1]: v for key, v in values.items() if key.startswith(f"{name}.")}


def _refuse_repeats(path: Path, table: str, spelling: Mapping[str, str]) -> None:
    first: dict[str, str] = {}
    for name, spelt in spelling.items():
        if first.setdefault(spelt, name) != name:
            raise ConfigError(
                path,
                f"{table}.{first[spelt]} and {table}.{name} are both {spelt!r}; "
                f"give each its own under [{table}]",
            )
