"""Guessing what an engine's line of text says, when no template of its dialect fits.

A line such as `Score: 120, level 2` is read as a run of known phrases, each of which may hold a
field. A wrong guess is worse than none, so the whole line has to be made of such phrases, and a few
lines that would mislead are then turned down.
"""

import re
from functools import cache

Span = tuple[int, int]
"""A span is where a field starts and ends in its line."""

# No author's line is longer, and the limit bounds the time that one can take.
_LONGEST = 200
_GLYPH = "[#@%*&+$]"
_NUMBER = r"[0-9]{1,18}(?![0-9])"
# A hyphen just before a digit is a minus sign.
_GAP = r"""(?:[\s:=,;.!|/_~<>()\[\]{}"']|-(?![0-9]))*+"""
_IS = rf"(?:{_GAP}(?:is|was|now)\b)*+{_GAP}"
_WHOSE = rf"(?:(?:your|final|total|current){_GAP})*+"
_PIECE = "piece|block|shape|tetromino"
_OPENING = re.compile(rf"\W*+(?:(?:status|stats?|state|info|msg)\b{_GAP})?", re.I)


def _choice(number: int, field: str) -> str:
    """Give the pattern of one shape of an offer, which may be numbered, as in `or 3: #`."""
    return rf"{_GAP}(?:or\b{_GAP})?(?:(?:{number}|{field}){_GAP})?(?P<{field}>{_GLYPH})"


_PHRASES = (
    r"(?P<over>(?:the )?game(?: is |[ _-]?)over|^over(?=[\s!.]*$| score))(?![a-z])",
    # Of `SCORE 12 1 0`, only the first number is certain.
    rf"^score (?P<score>{_NUMBER}) {_NUMBER} {_NUMBER}$",
    rf"{_WHOSE}(?:score|points|pts|you scored){_IS}(?P<score>{_NUMBER})(?: points\b)?",
    rf"{_WHOSE}(?:level|lvl){_IS}(?P<level>{_NUMBER})",
    rf"{_WHOSE}(?:lines|rows)(?P<cleared>[ _]cleared)?{_IS}(?P<rows>{_NUMBER})",
    rf"(?:next|preview)(?:{_GAP}(?:{_PIECE}|up))?{_IS}(?P<shape>{_GLYPH})",
    rf"(?:offer(?:s|ed)?|choices?|choose|options|pick|select|candidates)"
    rf"(?:{_GAP}(?:{_PIECE}|next|from|one|of|the|your|are|a)s?\b)*+"
    rf"{_choice(1, 'one')}{_choice(2, 'two')}{_choice(3, 'three')}",
    rf"(?:welcome{_GAP})?(?:you are|your role|role|seat){_IS}(?:the |a )?"
    r"(?P<role>player|chooser|spectator)\b",
    # Numbers that we have no use for, and that do not change what the others mean.
    rf"(?:(?:hi|high|best|top){_GAP}score|best|pieces|blocks|time|speed|period|combo){_GAP}"
    rf"{_NUMBER}(?:[.:][0-9]+)?(?: ?m?s\b)?",
    rf"(?<=\+){_NUMBER} (?:points|pts)\b",
    rf"{_GLYPH}{{2,}}$",
)
_CONDITION = re.compile(r"\?|\b(?:when|if|once|until|unless|means|soon|false|not)\b", re.I)
_NAMES = {"over": "over", "one": "offer", "shape": "next", "role": "welcome"}
"""The first of these fields that a line has gives it its name. Any other line is a score."""


def guess_fields(text: str) -> tuple[str, dict[str, Span]] | None:
    """Guess which line this is, and return its name and where each of its fields is."""
    opening = _OPENING.match(text)
    if len(text) > _LONGEST or not opening:
        return None
    spans: dict[str, Span] = {}
    at = opening.end()
    while phrase := _phrase_at(text, at):
        for field, value in phrase.groupdict().items():
            if not value:
                continue
            if field in spans:
                return None
            spans[field] = phrase.span(field)
        at = phrase.end()
    name = _name_of(spans)

    # Only `game over` may be followed by words that we do not know.
    is_whole = at == len(text)
    if not is_whole and not ("over" in spans and _is_farewell(text, spans["over"][1])):
        return None
    if name in ("next", "offer") and re.search(_GLYPH * 2, opening.group()):
        return None  # It is a heading, such as `*** CHOOSE ***`.
    if re.fullmatch(r"\W*(?:points|pts)\W*[0-9]+\W*", text, re.I):
        return None  # It may be what one piece scored.
    if "score" not in spans and "cleared" in spans:
        del spans["rows"]  # It may count only the last clear.
    if re.match(r"[0-9][ .,:][0-9]", text[max(at - 2, 0) :]):
        spans = {}  # The last number was only the start of one such as `1,200`.
    fields = {field: span for field, span in spans.items() if field not in ("over", "cleared")}
    if not fields and name != "over":
        return None
    return name, fields


def _phrase_at(text: str, at: int) -> re.Match[str] | None:
    for pattern in _patterns():
        if phrase := pattern.match(text, at):
            return phrase
    return None


def _name_of(spans: dict[str, Span]) -> str:
    for field, name in _NAMES.items():
        if field in spans:
            return name
    return "score"


def _is_farewell(text: str, end: int) -> bool:
    """Tell whether the text from `end`, after `game over`, leaves no doubt that it is over."""
    rest = text[end:]
    is_flag = re.match(r"""["']?\s*(?:=|:\s*(?:0|no)\b)""", rest, re.I)
    goes_on = re.match(r"\s+(?!(?:final|score|reason)\b)[a-z]", rest, re.I)
    return not (is_flag or goes_on or _CONDITION.search(rest))


@cache
def _patterns() -> list[re.Pattern[str]]:
    """Compile the phrases at first use. That would slow every start, and few engines send text."""
    return [re.compile(f"(?:{phrase}){_GAP}", re.I | re.ASCII) for phrase in _PHRASES]
