"""The matrix as a page, as CSV and JSON, and as a table for the terminal."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path

from tetris_suite.base.reports import Html, tag, write_reports
from tetris_suite.base.tables import table
from tetris_suite.interop.check.case import CaseVerdict
from tetris_suite.interop.check.report import RuleStatus
from tetris_suite.interop.matrix.results import CheckedProgram, Matrix, Pair, PairVerdict, Side

_CORNER = "engine \\ client"
_TONES: dict[str, str] = {
    PairVerdict.DIRECT: "good",
    CaseVerdict.PASS: "good",
    RuleStatus.HELD: "good",
    PairVerdict.PROXY: "fair",
    CaseVerdict.FAIL: "bad",
    RuleStatus.BROKEN: "bad",
}
"""A mark's word decides its class in the page's style sheet."""
_PAIRS_TO_EXPLAIN = {
    PairVerdict.FAIL: "Pairs that fail",
    PairVerdict.PROXY: "Pairs that need the proxy",
}
_LEGEND = (
    "A row is an engine, and a column is a client. A pair is direct if the client's keys move the "
    "piece and its screen shows that, and proxy if they do so only through tetris proxy."
)


def as_table(matrix: Matrix) -> str:
    """Give each pair's verdict, with a row for each engine and a column for each client."""
    rows = []
    for engine in matrix.engines:
        verdicts = [pair.verdict for pair in matrix.pairs if pair.engine == engine.name]
        rows.append([engine.name, *verdicts])
    return table([_CORNER, *(client.name for client in matrix.clients)], rows)


def write(matrix: Matrix, out: Path) -> None:
    """Write the page, the CSV and the JSON into a folder."""
    rows = [("engine", "client", "verdict", "detail")]
    rows += [(pair.engine, pair.client, pair.verdict, pair.detail) for pair in matrix.pairs]
    write_reports(
        out, title="Interoperability matrix", body=_page(matrix), rows=rows, content=asdict(matrix)
    )


def _page(matrix: Matrix) -> Iterator[Html]:
    """Give the tables first, and then a card for each failure, which its mark links to."""
    sides = {Side.ENGINE: matrix.engines, Side.CLIENT: matrix.clients}
    yield tag("p", matrix.summary)
    yield tag("h2", "Each client on each engine")
    yield tag("p", _LEGEND)
    yield _table("grid", _CORNER, matrix.clients, _pair_rows(matrix))
    for side, programs in sides.items():
        yield tag("h2", f"{side.capitalize()}s: rules by team")
        yield _table("rules", "rule", programs, _rule_rows(side, programs))

    for verdict, heading in _PAIRS_TO_EXPLAIN.items():
        cards = [
            _pair_card(pair, anchor=f"pair-{number}")
            for number, pair in enumerate(matrix.pairs)
            if pair.verdict == verdict
        ]
        yield from _section(heading, cards)
    for side, programs in sides.items():
        cards = [
            _program_card(side, program, anchor=f"{side}-{number}")
            for number, program in enumerate(programs)
            if program.has_failed
        ]
        yield from _section(f"{side.capitalize()}s that fail", cards)


def _section(heading: str, cards: list[Html]) -> list[Html]:
    if not cards:
        return []
    return [tag("h2", heading), *cards]


def _table(kind: str, corner: str, columns: Sequence[CheckedProgram], rows: list[Html]) -> Html:
    headings = [tag("th", program.name) for program in columns]
    head = tag("thead", tag("tr", tag("th", tag("small", corner)), *headings))
    return tag("div", tag("table", head, tag("tbody", *rows), class_=kind), class_="card")


def _row(heading: Html, marks: Sequence[Html]) -> Html:
    return tag("tr", heading, *(tag("td", mark) for mark in marks))


def _mark(word: str, why: str = "", anchor: str | None = None) -> Html:
    """Show a verdict in its colour. The first line of `why` appears under the pointer."""
    first_line, _, _ = why.partition("\n")
    attributes = {"class_": f"mark {_TONES.get(word, '')}", "title": first_line}
    if anchor:
        return tag("a", word, href=f"#{anchor}", **attributes)
    return tag("span", word, **attributes)


def _pair_rows(matrix: Matrix) -> list[Html]:
    rows = []
    for engine in matrix.engines:
        marks = []
        for number, pair in enumerate(matrix.pairs):
            if pair.engine == engine.name:
                anchor = f"pair-{number}" if pair.verdict in _PAIRS_TO_EXPLAIN else None
                marks.append(_mark(pair.verdict, why=pair.detail, anchor=anchor))
        rows.append(_row(tag("th", engine.name), marks))
    return rows


def _rule_rows(side: Side, programs: Sequence[CheckedProgram]) -> list[Html]:
    by_anchor = {f"{side}-{number}": program for number, program in enumerate(programs)}
    marks = [_program_mark(program, anchor) for anchor, program in by_anchor.items()]
    rows = [_row(tag("th", tag("b", "The whole check")), marks)]

    texts = {}
    for program in programs:
        for rule in program.rules:
            texts[rule["id"]] = rule["text"]
    for rule_id, text in texts.items():
        marks = [_rule_mark(rule_id, program, anchor) for anchor, program in by_anchor.items()]
        rows.append(_row(tag("th", tag("code", rule_id), " ", text), marks))
    return rows


def _program_mark(program: CheckedProgram, anchor: str) -> Html:
    if program.has_failed:
        return _mark(CaseVerdict.FAIL, why=program.error or "", anchor=anchor)
    return _mark(CaseVerdict.PASS)


def _rule_mark(rule_id: str, program: CheckedProgram, anchor: str) -> Html:
    rules = {rule["id"]: rule for rule in program.rules}
    if rule_id not in rules:
        return _mark(RuleStatus.NOT_JUDGED, why=program.error or "")
    rule = rules[rule_id]
    word = rule["status"] if rule["applies"] else "n/a"
    for case in program.failures:
        if case["id"] in rule["cases"]:
            return _mark(word, why=rule["why"], anchor=f"{anchor}-{case['id']}")
    return _mark(word, why=rule["why"])


def _pair_card(pair: Pair, anchor: str) -> Html:
    title = f"The client of {pair.client} on the engine of {pair.engine}"
    heading = tag("h3", _mark(pair.verdict), title)
    return tag("section", heading, tag("pre", pair.detail), class_="card", id=anchor)


def _program_card(side: Side, program: CheckedProgram, anchor: str) -> Html:
    heading = tag("h3", _mark(CaseVerdict.FAIL), f"The {side} of {program.name}")
    parts = [heading, tag("code", program.command)]
    if program.error:
        parts.append(tag("pre", tag("b", "The check could not finish\n"), program.error))
    for case in program.failures:
        title = tag("b", f"{case['id']}: {case['title']}\n")
        parts.append(tag("pre", title, case["detail"], id=f"{anchor}-{case['id']}"))
    return tag("section", *parts, class_="card", id=anchor)
