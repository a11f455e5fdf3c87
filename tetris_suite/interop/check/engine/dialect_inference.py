"""Inferring a dialect, for the other commands to use, from what an engine was seen to send."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace

from tetris_suite.core.protocol.dialect import Dialect, guess_template
from tetris_suite.core.protocol.enums import GLYPHS, ROLES, Role
from tetris_suite.interop.check.engine.findings import QUIZ_HEIGHT, Findings

# The quiz's figures leave some glyphs open, and this is the other common reading of them.
_OTHER_GLYPHS = {**GLYPHS, "Z": "@", "S": "%", "T": "*", "L": "&", "J": "$"}
_NUMBERS_AND_GLYPHS = re.compile(r"[\d#@%*&+$]+")


def glyph_table(seen: Mapping[str, set[str]]) -> dict[str, str] | None:
    """Return each shape's glyph, or None if they are not one to one.

    A shape that was not seen gets its glyph from the common table that agrees best with the rest.
    """
    known = {shape: min(glyphs) for shape, glyphs in seen.items()}
    glyphs_seen = sum(len(glyphs) for glyphs in seen.values())
    if len(set(known.values())) != glyphs_seen:
        return None
    closest = max(GLYPHS, _OTHER_GLYPHS, key=lambda table: len(table.items() & known.items()))
    by_shape = dict(closest)
    for shape, glyph in known.items():
        # Swapping glyphs with the shape that had this one keeps the table one to one.
        for other in by_shape:
            if by_shape[other] == glyph:
                by_shape[other] = by_shape[shape]
        by_shape[shape] = glyph
    return by_shape


def learnt_dialect(findings: Findings, given: Dialect) -> Dialect:
    """Return the dialect that the check was given, with all that it has learnt added."""
    lines: dict[str, str] = {}
    first_lines: dict[str, str] = {}
    for role, stream in findings.streams:
        for text in _plain_texts(stream.texts):
            first_lines.setdefault(role, text)
            if guess := guess_template(text):
                name, template = guess
                lines[name] = template
    roles = {}
    if role_words := _role_words(first_lines):
        lines["welcome"] = _welcome_template(first_lines[Role.PLAYER])
        roles = {role: word for role, word in role_words.items() if word != role}
    floor = findings.grid.floor
    bottom_row = given.bottom_row if floor is None else floor + 1
    return replace(
        given,
        eol=findings.eol or given.eol,
        bottom_row=bottom_row,
        roles={**roles, **given.roles},
        glyphs=_unusual_glyphs(findings, given),
        lines={**lines, **given.lines},
    )


def console_dialect(findings: Findings, given: Dialect) -> Dialect:
    """Return the dialect that the check was given, with only what our console cannot detect."""
    needed = given
    if findings.eol and findings.eol != findings.diff_ending and not given.eol:
        needed = replace(needed, eol=findings.eol)
    # A first piece in row 21 looks like one on a grid that starts at 02.
    if findings.grid.floor == 0 and findings.grid.ceiling == QUIZ_HEIGHT and not given.bottom_row:
        needed = replace(needed, bottom_row=1)
    return needed


def unexplained_lines(findings: Findings, dialect: Dialect) -> list[str]:
    """Return the first example of each kind of line that this dialect cannot read."""
    examples: dict[str, str] = {}
    for _, stream in findings.streams:
        for text in dict.fromkeys(stream.texts):
            line = text.decode("utf-8", "replace").strip()
            if not dialect.read_line(line):
                kind = _NUMBERS_AND_GLYPHS.sub("", line)
                examples.setdefault(kind, line)
    return list(examples.values())


def _unusual_glyphs(findings: Findings, given: Dialect) -> dict[str, str]:
    by_shape = glyph_table(findings.glyphs) if findings.glyphs else given.all_glyphs
    if by_shape is None:
        return {}
    return {shape: glyph for shape, glyph in by_shape.items() if glyph != GLYPHS[shape]}


def _plain_texts(lines: Iterable[bytes]) -> list[str]:
    """Return the lines that a template could describe."""
    texts = [line.decode("latin-1").strip() for line in lines]
    return [text for text in texts if text.isascii() and text.isprintable() and "{" not in text]


def _role_words(first_lines: Mapping[str, str]) -> dict[str, str]:
    """Return the word for each role, if each client's first line names its role in one way."""
    before, found, after = first_lines.get(Role.PLAYER, "").lower().partition(Role.PLAYER)
    if not found:
        return {}
    pattern = re.compile(rf"{re.escape(before)}(\w+){re.escape(after)}", re.IGNORECASE)
    words: dict[str, str] = {}
    for role in ROLES:
        if match := pattern.fullmatch(first_lines.get(role, "")):
            words[role] = match[1]
    different_words = {word.lower() for word in words.values()}
    if len(words) < 2 or len(different_words) < len(words):
        return {}
    return words


def _welcome_template(players_line: str) -> str:
    return re.sub(Role.PLAYER, "{role}", players_line, count=1, flags=re.IGNORECASE)
