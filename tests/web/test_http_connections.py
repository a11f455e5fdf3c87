import pytest

from tests.support.web import PUBLIC_URL, fetch
from tests.support.wire import Wire, unused_port
from tetris_suite.web.http_connections import REQUEST_TIME


@pytest.mark.slow
def test_an_address_that_hoards_connections_loses_its_oldest(visit_fake_engine):
    gateway, lobby, wire = visit_fake_engine(
        {"type": "lobby", "look": 1}, max_visitors_per_address=20
    )
    wire.send("A20#\n")
    lobby.has("rooms")
    hoard = [Wire.to(gateway.port) for _ in range(100)]
    assert fetch(gateway.port)[0] == 200
    assert hoard[30].rest() == b""
    hoard[-1].send("GET / HTTP/1.1\r\nHost: localhost\r\n\r\n")
    assert b"200 OK" in hoard[-1].until(b"HTTP")
    assert lobby.send(type="nothing").send("[]").refusal().startswith("bad-message")


def test_a_connection_that_sends_no_request_is_closed(start_gateway):
    gateway = start_gateway(unused_port())
    idle = Wire.to(gateway.port)
    assert fetch(gateway.port)[0] == 200  # By now the gateway has accepted both.
    gateway.skip(REQUEST_TIME)
    assert idle.rest() == b"HTTP/1.1 100 Continue\r\n\r\n"


def test_a_late_request_is_still_answered(start_gateway):
    gateway = start_gateway(unused_port(), public_url=PUBLIC_URL)
    late = Wire.to(gateway.port)
    late.until(b"100 Continue")
    late.send("GET / HTTP/1.1\r\nHost: localhost\r\n\r\n")
    assert late.until(b"HTTP") == b"\r\nHTTP/1.1 200 OK\r\n"


def test_a_request_that_is_longer_than_one_read_arrives_whole(start_gateway):
    padding = {f"X-Padding-{number}": "x" * 4000 for number in range(30)}
    assert fetch(start_gateway(unused_port()).port, **padding)[0] == 200
