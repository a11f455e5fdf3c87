import json
import os
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

from tests.interop.check.checking import toy_client
from tests.support.processes import ROOT, error_line, tetris
from tetris_suite.base.toml_file import literal
from tetris_suite.cli.commands import check_matrix
from tetris_suite.cli.dialect_file import read_dialect
from tetris_suite.launcher.jobs import JobOutcome, JobRunner

OURS = "tetris-suite (built in)"


@pytest.mark.slow
def test_a_whole_run_and_its_resumption(tmp_path):
    (tmp_path / "a").mkdir()
    (tmp_path / "b").mkdir()
    toy = f"env {shlex.quote(f'PYTHONPATH={ROOT}')} {toy_client('NoLineEnding Strict')}"
    (tmp_path / "b" / "engine.sh").write_text("date >> started; . ./module.sh")
    module = tmp_path / "b" / "module.sh"
    module.write_text("echo no module; exit 3")
    (tmp_path / "roster.toml").write_text(f"""
        [teams.tetris-suite]
        folder = "a"
        client = {literal(toy)}
        [teams."../b"]
        folder = "b"
        engine = "sh engine.sh {{port}}"
    """)

    def run():
        options = ["--out", "the report", "--only", "speaks"]
        result = tetris("check", "matrix", "roster.toml", *options, cwd=tmp_path)
        assert (result.returncode, result.stderr) == (1, "")
        return result.stdout, json.loads((tmp_path / "the report" / "results.json").read_text())

    text, found = run()
    assert [(p["engine"], p["client"], p["verdict"]) for p in found["pairs"]] == [
        (OURS, OURS, "direct"),
        (OURS, "tetris-suite", "proxy"),
        ("../b", OURS, "fail"),
        ("../b", "tetris-suite", "fail"),
    ]
    assert "Pairs: 1 direct, 1 proxy, 2 fail." in text
    assert [case["verdict"] for case in found["engines"][0]["cases"]] == ["pass"]
    assert "\nno module\n" in found["engines"][1]["error"]
    assert "no module" in found["pairs"][2]["detail"]
    scores = [(team["engine_score"], team["client_score"]) for team in found["teams"]]
    assert scores == [("no program", "100 (partial)"), ("not tried", "no program")]
    assert "no module" in (tmp_path / "the report" / "feedback" / "b.md").read_text()
    assert " proxy --to 127.0.0.1:7023 --port 7024 " in found["pairs"][1]["command"]
    *_, option, dialect = shlex.split(found["pairs"][1]["command"])
    assert (option, read_dialect(dialect).eol) == ("--client-dialect", "none")
    assert Path(dialect).is_relative_to(tmp_path / "the report")

    [checked] = tmp_path.glob("the report/jobs/engine-b-*")
    assert not (checked / "done.json").exists()

    module.write_text("echo no library; exit 3")
    text, again = run()
    assert f"{module} has changed since the last run" in text
    assert text.count("(from an earlier run)") == 5
    assert "Results kept from an earlier run: 5." in text
    assert again["pairs"][:2] == found["pairs"][:2]
    assert "no library" in again["pairs"][2]["detail"]


def test_quick_is_for_the_engines_and_no_failure_is_status_0(tmp_path, monkeypatch):
    is_quick = {}

    def run(runner, jobs, on_end):
        for job in jobs:
            kind = job.command[job.command.index("check") + 1]
            is_quick[kind] = "--quick" in job.command
            result = {"verdict": "proxy", "detail": ""} if kind == "pair" else {"error": None}
            on_end(job, JobOutcome(result))

    monkeypatch.setattr(JobRunner, "run", run)
    monkeypatch.setattr(check_matrix, "exit_on_signals", bool)
    result = CliRunner().invoke(check_matrix.matrix, [os.devnull, f"--out={tmp_path}", "--quick"])
    assert (result.exit_code, is_quick) == (0, {"engine": True, "client": False, "pair": False})
    assert result.output.startswith(f"{os.devnull} has no engine and no client")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("roster", "out", "cause"),
    [("absent.toml", "out", "absent.toml: cannot read it"), ("a", "a", "cannot write in a")],
)
def test_a_matrix_that_cannot_run_says_why(tmp_path, roster, out, cause):
    (tmp_path / "a").touch()
    result = tetris("check", "matrix", roster, "--out", out, cwd=tmp_path)
    assert result.returncode == 2
    assert cause in error_line(result)
