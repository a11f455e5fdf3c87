"""Dialects, which say how another reading of the quiz's protocol differs from ours.

The quiz leaves open the line ending, the number of the bottom row, any greeting, and any lines of
text besides the diffs. Such a line is described by a template, as in `score {score}`, from which it
can be both written and read.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from tetris_suite.core.protocol.enums import GLYPHS, ROLES
from tetris_suite.core.protocol.line_guess import guess_fields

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
"""A line that has been read is its name in TEXT_LINES, and the text of each of its fields."""


@dataclass(frozen=True)
class Dialect:
    """A dialect lists differences. With none, an engine has the quiz's bytes and a client adapts.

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
        """The bytes that end a line in this dialect."""
        return LINE_ENDINGS[self.eol or "lf"]

    @cached_property
    def all_glyphs(self) -> Mapping[str, str]:
        """The glyph of each shape in this dialect."""
        return {**GLYPHS, **self.glyphs}

    @property
    def greeting_names_role(self) -> bool:
        """A client says in its greeting which role it wants."""
        return "{role}" in (self.greeting or "")

    def role_word(self, role: str) -> str:
        """Return this dialect's word for a role."""
        return self.roles.get(role, role)

    def greeting_for(self, role: str) -> bytes:
        """Write the greeting without its line ending. It is empty if this dialect has none."""
        return fill(self.greeting or "", {"role": self.role_word(role)}).encode()

    def read_line(self, text: str) -> Line | None:
        """Find which line this is, by a template or else by a guess, and read its fields.

        Roles come back in our spelling.
        """
        text = " ".join(text.split())
        line = self._by_template(text) or _by_guess(text)
        if line is None:
            return None
        _, fields = line
        if "role" in fields:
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
        templates = list(self.lines.items())
        templates += [(name, TEXT_LINES[name]) for name in _COMMON_LINES]
        return [(name, _pattern(template, forms)) for name, template in templates]


def fill(template: str, values: Mapping[str, object]) -> str:
    """Write a line from its template."""
    return PLACEHOLDER.sub(lambda match: str(values[match[1]]), template)


def guess_template(text: str) -> tuple[str, str] | None:
    """Guess which line this is, and return its name and a template for it.

    There is none for a line with a number that is no field, as the template would fit it alone.
    """
    text = " ".join(text.split())
    guess = guess_fields(text)
    if not guess or PLACEHOLDER.search(text) or not text.isprintable():
        return None
    name, spans = guess
    # The last field is replaced first, so that the places of the others stay right.
    for field_name in sorted(spans, key=lambda each: spans[each], reverse=True):
        start, end = spans[field_name]
        text = text[:start] + "{" + field_name + "}" + text[end:]
    digits = "".join(re.findall("[0-9]", text))
    numbers_the_choices = name == "offer" and digits == "123"
    if digits and not numbers_the_choices:
        return None
    return name, text


def _by_guess(text: str) -> Line | None:
    guess = guess_fields(text)
    if not guess:
        return None
    name, spans = guess
    return name, {field_name: text[start:end] for field_name, (start, end) in spans.items()}


def _pattern(template: str, forms: Mapping[str, str]) -> re.Pattern[str]:
    """Turn a template into a pattern. `forms` has the pattern of each field's value."""
    # Splitting gives literal text and field names by turns, with text at both ends.
    first_text, *rest = PLACEHOLDER.split(" ".join(template.split()))
    pattern = re.escape(first_text)
    seen = set()
    for name, text in zip(rest[::2], rest[1::2], strict=True):
        if name in seen:
            pattern += f"(?:{forms[name]})"  # Two groups cannot have one name.
        else:
            pattern += f"(?P<{name}>{forms[name]})"
        seen.add(name)
        pattern += re.escape(text)
    return re.compile(pattern, re.IGNORECASE)
