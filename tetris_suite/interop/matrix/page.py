"""The report's page: the teams first, then the pairs and the rules, and last the evidence.

No table gains a column for each team but that of the pairs, whose marks are small. On a narrow
screen, page.css makes each row of a table a block of its own.
"""

from collections.abc import Iterator, Mapping, Sequence
from importlib.resources import files
from urllib.parse import quote

from tetris_suite.base.reports import Html, tag
from tetris_suite.interop.check.report import RuleStatus, headline
from tetris_suite.interop.matrix.grades import Fault, ProgramGrade, TeamGrade
from tetris_suite.interop.matrix.milestones import Milestone, Progress
from tetris_suite.interop.matrix.results import Matrix, Pair, PairVerdict, Side
from tetris_suite.interop.matrix.rubric import FULL_SCORE, Rubric
from tetris_suite.screens.stats import counted

CORNER = "engine \\ client"

_TONES: dict[str, str] = {
    PairVerdict.DIRECT: "good",
    PairVerdict.PROXY: "fair",
    PairVerdict.FAIL: "bad",
    Progress.MET: "good",
    Progress.NOT_MET: "bad",
}
"""A mark's word decides its class in the page's style sheet."""
_SIGNS: dict[str, str] = {PairVerdict.DIRECT: "✓", PairVerdict.PROXY: "P", PairVerdict.FAIL: "✗"}
_MOST_CLIENTS_IN_WORDS = 6
_LOWEST_FAIR_SCORE = 60
_PAIRS_LEGEND = (
    "A row is an engine, and a column is a client. A pair is direct (✓) if the client's keys move "
    "the piece and its screen shows that, proxy (P) if they do so only through tetris proxy, and "
    "otherwise it fails (✗). No pair with another team's program changes a score."
)


def style() -> str:
    """Return what this page adds to the style sheet of every report."""
    return files(__package__).joinpath("page.css").read_text("utf-8")


def body(
    matrix: Matrix, teams: Sequence[TeamGrade], rubric: Rubric, feedback: Mapping[str, str]
) -> Iterator[Html]:
    """Yield the parts of the page. `feedback` has the path of each team's file."""
    anchors = {team.name: f"team-{number}" for number, team in enumerate(teams)}
    if teams:
        yield from _teams_section(teams, rubric, anchors)
    yield tag("h2", "Each client on each engine")
    yield tag("p", matrix.summary, " ", _PAIRS_LEGEND)
    yield _pairs_table(matrix)
    for side in Side:
        grades = [team.programs[side] for team in teams if side in team.programs]
        yield from _rules_section(side, grades, anchors)
    if teams:
        yield tag("h2", "Team by team")
    for team in teams:
        yield _team_card(team, anchors[team.name], feedback[team.name])
    yield from _our_failures(matrix, anchors)
    yield from _pair_cards(matrix)


def _table(kind: str, headings: Sequence[str], rows: Sequence[Sequence[str]]) -> Html:
    """Each row starts with its own heading. A cell has its column's, for a narrow screen."""
    head = tag("tr", *(tag("th", tag("span", heading)) for heading in headings))
    lines = []
    for first, *others in rows:
        labelled = zip(headings[1:], others, strict=True)
        cells = [tag("td", cell, **{"data-label": label}) for label, cell in labelled]
        lines.append(tag("tr", tag("th", first), *cells))
    whole = tag("table", tag("thead", head), tag("tbody", *lines), class_=f"stacks {kind}")
    return tag("div", whole, class_="card")


def _mark(text: str, tone: str, why: str = "", anchor: str | None = None) -> Html:
    """Show a verdict in its colour. `why` appears under the pointer."""
    if anchor:
        return tag("a", text, href=f"#{anchor}", class_=f"mark {tone}", title=why)
    return tag("span", text, class_=f"mark {tone}", title=why)


def _links(texts_and_anchors: Sequence[tuple[str, str]]) -> Html:
    links = [tag("a", text, href=f"#{anchor}") for text, anchor in texts_and_anchors]
    return tag("span", *links, class_="links")


# The teams


def _teams_section(
    teams: Sequence[TeamGrade], rubric: Rubric, anchors: Mapping[str, str]
) -> Iterator[Html]:
    limits = {grade.limited_by for team in teams for grade in team.programs.values()}
    for option in limits:
        if option:
            warning = f"This run had {option}, which leaves cases out. Run it in full to grade."
            yield tag("p", warning, class_="card fair")
    titles = [f"{number}. {each.name.capitalize()}" for number, each in enumerate(Milestone, 1)]
    headings = ["Team", "Engine", "Client", *titles, "Pairs played", "Faults"]
    yield _table("teams", headings, [_team_row(team, anchors[team.name]) for team in teams])
    named = "; ".join(f"{number}, {each.value.lower()}" for number, each in enumerate(Milestone, 1))
    yield tag("p", f"{rubric.in_words} The quiz's milestones are: {named}.")


def _team_row(team: TeamGrade, anchor: str) -> list[str]:
    faults = [(fault.id, f"{anchor}-{side}-{fault.id}") for side, fault in team.faults()]
    return [
        tag("a", tag("bdi", team.name), href=f"#{anchor}"),
        *(_score_cell(team, side) for side in Side),
        *(_mark(progress, _TONES.get(progress, "")) for progress in team.milestones.values()),
        f"{team.pairs_played} of {len(team.pairs)}",
        _links(faults),
    ]


def _score_cell(team: TeamGrade, side: Side) -> Html:
    grade = team.programs.get(side)
    if grade is None:
        return _mark(str(team.score_shown(side)), tone="")
    if grade.score is None or grade.score < _LOWEST_FAIR_SCORE:
        tone = "bad"
    elif grade.shown == FULL_SCORE:
        tone = "good"
    else:
        tone = "fair"
    parts = [_mark(str(grade.shown), tone, why=" ".join(grade.notes))]
    if grade.untried and grade.score is not None:
        parts.append(tag("small", f"{len(grade.untried)} not tried"))
    return tag("span", *parts)


def _team_card(team: TeamGrade, anchor: str, feedback: str) -> Html:
    parts = [
        tag("h3", tag("bdi", team.name)),
        tag("p", "To hand back: ", tag("a", feedback, href=quote(feedback))),
    ]
    for side, grade in team.programs.items():
        command = tag("code", grade.program.command)
        parts.append(tag("h4", f"{side.capitalize()}: {grade.shown} ", command))
        if grade.program.error:
            parts.append(tag("pre", tag("b", "The check could not finish\n"), grade.program.error))
        elif grade.notes:
            parts.append(tag("p", " ".join(grade.notes)))
        parts += [_fault_details(fault, f"{anchor}-{side}-{fault.id}") for fault in grade.faults]
    return tag("section", *parts, class_="card team", id=anchor)


def _fault_details(fault: Fault, anchor: str) -> Html:
    summary = tag(
        "summary", tag("b", fault.id), f", {fault.cost_in_words}: ", headline(fault.detail)
    )
    lines = [fault.title, fault.detail]
    if fault.blocked:
        lines.append(f"It blocks: {', '.join(case['id'] for case in fault.blocked)}")
    if fault.repeat:
        lines.append(f"To repeat it: {fault.repeat}")
    # A browser opens the details when a link leads to something inside them.
    return tag("details", summary, tag("pre", "\n".join(lines), id=anchor))


def _our_failures(matrix: Matrix, teams: Mapping[str, str]) -> Iterator[Html]:
    for side in Side:
        for program in matrix.programs(side):
            if program.name not in teams and program.has_failed:
                details = [program.error or "", *(case["detail"] for case in program.failures)]
                yield tag("h2", f"The suite's own {side} failed its check")
                yield tag("p", "The machine may have been too busy. Try fewer --jobs.")
                yield tag("pre", "\n\n".join(details).strip(), class_="card")


# The rules


def _rules_section(
    side: Side, grades: Sequence[ProgramGrade], anchors: Mapping[str, str]
) -> list[Html]:
    texts = {
        rule["id"]: rule["text"]
        for grade in grades
        for rule in grade.program.rules
        if rule["applies"] and grade.score is not None
    }
    if not texts:
        return []
    rows = [_rule_row(rule_id, text, grades, anchors) for rule_id, text in texts.items()]
    headings = ["Rule", "Held", "Not judged", "Broken by"]
    return [tag("h2", f"{side.capitalize()}s, rule by rule"), _table("by-rule", headings, rows)]


def _rule_row(
    rule_id: str, text: str, grades: Sequence[ProgramGrade], anchors: Mapping[str, str]
) -> list[str]:
    held = 0
    broken = []
    for grade in grades:
        name = grade.program.name
        for rule in grade.program.rules:
            if rule["id"] == rule_id and rule["status"] == RuleStatus.HELD:
                held += 1
            elif rule["id"] == rule_id and rule["status"] == RuleStatus.BROKEN:
                first = next(fault for fault in grade.faults if fault.id in rule["cases"])
                broken.append((name, f"{anchors[name]}-{grade.side}-{first.id}"))
    not_judged = len(grades) - held - len(broken)
    return [
        tag("span", tag("code", rule_id), " ", text),
        str(held),
        str(not_judged),
        _links(broken),
    ]


# The pairs


def _pairs_table(matrix: Matrix) -> Html:
    in_words = len(matrix.clients) <= _MOST_CLIENTS_IN_WORDS
    rows: dict[str, list[str]] = {engine.name: [engine.name] for engine in matrix.engines}
    for number, pair in enumerate(matrix.pairs):
        mark = _mark(
            pair.verdict if in_words else _SIGNS[pair.verdict],
            _TONES[pair.verdict],
            why=f"{_title_of(pair)}: {headline(pair.detail)}",
            anchor=None if pair.verdict == PairVerdict.DIRECT else f"pair-{number}",
        )
        rows[pair.engine].append(mark)
    headings = [CORNER, *(client.name for client in matrix.clients)]
    return _table("pairs" if in_words else "pairs many", headings, list(rows.values()))


def _pair_cards(matrix: Matrix) -> list[Html]:
    """Fold the pairs that need explaining under their engines, as there may be hundreds."""
    by_engine: dict[str, list[Html]] = {}
    for number, pair in enumerate(matrix.pairs):
        if pair.verdict != PairVerdict.DIRECT:
            heading = tag("b", f"{_title_of(pair)}: {pair.verdict}\n")
            text = tag("pre", heading, pair.detail, id=f"pair-{number}")
            by_engine.setdefault(pair.engine, []).append(text)
    if not by_engine:
        return []
    folded = [
        tag(
            "details",
            tag("summary", f"On the engine of {name}: {counted(len(pairs), 'pair')}"),
            *pairs,
        )
        for name, pairs in by_engine.items()
    ]
    return [tag("h2", "Pairs that fail, or need the proxy"), tag("div", *folded, class_="card")]


def _title_of(pair: Pair) -> str:
    return f"The client of {pair.client} on the engine of {pair.engine}"
