"""bin/tetris and bin/setup."""

import os
import shutil
import subprocess

import pytest

from tests.support.processes import ROOT, error_line

pytestmark = pytest.mark.slow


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


@pytest.fixture
def checkout(tmp_path, home):
    """A copy of the scripts, whose Python makes no real venv, and a user with a venv and ~/bin."""
    folder = tmp_path / "checkout"
    shutil.copytree(ROOT / "bin", folder / "bin")
    shutil.copy(ROOT / "pyproject.toml", folder)
    (home / "bin").mkdir()
    (home / ".venv").mkdir()
    (home / ".venv/precious").touch()
    python = tmp_path / "python"
    python.write_text(
        '#!/bin/sh\n[ "$2" = venv ] || exit 0\n'
        '[ "$3" != --clear ] || rm -rf .venv/*\nmkdir -p .venv/bin; cp "$0" .venv/bin/python\n'
    )
    python.chmod(0o755)
    return folder


@pytest.mark.parametrize("way", ["CDPATH", "linked venv", "linked bin", "linked setup", "copy"])
def test_set_up_touches_nothing_outside_the_checkout(checkout, home, way):
    env, script = {**os.environ, "PYTHON": str(checkout.parent / "python")}, "bin/setup"
    if way == "CDPATH":
        env["CDPATH"] = str(home)
    elif way == "linked venv":
        (checkout / ".venv").symlink_to(home / ".venv")
    elif way == "linked bin":
        (home / "tools").symlink_to(checkout / "bin")
        script = home / "tools/setup"
    else:
        script = home / "bin/setup"
        (os.symlink if way == "linked setup" else shutil.copy)(checkout / "bin/setup", script)
    before = sorted(home.rglob("*"))
    result = run(script, cwd=checkout, env=env)
    assert sorted(home.rglob("*")) == before
    is_refused = way in ("linked setup", "copy")
    assert (result.returncode, (checkout / ".venv/ready").exists()) == (is_refused, not is_refused)
