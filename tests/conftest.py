import gc
import os
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, is_hypothesis_test, settings

from tests.support.processes import Server
from tests.support.terminal import Terminal

settings.register_profile(
    "quick",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.register_profile(
    "long", settings.get_profile("quick"), derandomize=False, max_examples=20_000
)
settings.load_profile(os.environ.get("FUZZ", "quick"))


def pytest_collection():
    gc.disable()  # Importing the tests makes many objects, and no garbage.


def pytest_collection_finish():
    gc.freeze()
    gc.set_threshold(20_000)
    gc.enable()


def pytest_itemcollected(item):
    """A property test, and one that asks for a real engine or terminal, is slow without saying."""
    starts_a_process = {"start_engine", "on_terminal"} & set(item.fixturenames)
    if starts_a_process or is_hypothesis_test(item.obj):
        item.add_marker(pytest.mark.slow)


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """An empty home folder for each test and all that it starts."""
    # Most tests need no `tmp_path`, which takes longer to make than they take to run.
    folder = Path(tempfile.mkdtemp(prefix="home-", dir=tmp_path_factory.getbasetemp()))
    for name in list(os.environ):
        if name.startswith(("XDG_", "TETRIS_", "LC_", "TMUX", "PROMPT_TOOLKIT_")):
            monkeypatch.delenv(name)
    for name in ("NO_COLOR", "COLORTERM", "COLUMNS", "LINES", "STY", "TERM_PROGRAM"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("USER", "ann")
    monkeypatch.setenv("LOGNAME", "ann")
    monkeypatch.setenv("TERM", "xterm-256color")
    monkeypatch.setenv("LANG", "en_US.UTF-8" if os.uname().sysname == "Darwin" else "C.UTF-8")
    return folder


@pytest.fixture
def start_engine(tmp_path):
    """Starts `tetris engine --port 0 OPTIONS`, and ends it after the test."""
    engines = []

    def start(*options, **keywords):
        log = tmp_path / f"engine-{len(engines)}.log"
        engines.append(Server(log, "engine", *options, **keywords))
        return engines[-1]

    yield start
    for engine in engines:
        engine.stop()


@pytest.fixture
def on_terminal():
    """Runs `tetris ARGUMENTS` on a pty, and ends it after the test."""
    terminals = []

    def start(*arguments, **keywords):
        terminals.append(Terminal.tetris(*arguments, **keywords))
        return terminals[-1]

    yield start
    for terminal in terminals:
        terminal.close()
