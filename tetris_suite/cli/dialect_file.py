"""Dialect files: reading a user's, and writing what the checker has learnt of a program."""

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
from tetris_suite.core.protocol.enums import GLYPHS, ROLES

BUILT_IN = {"text": Dialect(lines=TEXT_LINES)}

# These keep a written file below the size that can be read, whatever an engine has sent.
_MOST_COMMENTS = 50
_LONGEST_COMMENT = 200


def _in_braces(fields: Sequence[str]) -> list[str]:
    return ["{" + field + "}" for field in fields]


# Reading


class _LineTemplate(NamedTuple):
    """This is the kind of a setting that holds a line of text, which may have these {fields}."""

    fields: tuple[str, ...] = ()

    @property
    def allowed(self) -> str:
        return "one line of text, in quotes"

    def parse(self, value: object) -> str:
        text = str(value)
        if type(value) not in (str, int) or not text.strip() or not text.isprintable():
            raise ValueError(f"{value!r} is not {self.allowed}")
        text = PLACEHOLDER.sub(lambda placeholder: placeholder[0].lower(), text)
        for name in PLACEHOLDER.findall(text):
            if name not in self.fields:
                known = ", ".join(_in_braces(self.fields)) or "no field"
                hint = did_you_mean(name, self.fields)
                raise ValueError(f"{{{name}}} is unknown; this may use {known}{hint}")
        return text


class _Glyph:
    """This is the kind of a setting that holds a shape's mark. A "." means an empty cell."""

    allowed = 'one ASCII punctuation mark other than ".", in quotes'

    def parse(self, value: object) -> str:
        if value not in list(string.punctuation) or value == ".":
            raise ValueError(f"{value!r} is not {self.allowed}")
        return str(value)


_KINDS: dict[str, Kind] = {
    "eol": Choice(tuple(LINE_ENDINGS)),
    "bottom-row": Number(1, 2, whole=True),
    "greeting": _LineTemplate(fields=("role",)),
    **{f"roles.{role}": _LineTemplate() for role in ROLES},
    **{f"glyphs.{shape}": _Glyph() for shape in GLYPHS},
    **{f"lines.{name}": _LineTemplate(LINE_FIELDS) for name in TEXT_LINES},
    "lines.offer": _LineTemplate(LINE_FIELDS + OFFER_FIELDS),
}


def read_dialect(name: str | None) -> Dialect:
    """Return the built-in dialect of this name, or the one in this file. None gives the default."""
    if name is None:
        return Dialect()
    if name.lower() in BUILT_IN:
        return BUILT_IN[name.lower()]
    path = Path(name).expanduser()
    values = toml_file.read(path, _KINDS, aliases={})
    dialect = Dialect(
        eol=values.get("eol"),
        bottom_row=values.get("bottom-row"),
        greeting=values.get("greeting"),
        roles=_entries_under("roles", values),
        glyphs=_entries_under("glyphs", values),
        lines=_entries_under("lines", values),
    )
    _refuse_repeats(path, "glyphs", dialect.all_glyphs)
    _refuse_repeats(path, "roles", {role: dialect.role_word(role).lower() for role in ROLES})
    return dialect


def _entries_under(table: str, values: Mapping[str, Any]) -> dict[str, str]:
    prefix = f"{table}."
    return {
        key.removeprefix(prefix): value for key, value in values.items() if key.startswith(prefix)
    }


def _refuse_repeats(path: Path, table: str, spellings: Mapping[str, str]) -> None:
    """Raise ConfigError if two names have one spelling, as they could not be told apart."""
    names_by_spelling: dict[str, str] = {}
    for name, spelling in spellings.items():
        if earlier := names_by_spelling.get(spelling):
            raise ConfigError(
                path,
                f"{table}.{earlier} and {table}.{name} are both {spelling!r}; "
                f"give each its own under [{table}]",
            )
        names_by_spelling[spelling] = name


# Writing


def dialect_text(dialect: Dialect, unexplained: Sequence[str] = ()) -> str:
    """Return the file that reads back as this dialect, with the unexplained lines as comments."""
    lines = _assignments(
        {"eol": dialect.eol, "bottom-row": dialect.bottom_row, "greeting": dialect.greeting}
    )
    if dialect.roles:
        lines += ["", "[roles]", *_assignments(dialect.roles)]
    if dialect.glyphs:
        lines += ["", "[glyphs]", *_assignments(dialect.glyphs)]
    if dialect.lines or unexplained:
        lines += ["", "[lines]", *_assignments(dialect.lines)]
    if unexplained:
        lines += _comments_to_fill_in(unexplained)
    return "\n".join(lines).lstrip() + "\n"


def _assignments(values: Mapping[str, object]) -> list[str]:
    return [f"{key} = {literal(value)}" for key, value in values.items() if value is not None]


def _comments_to_fill_in(unexplained: Sequence[str]) -> list[str]:
    names = ", ".join(TEXT_LINES)
    fields = " ".join(_in_braces(LINE_FIELDS + OFFER_FIELDS))
    comments = [
        '# These lines were not understood. To have one read, remove its "#",'
        " change NAME to one of",
        f"# {names}, and put a field in place of each value:",
        f"# {fields}",
    ]
    distinct_lines = list(dict.fromkeys(unexplained))
    for line in distinct_lines[:_MOST_COMMENTS]:
        shown = printable(line[:_LONGEST_COMMENT])
        comments.append(f"# NAME = {literal(shown)}")
    return comments
