"""Replaces control characters, so that text from others cannot drive a terminal or a log."""

import re
from unicodedata import category

# The joiners of emoji and of scripts such as Persian, the tags of a flag such as Scotland's, and
# emoji that are newer than Python's tables.
_SPELLING = re.compile(
    r"(?<=[^\x00-\x7f\u200c\u200d])[\u200c\u200d]"
    r"|(?<=\U0001f3f4)[\U000e0061-\U000e007a]{1,7}\U000e007f|[\U0001f300-\U0001faff]"
)


def printable(text: str) -> str:
    """The text with `?` for each control, format or unassigned character that is not spelling."""
    if text.isprintable():
        return text
    spelling = {at for match in _SPELLING.finditer(text) for at in range(*match.span())}
    return "".join(
        c if c.isprintable() or at in spelling else _stand_in(c) for at, c in enumerate(text)
    )


def _stand_in(character: str) -> str:
    is_space = character == "\t" or category(character) == "Zs"
    return " " if is_space else "?"


def printable_bytes(data: bytes) -> str:
    return printable(data.decode(errors="replace"))


def printable_lines(text: str) -> str:
    return "\n".join(map(printable, text.split("\n")))
