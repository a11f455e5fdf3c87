from types import SimpleNamespace

import pytest

from tetris_suite.interop.check.case import (
    BrokenRuleError,
    Cases,
    InconclusiveError,
    SkipError,
    run_cases,
)

ENDINGS = {"F": BrokenRuleError("It broke."), "?": InconclusiveError("x"), "S": SkipError("No.")}


def result_of(attempts, tries):
    cases, coming = Cases(), list(attempts)

    @cases.add("A title", tries=tries)
    def a_case(harness):
        if ending := ENDINGS.get(coming.pop(0)):
            raise ending

    (result,) = run_cases(cases, SimpleNamespace(traffic=str))
    assert coming == []
    return result


@pytest.mark.parametrize(
    ("attempts", "tries", "verdict"),
    [
        (".", 3, "pass"),
        ("F", 1, "fail"),
        ("??F", 1, "fail"),
        ("F.F.F", 3, "fail"),
        ("F..", 3, "pass"),
        ("FF...", 3, "pass"),
        ("FS", 3, "skip"),
    ],
)
def test_passes_must_outnumber_faults_and_each_fault_is_reported(attempts, tries, verdict):
    result = result_of(attempts, tries)
    assert result.verdict == verdict
    if verdict != "fail":
        assert result.detail.count("Seen on an earlier try: It broke.") == attempts.count("F")
