import shlex
import sys

import pytest
from hatchling.builders.sdist import SdistBuilder
from hatchling.builders.wheel import WheelBuilder

from tests.support.processes import ROOT, error_line, tetris_in_process
from tetris_suite.launcher import commands

EXAMPLES = sorted((ROOT / "examples").glob("*.py"))


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_every_example_is_listed(tmp_path):
    listing, _, _ = tetris_in_process("example").stdout.partition("\n\n")
    names = [line.split()[0] for line in listing.splitlines()]
    assert sorted(names) == [path.stem for path in EXAMPLES]
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.stem)
def test_an_example_is_written_with_the_commands_that_run_it(path, tmp_path):
    wrote, *uses = tetris_in_process("example", path.stem).stdout.splitlines()
    assert wrote == f"Wrote {path.name}."
    assert (tmp_path / path.name).read_bytes() == path.read_bytes()
    assert uses
    for use in uses:
        (template,) = [word for word in shlex.split(use) if "{port}" in word]
        assert commands.foreign(template, "host", 1)[:2] == [sys.executable, path.name]


@pytest.mark.parametrize("name", ["extended-engine", "Extended_engine.py"])
def test_a_name_can_be_spelt_in_other_ways(name):
    assert tetris_in_process("example", name).stdout.startswith("Wrote extended_engine.py.")


def test_an_unknown_name_gets_the_known_ones():
    result = tetris_in_process("example", "../bot")
    assert result.returncode == 2
    assert "Give one of engine, client, bot, extended_engine." in result.stderr


def test_nothing_is_overwritten_or_written_through_a_link(tmp_path):
    (tmp_path / "bot.py").write_text("mine")
    (tmp_path / "engine.py").symlink_to("nowhere")
    (tmp_path / "client.py").mkdir()
    for name in ("bot", "engine", "client"):
        assert f"{name}.py is here already" in error_line(tetris_in_process("example", name))
    assert (tmp_path / "bot.py").read_text() == "mine"
    assert not (tmp_path / "nowhere").exists()


def test_the_suites_python_is_one_word_whatever_its_path(monkeypatch):
    monkeypatch.setattr(sys, "executable", "/Zoë's files/{port}/python")
    assert commands.foreign("{python} bot.py {port}", "host", 1) == [sys.executable, "bot.py", "1"]


@pytest.mark.parametrize("builder", [WheelBuilder, SdistBuilder])
def test_a_package_has_the_examples(builder):
    packed = {file.distribution_path for file in builder(str(ROOT)).recurse_included_files()}
    assert {f"tetris_suite/examples/{path.name}" for path in EXAMPLES} <= packed
