"""bin/tetris and bin/setup."""

import os
import shutil
import subprocess

import pytest

from tests.support.processes import ROOT, error_line


def run(*command, **keywords):
    return subprocess.run(command, capture_output=True, text=True, **keywords)


def test_too_old_a_python_says_how_to_get_one(tmp_path):
    shutil.copytree(ROOT / "bin", tmp_path / "a clone/bin")
    result = run(tmp_path / "a clone/bin/tetris", env={**os.environ, "PYTHON": "false"})
    assert "found no Python 3.11 or later. Install one" in error_line(result)


@pytest.mark.skipif(not (ROOT / ".venv/ready").exists(), reason="the checkout is not set up")
def test_it_runs_through_a_link_from_any_folder_and_its_hints_can_be_pasted(tmp_path):
    (tmp_path / "random.py").write_text("raise SystemExit('the wrong random.py')")
    (tmp_path / "game").symlink_to(ROOT / "bin/tetris")
    hint = error_line(run("./game", "scores", "--top", "0", cwd=tmp_path)).partition("See: ")[2]
    assert run("sh", "-c", hint, cwd=tmp_path).stdout.startswith("Usage: tetris scores")
