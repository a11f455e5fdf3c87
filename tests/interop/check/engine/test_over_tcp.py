"""A few real checks, of real processes. The other tests here run on simulated time."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.interop.check.checking import PERIOD, check, command, ours, toy, toy_engine
from tests.interop.check.engine.faulty_engines import FAULTS
from tests.support.processes import ROOT

pytestmark = pytest.mark.slow


def test_our_engine_passes_in_lanes_and_stores_nothing_and_gets_no_password(
    tmp_path, home, monkeypatch
):
    monkeypatch.setenv("TETRIS_PASSWORD", "sesame")
    engine = ours("engine", "--port", "{port}", "--gravity", PERIOD, "--countdown", 0)
    only = "left-wall,ext-welcome,ext-errors,versus-seats,spectator-sees,stacking,record-form"
    results = check(tmp_path, "engine", "--cmd", engine, "--only", only)
    assert results.having("pass") == set(only.split(",")), results.text
    assert not list(home.iterdir())


@pytest.mark.parametrize(
    ("name", "only"),
    [("engine.py", "floor,chooser-sees"), ("extended_engine.py", "ext-welcome,ext-bye")],
)
def test_an_example_engine_passes(tmp_path, name, only):
    engine = command(sys.executable, "-S", ROOT / "examples" / name, "{port}", PERIOD)
    results = check(tmp_path, "engine", "--cmd", engine, "--only", only)
    assert results.having("pass") == set(only.split(",")), results.text


def test_an_honest_engine_at_an_address_passes(tmp_path):
    words = toy("engine.honest_engines", 0, PERIOD, "NoLineEnding", "WritePerRecord")
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True, cwd=ROOT) as engine:
        try:
            address = f"127.0.0.1:{int(engine.stdout.readline())}"
            results = check(tmp_path, "engine", address, "--only", "floor,line-ending")
        finally:
            engine.kill()
    results.assert_judged_all_but()
    assert results.having("dialect") == {"line-ending"}


def test_a_faulty_engine_fails(tmp_path):
    results = check(tmp_path, "engine", "--cmd", toy_engine("DownDrops"), "--only", "move-down")
    assert (results.status, results.having("fail")) == (1, {"move-down"}), results.text


def test_an_engine_that_allows_one_copy_of_itself_is_checked_alone(tmp_path):
    script = tmp_path / "only_one.py"
    script.write_text(
        "import fcntl, runpy\n"
        "lock = open(__file__)\n"
        "fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)\n"
        f"runpy.run_path({str(ROOT / 'examples' / 'engine.py')!r}, run_name='__main__')\n"
    )
    engine = command(sys.executable, "-S", script, "{port}", PERIOD)
    results = check(tmp_path, "engine", "--cmd", engine, "--only", "chooser-sees,lower-case")
    assert results.having("pass") == {"chooser-sees", "lower-case"}, results.text


@pytest.mark.parametrize("variant", ["CrashesAtRightWall", "CrashesAtUnknownWord"])
def test_a_crash_is_shown_with_its_traceback_and_kept_in_a_file(tmp_path, variant):
    case = FAULTS[variant].caught_by
    results = check(tmp_path, "engine", "--cmd", toy_engine(variant), "--only", case)
    assert results.having("fail") == {case}, results.text
    assert re.search(r"It crashed: (Index|Key)Error", results.text)
    assert "Traceback (most recent call last):" in results.text
    kept = re.search(r"All of its output is in (.+)", results.text)[1]
    assert "faulty_engines.py" in Path(kept).read_text()
