import pytest

from tests.support.processes import Server
from tests.support.web import PATIENT, Visitor


@pytest.fixture
def start_gateway(tmp_path):
    """Starts `tetris web` for the engine on that port, and ends it after the test."""
    gateways = []

    def start(engine_port, *options, **keywords):
        log, to = tmp_path / f"web-{len(gateways)}.log", f"127.0.0.1:{engine_port}"
        gateways.append(Server(log, "web", "--to", to, *PATIENT, *options, **keywords))
        return gateways[-1]

    yield start
    for gateway in gateways:
        gateway.stop()
        assert (gateway.process.returncode, gateway.log) == (0, "")


@pytest.fixture
def visit():
    visitors = []

    def start(gateway, **opening):
        visitors.append(Visitor(gateway.port, **opening))
        return visitors[-1].open()

    yield start
    for visitor in visitors:
        visitor.close()
