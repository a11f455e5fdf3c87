"""Results as text, as JSON and as JUnit XML."""

import json
import textwrap
from collections.abc import Sequence
from xml.etree import ElementTree

from tetris_suite.check.case import DIALECT, FAIL, SKIP, VERDICTS, CaseResult


def as_text(result: CaseResult, number: int, total: int) -> str:
    head = f"[{number:2}/{total}] {result.verdict:<7} {result.id:<17} {result.title}"
    return "\n".join(filter(None, [head, textwrap.indent(result.detail, " " * 16)]))


def summary(results: Sequence[CaseResult]) -> str:
    counts = ", ".join(f"{_count(results, verdict)} {verdict}" for verdict in VERDICTS)
    failed = ", ".join(result.id for result in results if result.verdict == FAIL)
    cases = f"{len(results)} case{'s' * (len(results) != 1)}"
    return f"{cases} in {_seconds(results):.1f} s: {counts}." + (failed and f" Failed: {failed}.")


def as_json(results: Sequence[CaseResult]) -> str:
    fields = ("id", "title", "verdict", "detail")
    cases = [{field: getattr(result, field) for field in fields} for result in results]
    return json.dumps({"cases": cases}, indent=2) + "\n"


def as_junit(results: Sequence[CaseResult], suite_name: str) -> str:
    suite = ElementTree.Element(
        "testsuite",
        name=suite_name,
        tests=str(len(results)),
        failures=str(_count(results, FAIL)),
        errors="0",
        skipped=str(_count(results, SKIP)),
        time=f"{_seconds(results):.3f}",
    )
    for result in results:
        case = ElementTree.SubElement(
            suite, "testcase", classname=suite_name, name=result.id, time=f"{result.seconds:.3f}"
        )
        if tag := {FAIL: "failure", SKIP: "skipped"}.get(result.verdict):
            headline = result.detail.partition("\n")[0]
            ElementTree.SubElement(case, tag, message=headline).text = result.detail
        elif result.verdict == DIALECT:
            ElementTree.SubElement(case, "system-out").text = f"dialect: {result.detail}"
    ElementTree.indent(suite)
    return ElementTree.tostring(suite, encoding="unicode", xml_declaration=True) + "\n"


def _count(results: Sequence[CaseResult], verdict: str) -> int:
    return sum(result.verdict == verdict for result in results)


def _seconds(results: Sequence[CaseResult]) -> float:
    return sum(result.seconds for result in results)
