import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.pictures import settings_of
from tests.support.processes import PATIENCE
from tetris_suite.base import sockets
from tetris_suite.base.paths import data_folder
from tetris_suite.core.protocol.dialect import Dialect
from tetris_suite.core.rules.match_settings import MatchSettings
from tetris_suite.server.engine.limits import Limits
from tetris_suite.server.engine.server import ServerConfig, run_engine


def pytest_itemcollected(item):
    if "engine_thread" in item.fixturenames:
        item.add_marker(pytest.mark.slow)


class EngineThread:
    """A whole engine, with real sockets and files, in a thread of this process."""

    def __init__(self, config, port):
        listener = sockets.listen("127.0.0.1", port)
        self.port = listener.getsockname()[1]
        self._stop = threading.Event()
        pool = ThreadPoolExecutor(1)
        self._running = pool.submit(
            run_engine, listener, config, lambda: asyncio.to_thread(self._stop.wait)
        )
        pool.shutdown(wait=False)

    def stop(self):
        self._stop.set()
        self._running.result(PATIENCE)

    def failure(self):
        """The error with which it has ended by itself."""
        error = self._running.exception(PATIENCE)
        self.stop = lambda: None
        return str(error)


@pytest.fixture
def engine_thread():
    """Starts an engine with O pieces that stand still. Its admin password is `key`."""
    engines = []

    def start(port=0, settings=None, **changes):
        usual = ServerConfig(
            settings=settings_of(**{"pieces": "O", "gravity": 3600, **(settings or {})}),
            match=MatchSettings(countdown=0),
            seed=None,
            players=1,
            dialect=Dialect(),
            limits=Limits(),
            password=None,
            admin_password="key",
            folder=data_folder(),
            record=None,
            has_public_scores=False,
        )
        engines.append(EngineThread(usual._replace(**changes), port))
        return engines[-1]

    yield start
    for engine in engines:
        engine.stop()
