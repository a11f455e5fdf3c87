"""Writes index.html, results.csv and results.json."""

import json
from collections.abc import Iterable, Sequence
from importlib.resources import files
from pathlib import Path

from tetris_suite.base.csv_text import FILE_ENCODING, csv_text
from tetris_suite.base.files import write_text
from tetris_suite.base.reports.markup import Html, tag

_HEAD = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
"""


def write_reports(
    out: Path, title: str, body: Iterable[Html], rows: Iterable[Sequence[object]], content: object
) -> None:
    """`body` is for the page, `rows` with their headings for the CSV, and `content` the JSON."""
    style = Html(files("tetris_suite.base.reports").joinpath("page.css").read_text("utf-8"))
    parts = [tag("title", title), tag("style", style), tag("main", tag("h1", title), *body)]
    write_text(out / "index.html", _HEAD + "\n".join(parts) + "\n</html>\n")
    write_text(out / "results.csv", csv_text(rows), encoding=FILE_ENCODING)
    write_text(out / "results.json", json.dumps(content, indent=2) + "\n")
