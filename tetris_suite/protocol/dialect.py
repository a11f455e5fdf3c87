"""A dialect: how one reading of the quiz's protocol differs from ours."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from tetris_suite.protocol.enums import ROLES
from tetris_suite.protocol.messages import GLYPHS

LINE_ENDINGS = {"lf": b"\n", "crlf": b"\r\n", "none": b""}

TEXT_LINES = {
    "welcome": "seat {role}",
    "next": "next {shape}",
    "score": "score {score} level {level} rows {rows}",
    "offer": "choices {one} {two} {three}",
    "over": "game over",
}
# Independent authors agreed on these, so they are understood in every dialect.
_COMMON_LINES = ("next", "offer")
COUNT_FIELDS = ("score", "level", "rows")
LINE_FIELDS = ("role", "shape", *COUNT_FIELDS)
OFFER_FIELDS = ("one", "two", "three")
PLACEHOLDER = re.compile(r"\{(\w+)\}")


@dataclass(frozen=True)
class Dialect:
    """The default says nothing: an engine then speaks the quiz's bytes, and a client adapts.

    `eol` is "lf", "crlf" or "none". `roles` and `glyphs` hold only what differs from ours, by
    role and by shape letter. `lines` holds templates by the names of TEXT_LINES.
    """

    eol: str | None = None
    bottom_row: int | None = None
    greeting: str | None = None
    roles: Mapping[str, str] = field(default_factory=dict)
    glyphs: Mapping[str, str] = field(default_factory=dict)
    lines: Mapping[str, str] = field(default_factory=dict)

    @property
    def line_ending(self) -> bytes:
        return LINE_ENDINGS[self.eol or "lf"]

    @cached_property
    def all_glyphs(self) -> Mapping[str, str]:
        return {**GLYPHS, **self.glyphs}

    @property
    def greeting_names_role(self) -> bool:
        return "{role}" in (self.greeting or "")

    def role_word(self, role: str) -> str:
        return self.roles.get(role, role)

    def greeting_for(self, role: str) -> bytes:
        """Without its line ending; empty if this dialect has no greeting."""
        return fill(self.greeting or "", {"role": self.role_word(role)}).encode()

    def read_line(self, text: str) -> tuple[str, dict[str, str]] | None:
        """Which line this is, and its fields. Roles come back in our spelling."""
        for name, pattern in self._line_patterns:
            if match := pattern.fullmatch(text.strip()):
                fields = match.groupdict()
                if "role" in fields:
                    ours = {self.role_word(role).casefold(): role for role in ROLES}
                    fields["role"] = ours.get(fields["role"].casefold(), "")
                return name, fields
        return None

    @cached_property
    def _line_patterns(self) -> list[tuple[str, re.Pattern[str]]]:
        forms = dict.fromkeys(("shape", *OFFER_FIELDS), r"[^A-Za-z0-9\s]")
        forms |= dict.fromkeys(COUNT_FIELDS, "[0-9]{1,18}")
        forms["role"] = "|".join(re.escape(self.role_word(role)) for role in ROLES)
        templates = [*self.lines.items(), *((name, TEXT_LINES[name]) for name in _COMMON_LINES)]
        return [(name, _pattern(template, forms)) for name, template in templates]


def fill(template: str, values: Mapping[str, object]) -> str:
    return PLACEHOLDER.sub(lambda match: str(values[match[1]]), template)


def _pattern(template: str, forms: Mapping[str, str]) -> re.Pattern[str]:
    parts = PLACEHOLDER.split(template.strip())
    pattern = ""
    for index, part in enumerate(parts):
        if index % 2 == 0:
            pattern += r"\s+".join(map(re.escape, re.split(r"\s+", part)))
        elif part in parts[1:index:2]:
            pattern += f"(?:{forms[part]})"
        else:
            pattern += f"(?P<{part}>{forms[part]})"
    return re.compile(pattern, re.IGNORECASE)
