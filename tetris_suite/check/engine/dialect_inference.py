"""Infers a dialect, for the other commands to use, from what an engine was seen to send."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace

from tetris_suite.check.engine.findings import Findings
from tetris_suite.protocol.dialect import OFFER_FIELDS, Dialect
from tetris_suite.protocol.enums import ROLES, Role
from tetris_suite.protocol.messages import GLYPHS

_LONE_GLYPH = re.compile(r"(?<![#@%*&+$])[#@%*&+$](?![#@%*&+$])")
_OTHER_GLYPHS = {**GLYPHS, **dict(zip("ZSTLJ", "@%*&$", strict=True))}
_COUNTS = {"score": "score|points", "level": "level", "rows": "rows|lines"}


def offered_glyphs(line: bytes) -> list[str] | None:
    text = line.decode("latin-1")
    glyphs = _LONE_GLYPH.findall(text)
    is_offer = len(glyphs) == 3 and re.search("choi|choos|offer|opt|pick|select", text, re.I)
    return glyphs if is_offer else None


def says_game_over(line: bytes) -> bool:
    return bool(re.search(rb"game.?over|^\W*over\b", line, re.I))


def glyph_table(seen: Mapping[str, set[str]]) -> dict[str, str] | None:
    """Each shape's glyph, or None if they are not one to one. Unseen shapes get the likeliest."""
    known = {shape: min(glyphs) for shape, glyphs in seen.items()}
    if len(set(known.values())) != sum(map(len, seen.values())):
        return None
    by_shape = dict(max(GLYPHS, _OTHER_GLYPHS, key=lambda g: len(g.items() & known.items())))
    for shape, glyph in known.items():
        by_shape |= {other: by_shape[shape] for other in by_shape if by_shape[other] == glyph}
        by_shape[shape] = glyph
    return by_shape


def learnt_dialect(findings: Findings, given: Dialect) -> Dialect:
    by_shape = glyph_table(findings.glyphs) if findings.glyphs else given.all_glyphs
    texts = [(role, _plain(stream.texts)) for role, stream in findings.streams]
    lines = dict(filter(None, (_template(text) for _, own in texts for text in own)))
    welcome, roles = _welcome({role: own[0] for role, own in reversed(texts) if own})
    return replace(
        given,
        eol=findings.eol or given.eol,
        bottom_row=given.bottom_row if findings.floor is None else findings.floor + 1,
        roles={**roles, **given.roles},
        glyphs={
            shape: glyph for shape, glyph in (by_shape or {}).items() if glyph != GLYPHS[shape]
        },
        lines={**welcome, **lines, **given.lines},
    )


def _plain(lines: Iterable[bytes]) -> list[str]:
    texts = (line.decode("latin-1").strip() for line in lines)
    return [text for text in texts if text.isascii() and text.isprintable() and "{" not in text]


def _template(text: str) -> tuple[str, str] | None:
    """The name of the line that this seems to be, and its template."""
    template = text
    for field, labels in _COUNTS.items():
        template = re.sub(rf"\b({labels})(\W+)\d+", rf"\1\2{{{field}}}", template, flags=re.I)
    if says_game_over(text.encode()):
        return "over", template
    if offered_glyphs(text.encode()):
        fields = iter(OFFER_FIELDS)
        return "offer", _LONE_GLYPH.sub(lambda _: f"{{{next(fields)}}}", template)
    if "next" in text.lower() and len(_LONE_GLYPH.findall(text)) == 1:
        return "next", _LONE_GLYPH.sub("{shape}", template)
    if "{score}" in template and not re.search(r"\d", template):
        return "score", template
    return None


def _welcome(first_lines: Mapping[str, str]) -> tuple[dict[str, str], dict[str, str]]:
    """A first line that names the player's seat, and the words that it has for the others."""
    before, found, after = first_lines.get(Role.PLAYER, "").lower().partition(Role.PLAYER)
    if not found:
        return {}, {}
    line = first_lines[Role.PLAYER]
    pattern = re.compile(f"{re.escape(before)}(\\w+){re.escape(after)}", re.I)
    words = {role: m[1] for role in ROLES if (m := pattern.fullmatch(first_lines.get(role, "")))}
    if len({word.lower() for word in words.values()}) < max(2, len(words)):
        return {}, {}
    template = line[: len(before)] + "{role}" + line[len(before) + len(found) :]
    return {"welcome": template}, {role: word for role, word in words.items() if word != role}
