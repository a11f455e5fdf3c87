"""Guesses what an engine's line of text says when no template of its dialect fits.

A wrong guess is worse than none, so the whole line has to be made of known phrases.
"""

import re
from functools import cache

Span = tuple[int, int]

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
    + "".join(
        rf"{_GAP}(?:or\b{_GAP})?(?:(?:{number}|{field}){_GAP})?(?P<{field}>{_GLYPH})"
        for number, field in enumerate(("one", "two", "three"), 1)
    ),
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


def guess_fields(text: str) -> tuple[str, dict[str, Span]] | None:
    """Which line this seems to be, and where in it each field is."""
    if len(text) > _LONGEST or not (opening := _OPENING.match(text)):
        return None
    spans: dict[str, Span] = {}
    at = opening.end()
    while match := next(filter(None, (phrase.match(text, at) for phrase in _patterns())), None):
        found = {field: match.span(field) for field, value in match.groupdict().items() if value}
        if found.keys() & spans.keys():
            return None
        spans |= found
        at = match.end()
    name = next((name for field, name in _NAMES.items() if field in spans), "score")
    if at < len(text) and not ("over" in spans and _is_farewell(text, spans["over"][1])):
        return None
    if name in ("next", "offer") and re.search(_GLYPH * 2, opening[0]):
        return None  # A heading, such as `*** CHOOSE ***`.
    if "score" not in spans and "cleared" in spans:
        del spans["rows"]  # It may count only the last clear.
    if re.fullmatch(r"\W*(?:points|pts)\W*[0-9]+\W*", text, re.I):
        return None  # It may be what one piece scored.
    if re.match(r"[0-9][ .,:][0-9]", text[max(at - 2, 0) :]):
        spans = {}  # The last number was only the start of one such as `1,200`.
    fields = {field: span for field, span in spans.items() if field not in ("over", "cleared")}
    return (name, fields) if fields or name == "over" else None


def _is_farewell(text: str, end: int) -> bool:
    """What follows `game over` is a new sentence or a number, and not a condition or a flag."""
    rest = text[end:]
    is_flag = re.match(r"""["']?\s*(?:=|:\s*(?:0|no)\b)""", rest, re.I)
    is_sentence = re.match(r"\s+(?!(?:final|score|reason)\b)[a-z]", rest, re.I)
    return not (is_flag or is_sentence or _CONDITION.search(rest))


@cache
def _patterns() -> list[re.Pattern[str]]:
    """Compiled at first use, as that would slow every start and few engines send text."""
    return [re.compile(f"(?:{phrase}){_GAP}", re.I | re.ASCII) for phrase in _PHRASES]
