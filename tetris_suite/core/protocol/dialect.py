"""A dialect: how one reading of the quiz's protocol differs from ours."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from tetris_suite.core.protocol.enums import ROLES
from tetris_suite.core.protocol.line_guess import guess_fields
from tetris_suite.core.protocol.messages import GLYPHS

LINE_ENDINGS = {"lf": b"\n", "crlf": b"\r\n", "none": b""}

TEXT_LINES = {
    "welcome": "seat {role}",
    "next": "next {shape}",
    "score": "score {score} level {level} rows {rows}",
    "offer": "choices {one} {two} {three}",
    "over": "game over",
}
# Independent authors agreed on these, so they are read in every dialect, with any glyphs.
_COMMON_LINES = ("next", "offer")
COUNT_FIELDS = ("score", "level", "rows")
LINE_FIELDS = ("role", "shape", *COUNT_FIELDS)
OFFER_FIELDS = ("one", "two", "three")
PLACEHOLDER = re.compile(r"\{(\w+)\}")
Line = tuple[str, dict[str, str]]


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

    def read_line(self, text: str) -> Line | None:
        """Which line this is, by a template or else by a guess, and its fields.

        Roles come back in our spelling.
        """
        text = " ".join(text.split())
        line = self._by_template(text) or _by_guess(text)
        if line and "role" in (fields := line[1]):
            ours = {self.role_word(role).casefold(): role for role in ROLES}
            fields["role"] = ours.get(fields["role"].casefold(), "")
        return line

    def _by_template(self, text: str) -> Line | None:
        for name, pattern in self._line_patterns:
            if match := pattern.fullmatch(text):
                return name, match.groupdict()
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


def guess_template(text: str) -> tuple[str, str] | None:
    """The name of the line that this seems to be, and its template.

    None also if the line has a number that is no field, as a template would fit that one alone.
    """
    text = " ".join(text.split())
    if not (guess := guess_fields(text)) or PLACEHOLDER.search(text) or not text.isprintable():
        return None
    name, spans = guess
    for field_name, (start, end) in sorted(spans.items(), key=lambda item: item[1], reverse=True):
        text = f"{text[:start]}{{{field_name}}}{text[end:]}"
    digits = "".join(re.findall("[0-9]", text))
    return (name, text) if not digits or (name, digits) == ("offer", "123") else None


def _by_guess(text: str) -> Line | None:
    if not (guess := guess_fields(text)):
        return None
    name, spans = guess
    return name, {field_name: text[start:end] for field_name, (start, end) in spans.items()}


def _pattern(template: str, forms: Mapping[str, str]) -> re.Pattern[str]:
    parts = PLACEHOLDER.split(" ".join(template.split()))
    pattern = ""
    for index, part in enumerate(parts):
        if index % 2 == 0:
            pattern += re.escape(part)
        elif part in parts[1:index:2]:
            pattern += f"(?:{forms[part]})"
        else:
            pattern += f"(?P<{part}>{forms[part]})"
    return re.compile(pattern, re.IGNORECASE)
