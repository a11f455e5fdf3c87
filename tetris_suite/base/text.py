"""Replaces control characters, so that text from others cannot drive a terminal or a log."""


def printable(text: str) -> str:
    """The text with `?` for each control, format or unassigned character."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else " " if c in "\t\xa0\u3000" else "?" for c in text)


def printable_bytes(data: bytes) -> str:
    return printable(data.decode(errors="replace"))
