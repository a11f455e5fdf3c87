"""The results of a check, and the files that hold them: JSON and JUnit XML.

A report has two levels. Each case has a verdict, and each rule has a status that follows from the
verdicts of its cases.
"""

import json
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple
from xml.etree import ElementTree

from tetris_suite.interop.check.case import CaseResult, CaseVerdict, CheckedRule

_NOT_RUN = "Its cases were not all run. Leave out --only."


class RuleStatus(StrEnum):
    """A rule is broken if one of its cases failed, and not judged if one was skipped or not run."""

    HELD = "held"
    BROKEN = "broken"
    NOT_JUDGED = "not judged"


class RuleResult(NamedTuple):
    """A rule's result is its entry in the JSON report, field for field."""

    id: str
    text: str
    cases: Sequence[str]
    status: RuleStatus
    why: str
    """The reason is the first line of the rule's first failure, or what would let it be judged."""
    applies: bool
    """A rule does not apply if the program lacks its feature, or if --only left it out."""


@dataclass(frozen=True)
class CheckReport:
    """A report holds all that one check found."""

    command: str
    """For a program that the checker did not start, this is its address."""
    results: Sequence[CaseResult]
    all_rules: Sequence[CheckedRule]
    seconds: float
    error: str | None = None
    """An error says why the check could not run to its end."""
    arguments: Sequence[str] = ()
    """These words follow `tetris` to run this check again."""
    flags: Sequence[str] = ()
    """Our own programs need these options to play with this one."""

    @property
    def rules(self) -> list[RuleResult]:
        """Return the result of each rule."""
        return [_judge_rule(rule, self.results) for rule in self.all_rules]

    @property
    def not_judged(self) -> list[RuleResult]:
        """Return the rules that apply to the program, but could not be judged."""
        applying = [rule for rule in self.rules if rule.applies]
        return [rule for rule in applying if rule.status == RuleStatus.NOT_JUDGED]

    def having(self, verdict: CaseVerdict) -> list[CaseResult]:
        """Return the results with this verdict."""
        return [result for result in self.results if result.verdict == verdict]

    def repeating(self, result: CaseResult, program: str = "tetris") -> str:
        """Return the command that runs this result's case alone."""
        return f"{program} {shlex.join([*self.arguments, '--only', result.id])}"


def _judge_rule(rule: CheckedRule, results: Sequence[CaseResult]) -> RuleResult:
    def judged(status: RuleStatus, why: str, applies: bool) -> RuleResult:
        return RuleResult(rule.id, rule.text, rule.cases, status=status, why=why, applies=applies)

    own = [result for result in results if result.id in rule.cases]
    offered = [result for result in own if result.offered]
    # A case about a feature that is not offered counts only if the rule has no other case.
    counted = offered or own
    failed = [result for result in counted if result.verdict == CaseVerdict.FAIL]
    skipped = [result for result in counted if result.verdict == CaseVerdict.SKIP]
    if failed:
        return judged(RuleStatus.BROKEN, headline(failed[0].detail), applies=bool(offered))
    if skipped:
        return judged(RuleStatus.NOT_JUDGED, headline(skipped[0].detail), applies=bool(offered))
    if len(own) < len(rule.cases):
        return judged(RuleStatus.NOT_JUDGED, _NOT_RUN, applies=False)
    return judged(RuleStatus.HELD, why="", applies=True)


def as_json(report: CheckReport) -> str:
    """Return the text of the file that --json asks for."""
    cases = [
        {
            "id": result.id,
            "title": result.title,
            "verdict": result.verdict,
            "detail": result.detail,
            "offered": result.offered,
            "cause": result.cause,
            "repeat": report.repeating(result) if result.verdict == CaseVerdict.FAIL else None,
        }
        for result in report.results
    ]
    content = {
        "command": report.command,
        "error": report.error,
        "cases": cases,
        "rules": [rule._asdict() for rule in report.rules],
        "flags": report.flags,
    }
    return json.dumps(content, indent=2) + "\n"


def as_junit(report: CheckReport, suite_name: str) -> str:
    """Return the text of the file that --junit asks for. An error counts as one more test."""
    errors = 0 if report.error is None else 1
    suite = ElementTree.Element(
        "testsuite",
        name=suite_name,
        tests=str(len(report.results) + errors),
        failures=str(len(report.having(CaseVerdict.FAIL))),
        errors=str(errors),
        skipped=str(len(report.having(CaseVerdict.SKIP))),
        time=f"{report.seconds:.3f}",
    )
    if report.error:
        test = ElementTree.SubElement(suite, "testcase", classname=suite_name, name="runs")
        _add_message(test, "error", report.error)
    for result in report.results:
        test = ElementTree.SubElement(
            suite, "testcase", classname=suite_name, name=result.id, time=f"{result.seconds:.3f}"
        )
        if result.verdict == CaseVerdict.FAIL:
            _add_message(test, "failure", result.detail)
        elif result.verdict == CaseVerdict.SKIP:
            _add_message(test, "skipped", result.detail)
        elif result.verdict == CaseVerdict.DIALECT:
            ElementTree.SubElement(test, "system-out").text = f"dialect: {result.detail}"
    ElementTree.indent(suite)
    return ElementTree.tostring(suite, encoding="unicode", xml_declaration=True) + "\n"


def _add_message(test: ElementTree.Element, tag: str, detail: str) -> None:
    ElementTree.SubElement(test, tag, message=headline(detail)).text = detail


def headline(detail: str) -> str:
    """Return the first line of a result's detail, which says what was found."""
    return detail.partition("\n")[0]
