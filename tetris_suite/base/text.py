"""Text that is to be shown. No control character of anyone's reaches a terminal or a log."""

import re
from unicodedata import category

# Python calls these unprintable, but names are spelled with them.
_SPELLING = re.compile(
    # The joiners of emoji, and of scripts such as Persian.
    r"(?<=[^\x00-\x7f\u200c\u200d])[\u200c\u200d]"
    # The tags of a flag such as Scotland's.
    r"|(?<=\U0001f3f4)[\U000e0061-\U000e007a]{1,7}\U000e007f"
    # Emoji that are newer than Python's tables.
    r"|[\U0001f300-\U0001faff]"
)


def printable(text: str) -> str:
    """Put `?` for each control, format or unassigned character, unless it is part of spelling."""
    if text.isprintable():
        return text
    spelling: set[int] = set()
    for match in _SPELLING.finditer(text):
        spelling.update(range(match.start(), match.end()))
    characters = []
    for index, character in enumerate(text):
        if character.isprintable() or index in spelling:
            characters.append(character)
        elif character == "\t" or category(character) == "Zs":  # Zs is every kind of space.
            characters.append(" ")
        else:
            characters.append("?")
    return "".join(characters)


def printable_bytes(data: bytes) -> str:
    """Decode bytes that may not be UTF-8, and make them printable."""
    return printable(data.decode(errors="replace"))


def printable_lines(text: str) -> str:
    """Make text printable, but keep its line breaks."""
    return "\n".join(printable(line) for line in text.split("\n"))


def format_duration(milliseconds: int, exact: bool = False) -> str:
    """Return minutes and seconds, such as `1:05`. An exact time has hundredths: `1:05.25`."""
    whole_seconds, thousandths = divmod(milliseconds, 1000)
    minutes, seconds = divmod(whole_seconds, 60)
    if exact:
        return f"{minutes}:{seconds:02}.{thousandths // 10:02}"
    return f"{minutes}:{seconds:02}"
