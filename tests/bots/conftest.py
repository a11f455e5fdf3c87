import contextlib
import queue
import threading

import pytest

from tests.support.processes import PATIENCE
from tests.support.relay import Relay
from tests.support.wire import FakeEngine
from tetris_suite.base.errors import TetrisError
from tetris_suite.bots.run import run_bot
from tetris_suite.launcher.specs import BotSpec


class StoppedError(Exception):
    pass


class BotThread:
    """A bot on a thread of this process, behind a relay that the test can cut."""

    def __init__(self, port, dialect=None, **spec):
        self.relay = Relay(port)
        self.notes = queue.Queue()
        self.results = queue.Queue()
        self.error = None
        self._is_stopped = False
        arguments = BotSpec(port=self.relay.port, **spec), dialect
        self._thread = threading.Thread(target=self._run, args=arguments, daemon=True)
        self._thread.start()

    def await_end(self):
        self._thread.join(PATIENCE)
        assert not self._thread.is_alive()

    def stop(self):
        """Cut the bot off. It ends as it tries to say so."""
        self._is_stopped = True
        self.relay.__exit__()
        self.await_end()

    def _run(self, spec, dialect):
        try:
            with contextlib.suppress(StoppedError):
                run_bot(spec, tell=self._tell, on_result=self.results.put, dialect=dialect)
        except TetrisError as error:
            self.error = error

    def _tell(self, note):
        if self._is_stopped:
            raise StoppedError
        self.notes.put(note)


@pytest.fixture
def start_bot():
    bots = []

    def start(port, **spec):
        bots.append(BotThread(port, **spec))
        return bots[-1]

    yield start
    for bot in bots:
        bot.stop()


@pytest.fixture
def listener():
    with FakeEngine() as engine:
        yield engine
