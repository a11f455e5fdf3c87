"""On macOS the files have one place, whatever platformdirs makes of the XDG variables."""

import sys

import pytest

from tetris_suite.base import paths


@pytest.fixture
def library(home, monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    for kind in ("DATA", "CONFIG", "STATE"):
        monkeypatch.setenv(f"XDG_{kind}_HOME", str(home / "xdg"))
    return home / "Library/Application Support/tetris-suite"


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def test_the_xdg_variables_hide_nothing(library, home):
    write(library / "scores.sqlite3", "ours")
    write(home / "xdg/tetris-suite/scores.sqlite3", "other")
    assert {paths.data_folder(), paths.state_folder(), paths.config_file().parent} == {library}
    assert (library / "scores.sqlite3").read_text() == "ours"
    assert (home / "xdg/tetris-suite/scores.sqlite3").read_text() == "other"


def test_files_that_were_stored_under_them_are_found_for_good(library, home, monkeypatch):
    names = "scores.sqlite3", "replays/a.replay", "config.toml"
    for name in names:
        write(home / "xdg/tetris-suite" / name, name)
    assert (paths.data_folder(), paths.config_file()) == (library, library / "config.toml")
    monkeypatch.delenv("XDG_DATA_HOME")
    assert tuple((paths.data_folder() / name).read_text() for name in names) == names
    assert (home / "xdg/tetris-suite/config.toml").exists()
