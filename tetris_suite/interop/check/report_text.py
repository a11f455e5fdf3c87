"""What a check prints: each fault in full, or else a pass and what it leaves out.

The reader is a student with a first program, so a case that passed is only counted, and a case that
a fault has blocked is named under that fault. `--verbose` adds `case_lines`.
"""

import textwrap
from collections.abc import Iterable, Iterator, Sequence

from tetris_suite.base.command_hints import program
from tetris_suite.interop.check.case import CaseResult, CaseVerdict
from tetris_suite.interop.check.report import CheckReport, headline
from tetris_suite.screens.stats import counted, listed

_DETAIL_INDENT = " " * 16
_MOST_IDS_SHOWN = 8


def case_lines(results: Iterable[CaseResult], total: int) -> Iterator[str]:
    """Yield the text of each result as it comes. A failure's detail is left to `summary`."""
    for number, result in enumerate(results, start=1):
        yield f"[{number:2}/{total}] {result.verdict:<7} {result.id:<18} {result.title}"
        if result.detail and result.verdict != CaseVerdict.FAIL:
            yield textwrap.indent(result.detail, _DETAIL_INDENT)


def summary(report: CheckReport) -> str:
    """Return the report's faults, or if it has none, its verdict."""
    failures = report.having(CaseVerdict.FAIL)
    lines = []
    for failure in failures:
        lines += [*_fault_lines(report, failure), ""]
    if not failures:
        lines += _dialect_lines(report)
        lines += _skip_lines("Not checked", [one for one in report.results if not one.offered])
    lines += _skip_lines("Not judged", _unjudged(report))
    return "\n".join([*lines, _verdict(report)])


def _fault_lines(report: CheckReport, failure: CaseResult) -> list[str]:
    lines = [f"FAIL {failure.id}: {failure.title}", textwrap.indent(failure.detail, "  ")]
    blocked = [result for result in report.results if result.cause == failure.id]
    if blocked:
        lines.append(f"  Until this is fixed, {_named(blocked)} cannot be judged.")
    lines.append(f"  To repeat it: {report.repeating(failure, program())}")
    return lines


def _dialect_lines(report: CheckReport) -> list[str]:
    dialects = report.having(CaseVerdict.DIALECT)
    if not dialects:
        return []
    lines = ["Its dialect, which is what it chose where the quiz leaves a choice:"]
    return lines + [f"  {result.id:<18} {headline(result.detail)}" for result in dialects]


def _unjudged(report: CheckReport) -> list[CaseResult]:
    """Return the skipped cases that the program should pass, and that no fault has blocked."""
    skipped = report.having(CaseVerdict.SKIP)
    return [result for result in skipped if result.offered and not result.cause]


def _skip_lines(heading: str, skipped: Sequence[CaseResult]) -> list[str]:
    by_reason: dict[str, list[CaseResult]] = {}
    for result in skipped:
        by_reason.setdefault(headline(result.detail), []).append(result)
    return [f"{heading}: {_named(alike)}. {reason}" for reason, alike in by_reason.items()]


def _named(results: Sequence[CaseResult]) -> str:
    if len(results) > _MOST_IDS_SHOWN:
        return counted(len(results), "case")
    return listed([result.id for result in results])


def _verdict(report: CheckReport) -> str:
    failures = report.having(CaseVerdict.FAIL)
    held = len(report.having(CaseVerdict.PASS) + report.having(CaseVerdict.DIALECT))
    totals = f"{counted(held, 'case')} passed, in {report.seconds:.0f} s."
    if failures:
        ids = ", ".join(failure.id for failure in failures)
        return f"FAIL: {counted(len(failures), 'fault')} ({ids}). {totals}"
    if unjudged := _unjudged(report):
        return f"No fault found, but {counted(len(unjudged), 'case')} not judged. {totals}"
    return f"PASS: {totals}"
