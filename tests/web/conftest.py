import logging

import pytest

from tests.support.web import LocalGateway, Visitor
from tests.support.wire import FakeEngine
from tetris_suite.web import directory, wall


@pytest.fixture
def start_gateway(caplog, monkeypatch):
    """Start a gateway for the engine on a port. The test fails if the gateway logs a fault."""
    monkeypatch.setattr(directory, "_POLL_INTERVAL", 0.1)
    monkeypatch.setattr(wall, "_SCORES_INTERVAL", 0.2)
    gateways = []

    def start(engine_port, **settings):
        gateways.append(LocalGateway(engine_port, **settings))
        return gateways[-1]

    yield start
    for gateway in gateways:
        gateway.stop()
    records = caplog.get_records("call") + caplog.get_records("teardown")
    assert [record.getMessage() for record in records if record.levelno >= logging.WARNING] == []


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
