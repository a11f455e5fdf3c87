"""The matrix as a page, as CSV and JSON, and as a table for the terminal."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from tetris_suite.base.reports.markup import Html, tag
from tetris_suite.base.reports.report_files import write_reports
from tetris_suite.base.tables import table
from tetris_suite.interop.check.case import FAIL, PASS
from tetris_suite.interop.check.report import BROKEN, HELD, NOT_JUDGED
from tetris_suite.interop.matrix.results import DIRECT, PROXY, Checked, Matrix, Pair

_CORNER = "engine \\ client"
_TONES = {
    **dict.fromkeys((DIRECT, PASS, HELD), "good"),
    PROXY: "fair",
    **dict.fromkeys((FAIL, BROKEN), "bad"),
}
_LEGEND = (
    "A row is an engine, and a column is a client. A pair is direct if the client's keys move the "
    "piece and its screen shows that, and proxy if they do so only through tetris proxy."
)


def as_table(matrix: Matrix) -> str:
    rows = [[name, *(pair.verdict for _, pair in pairs)] for name, pairs in _grid_rows(matrix)]
    return table([_CORNER, *(client.name for client in matrix.clients)], rows)


def write(matrix: Matrix, out: Path) -> None:
    rows = [(pair.engine, pair.client, pair.verdict, pair.detail) for pair in matrix.pairs]
    headings = ("engine", "client", "verdict", "detail")
    write_reports(out, "Interoperability matrix", _page(matrix), [headings, *rows], asdict(matrix))


def _grid_rows(matrix: Matrix) -> Iterator[tuple[str, list[tuple[int, Pair]]]]:
    for engine in matrix.engines:
        yield engine.name, [(n, p) for n, p in enumerate(matrix.pairs) if p.engine == engine.name]


def _page(matrix: Matrix) -> Iterator[Html]:
    sides = {"engine": matrix.engines, "client": matrix.clients}
    yield tag("p", matrix.summary)
    yield tag("h2", "Each client on each engine")
    yield tag("p", _LEGEND)
    rows = [
        [tag("th", name), *(tag("td", _pair_mark(*pair)) for pair in pairs)]
        for name, pairs in _grid_rows(matrix)
    ]
    yield _table("grid", _CORNER, matrix.clients, rows)
    for side, programs in sides.items():
        yield tag("h2", f"{side.capitalize()}s: rules by team")
        yield _table("rules", "rule", programs, list(_rule_rows(side, programs)))
    for verdict, heading in ((FAIL, "Pairs that fail"), (PROXY, "Pairs that need the proxy")):
        cards = [_pair_card(n, p) for n, p in enumerate(matrix.pairs) if p.verdict == verdict]
        yield from [tag("h2", heading), *cards] if cards else ()
    for side, programs in sides.items():
        cards = [card for n, p in enumerate(programs) for card in _failures(side, n, p)]
        yield from [tag("h2", f"{side.capitalize()}s that fail"), *cards] if cards else ()


def _table(kind: str, corner: str, columns: Sequence[Checked], rows: list[list[Html]]) -> Html:
    head = tag("tr", tag("th", tag("small", corner)), *(tag("th", c.name) for c in columns))
    body = tag("tbody", *(tag("tr", *row) for row in rows))
    return tag("div", tag("table", tag("thead", head), body, class_=kind), class_="card")


def _mark(word: str, why: str = "", anchor: str | None = None) -> Html:
    attributes = {"class_": f"mark {_TONES.get(word, '')}", "title": why.partition("\n")[0]}
    if anchor:
        return tag("a", word, href=f"#{anchor}", **attributes)
    return tag("span", word, **attributes)


def _pair_mark(number: int, pair: Pair) -> Html:
    return _mark(pair.verdict, pair.detail, None if pair.verdict == DIRECT else f"pair-{number}")


def _rule_rows(side: str, programs: Sequence[Checked]) -> Iterator[list[Html]]:
    marks = [
        _mark(FAIL, program.error or "", f"{side}-{n}") if program.has_failed else _mark(PASS)
        for n, program in enumerate(programs)
    ]
    yield [tag("th", tag("b", "The whole check")), *(tag("td", mark) for mark in marks)]
    texts = {rule["id"]: rule["text"] for program in programs for rule in program.rules}
    for rule, text in texts.items():
        marks = [_rule_mark(rule, program, f"{side}-{n}") for n, program in enumerate(programs)]
        yield [tag("th", tag("code", rule), " ", text), *(tag("td", mark) for mark in marks)]


def _rule_mark(rule_id: str, program: Checked, anchor: str) -> Html:
    rule: dict[str, Any] | None = next((r for r in program.rules if r["id"] == rule_id), None)
    if not rule:
        return _mark(NOT_JUDGED, program.error or "")
    failed = [case["id"] for case in program.failures if case["id"] in rule["cases"]]
    word = rule["status"] if rule["applies"] else "n/a"
    return _mark(word, rule["why"], f"{anchor}-{failed[0]}" if failed else None)


def _pair_card(number: int, pair: Pair) -> Html:
    title = f"The client of {pair.client} on the engine of {pair.engine}"
    heading = tag("h3", _mark(pair.verdict), title)
    return tag("section", heading, tag("pre", pair.detail), class_="card", id=f"pair-{number}")


def _failures(side: str, number: int, program: Checked) -> Iterator[Html]:
    if not program.has_failed:
        return
    anchor = f"{side}-{number}"
    parts = [tag("h3", _mark(FAIL), f"The {side} of {program.name}"), tag("code", program.command)]
    if program.error:
        parts.append(tag("pre", tag("b", "The check could not finish\n"), program.error))
    for case in program.failures:
        title = tag("b", f"{case['id']}: {case['title']}\n")
        parts.append(tag("pre", title, case["detail"], id=f"{anchor}-{case['id']}"))
    yield tag("section", *parts, class_="card", id=anchor)
