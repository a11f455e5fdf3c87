import itertools
import os

import pytest

from tests.support.processes import STILL, Server
from tests.support.screens import Desk


@pytest.fixture
def desk(monkeypatch):
    desk = Desk(monkeypatch)
    yield desk
    desk.close()


@pytest.fixture
def game(desk):
    """Starts a simulated console on a new engine that deals T pieces. It returns both."""

    def start(console=None, **settings):
        route = desk.engine(**{"pieces": "T"} | settings)
        return route.server, desk.console(route, **console or {})

    return start


@pytest.fixture(scope="module")
def _engine(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    env = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("XDG_", "TETRIS_"))
    }
    options = ("--no-record", "--pieces", "TI", *STILL)
    engine = Server(home / "engine.log", "engine", *options, env=env | {"HOME": str(home)})
    yield engine.port, itertools.count()
    engine.stop()


@pytest.fixture
def own_room(_engine):
    """The options that join a new room of a real engine, which the module's tests share."""
    port, numbers = _engine
    return "--port", port, "--room", f"r{next(numbers)}"
