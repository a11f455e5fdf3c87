"""Write a report as three files: index.html, results.csv and results.json.

A match, a tournament and the interop matrix all report this way. A report quotes other teams' names
and their programs' output, so its page is built with `tag`, which escapes every plain string:

    >>> tag("p", "a < b: ", tag("b", "yes"), class_="note")
    '<p class="note">a &lt; b: <b>yes</b></p>'

The page is one file, with its style inside, and its security policy lets it load and run nothing.
This package imports only from `base`.
"""

import json
from collections.abc import Iterable, Sequence
from html import escape
from importlib.resources import files
from pathlib import Path

from tetris_suite.base.files import write_text
from tetris_suite.base.tables import FILE_ENCODING, csv_text
from tetris_suite.base.text import printable_lines

_HEAD = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
"""


class Html(str):
    """A string of this type is markup. Any other string is text, and is escaped."""


def tag(name: str, /, *children: str, **attributes: str) -> Html:
    """Return an element with these children. Write the attribute `class` as `class_`."""
    opening = name
    for key, value in attributes.items():
        opening += f' {key.rstrip("_")}="{_escaped(value)}"'
    content = "".join(_as_html(child) for child in children)
    return Html(f"<{opening}>{content}</{name}>")


def write_reports(
    out: Path,
    title: str,
    body: Iterable[Html],
    rows: Iterable[Sequence[object]],
    content: object,
    style: str = "",
) -> None:
    """Write the three files in the folder `out`.

    The page has the `title` and the `body`, and any `style` of its own after the common one. The
    CSV has the `rows`, of which the first is the headings. The JSON has the `content`.
    """
    sheet = Html(files(__name__).joinpath("page.css").read_text("utf-8") + style)
    parts = [tag("title", title), tag("style", sheet), tag("main", tag("h1", title), *body)]
    write_text(out / "index.html", _HEAD + "\n".join(parts) + "\n</html>\n")
    write_text(out / "results.csv", csv_text(rows), encoding=FILE_ENCODING)
    write_text(out / "results.json", json.dumps(content, indent=2) + "\n")


def _as_html(child: str) -> str:
    if isinstance(child, Html):
        return child
    return _escaped(child)


def _escaped(text: str) -> str:
    return escape(printable_lines(text))
