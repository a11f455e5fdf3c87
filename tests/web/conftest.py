from contextlib import ExitStack

import pytest
from websockets.sync.client import connect

from tests.support.browser import browser, open_tab  # noqa: F401
from tests.support.web import Program, Visitor
from tests.support.wire import FakeEngine


@pytest.fixture
def visit():
    """Open a WebSocket to a gateway, and send it the keywords as the first message."""
    visitors = []

    def start(gateway, **opening):
        visitors.append(Visitor(gateway.port, **opening))
        return visitors[-1].open()

    yield start
    for visitor in visitors:
        visitor.close()


@pytest.fixture
def visit_fake_engine(start_gateway, visit):
    """Return a gateway, a visitor to it, and the connection that the gateway then makes."""

    def start(opening, **settings):
        with FakeEngine() as engine:
            gateway = start_gateway(engine.port, **settings)
            visitor = visit(gateway, **opening)
            return gateway, visitor, engine.accept()

    return start


@pytest.fixture
def program():
    """Open `/engine` on a gateway, with these headers."""
    with ExitStack() as stack:

        def start(gateway, headers=None):
            url = f"ws://127.0.0.1:{gateway.port}/engine"
            return Program(stack.enter_context(connect(url, additional_headers=headers)))

        yield start
