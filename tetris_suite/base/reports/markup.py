"""Builds HTML in which text stays text."""

from html import escape

from tetris_suite.base.text import printable_lines


class Html(str):
    """Markup. Any other string is text."""


def tag(name: str, /, *children: str, **attributes: str) -> Html:
    """Write the attribute `class` as `class_`."""
    written = "".join(f' {key.rstrip("_")}="{_text(value)}"' for key, value in attributes.items())
    content = "".join(child if isinstance(child, Html) else _text(child) for child in children)
    return Html(f"<{name}{written}>{content}</{name}>")


def _text(text: str) -> str:
    return escape(printable_lines(text))
