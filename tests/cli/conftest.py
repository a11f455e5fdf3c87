import signal

import pytest

from tetris_suite.cli import output


@pytest.fixture(autouse=True)
def _undo_what_a_command_sets_up(monkeypatch):
    """A command that runs in this process sets signal handlers, and may turn reports on."""
    monkeypatch.setattr(output, "_reports_to_parent", False)
    handlers = {number: signal.getsignal(number) for number in (signal.SIGTERM, signal.SIGHUP)}
    yield
    for number, handler in handlers.items():
        signal.signal(number, handler)
