"""Results as text, as JSON and as JUnit XML."""

import json
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple
from xml.etree import ElementTree

from tetris_suite.interop.check.case import DIALECT, FAIL, SKIP, VERDICTS, CaseResult, Rule

HELD, BROKEN, NOT_JUDGED = "held", "broken", "not judged"
_NOT_RUN = "Its cases were not all run. Leave out --only."


class RuleResult(NamedTuple):
    id: str
    text: str
    cases: Sequence[str]
    status: str
    why: str
    """The first line of its first failure, or what would let it be judged."""
    applies: bool
    """False if it is about a feature that the program does not offer, or --only left it out."""


@dataclass(frozen=True)
class Report:
    command: str
    """Or the address, for a program that the checker did not start."""
    results: Sequence[CaseResult]
    all_rules: Sequence[Rule]
    seconds: float
    error: str | None = None
    """Why the check could not run to its end."""

    @property
    def rules(self) -> list[RuleResult]:
        return [_judge_rule(rule, self.results) for rule in self.all_rules]

    @property
    def not_judged(self) -> list[RuleResult]:
        return [rule for rule in self.rules if rule.status == NOT_JUDGED and rule.applies]

    def having(self, verdict: str) -> list[str]:
        return [result.id for result in self.results if result.verdict == verdict]


def _judge_rule(rule: Rule, results: Sequence[CaseResult]) -> RuleResult:
    own = [result for result in results if result.id in rule.cases]
    offered = [result for result in own if result.offered]
    for verdict, status in ((FAIL, BROKEN), (SKIP, NOT_JUDGED)):
        for result in offered or own:
            if result.verdict == verdict:
                return RuleResult(*rule, status, _headline(result.detail), bool(offered))
    if len(own) < len(rule.cases):
        return RuleResult(*rule, NOT_JUDGED, _NOT_RUN, applies=False)
    return RuleResult(*rule, HELD, "", applies=True)


def case_lines(results: Iterable[CaseResult], total: int) -> Iterator[str]:
    """Each result as it comes, except that a run of like skips waits to become one line."""
    skips: list[CaseResult] = []
    number = 0
    for number, result in enumerate(results, 1):
        if skips and (result.verdict, result.detail) != (SKIP, skips[0].detail):
            yield _as_text(skips, number - 1, total)
            skips = []
        if result.verdict == SKIP:
            skips.append(result)
        else:
            yield _as_text([result], number, total)
    if skips:
        yield _as_text(skips, number, total)


def _as_text(alike: Sequence[CaseResult], number: int, total: int) -> str:
    first, head = alike[0], f"[{number:2}/{total}] {alike[0].verdict:<7}"
    if len(alike) > 1:
        return f"{head} {first.id} to {alike[-1].id}, {len(alike)} cases: {first.detail}"
    detail = textwrap.indent(first.detail, " " * 16)
    return f"{head} {first.id:<17} {first.title}" + (detail and f"\n{detail}")


def summary(report: Report) -> str:
    lines = ["", "Rules that were not judged:"] if report.not_judged else []
    for why in dict.fromkeys(rule.why for rule in report.not_judged):
        lines += [f"  {rule.id:<17} {rule.text}" for rule in report.not_judged if rule.why == why]
        lines.append(f"    {why}")
    counts = ", ".join(f"{len(report.having(verdict))} {verdict}" for verdict in VERDICTS)
    failed = ", ".join(report.having(FAIL))
    cases = f"{len(report.results)} case{'s' * (len(report.results) != 1)}"
    last = f"{cases} in {report.seconds:.1f} s: {counts}." + (failed and f" Failed: {failed}.")
    return "\n".join([*lines, last])


def as_json(report: Report) -> str:
    fields = ("id", "title", "verdict", "detail")
    content = {
        "command": report.command,
        "error": report.error,
        "cases": [{field: getattr(result, field) for field in fields} for result in report.results],
        "rules": [rule._asdict() for rule in report.rules],
    }
    return json.dumps(content, indent=2) + "\n"


def as_junit(report: Report, suite_name: str) -> str:
    errors = int(report.error is not None)
    suite = ElementTree.Element(
        "testsuite",
        name=suite_name,
        tests=str(len(report.results) + errors),
        failures=str(len(report.having(FAIL))),
        errors=str(errors),
        skipped=str(len(report.having(SKIP))),
        time=f"{report.seconds:.3f}",
    )
    if report.error:
        case = ElementTree.SubElement(suite, "testcase", classname=suite_name, name="runs")
        ElementTree.SubElement(case, "error", message=_headline(report.error)).text = report.error
    for result in report.results:
        case = ElementTree.SubElement(
            suite, "testcase", classname=suite_name, name=result.id, time=f"{result.seconds:.3f}"
        )
        if tag := {FAIL: "failure", SKIP: "skipped"}.get(result.verdict):
            ElementTree.SubElement(case, tag, message=_headline(result.detail)).text = result.detail
        elif result.verdict == DIALECT:
            ElementTree.SubElement(case, "system-out").text = f"dialect: {result.detail}"
    ElementTree.indent(suite)
    return ElementTree.tostring(suite, encoding="unicode", xml_declaration=True) + "\n"


def _headline(detail: str) -> str:
    return detail.partition("\n")[0]
