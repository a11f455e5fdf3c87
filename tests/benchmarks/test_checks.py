import json

import pytest

from benchmarks.checker import checks
from benchmarks.checker.checks import Outcome, outcome


@pytest.mark.parametrize(
    ("status", "verdicts", "expected"),
    [
        (0, ["pass", "skip"], Outcome.PASSED),
        (0, ["skip"], Outcome.NO_VERDICT),
        (1, ["pass", "fail"], Outcome.FAILED),
        (1, ["pass"], Outcome.NO_VERDICT),
        (1, None, Outcome.NO_VERDICT),
        (2, None, Outcome.NO_VERDICT),
    ],
)
def test_the_status_counts_only_if_the_report_agrees(tmp_path, status, verdicts, expected):
    report = tmp_path / "report.json"
    if verdicts:
        report.write_text(json.dumps({"cases": [{"verdict": verdict} for verdict in verdicts]}))
    assert outcome(status, report) == expected


@pytest.mark.slow
def test_an_engine_that_exits_cannot_be_checked(tmp_path, monkeypatch):
    monkeypatch.setattr(checks, "FOLDER", tmp_path)
    with checks.checks({"exits": "raise SystemExit('No luck')"}, jobs=1) as results:
        assert [result[:2] for result in results] == [("exits", Outcome.UNCHECKABLE)]
    assert "No luck" in (tmp_path / "exits" / "report.txt").read_text()
