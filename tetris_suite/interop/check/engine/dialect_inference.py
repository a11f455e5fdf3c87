"""Infers a dialect, for the other commands to use, from what an engine was seen to send."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace

from tetris_suite.core.protocol.dialect import Dialect, guess_template
from tetris_suite.core.protocol.enums import ROLES, Role
from tetris_suite.core.protocol.messages import GLYPHS
from tetris_suite.interop.check.engine.findings import Findings

_OTHER_GLYPHS = {**GLYPHS, **dict(zip("ZSTLJ", "@%*&$", strict=True))}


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
    lines = dict(filter(None, (guess_template(text) for _, own in texts for text in own)))
    welcome, roles = _welcome({role: own[0] for role, own in reversed(texts) if own})
    floor = findings.grid.floor
    return replace(
        given,
        eol=findings.eol or given.eol,
        bottom_row=given.bottom_row if floor is None else floor + 1,
        roles={**roles, **given.roles},
        glyphs={
            shape: glyph for shape, glyph in (by_shape or {}).items() if glyph != GLYPHS[shape]
        },
        lines={**lines, **welcome, **given.lines},
    )


def unexplained_lines(findings: Findings, dialect: Dialect) -> list[str]:
    """One example of each kind of line that this dialect cannot read."""
    texts = [text for _, stream in findings.streams for text in stream.texts]
    lines = (text.decode("utf-8", "replace").strip() for text in dict.fromkeys(texts))
    unread = [line for line in lines if not dialect.read_line(line)]
    return list({re.sub(r"[\d#@%*&+$]+", "", line): line for line in reversed(unread)}.values())[
        ::-1
    ]


def _plain(lines: Iterable[bytes]) -> list[str]:
    texts = (line.decode("latin-1").strip() for line in lines)
    return [text for text in texts if text.isascii() and text.isprintable() and "{" not in text]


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
