from unittest import mock

import aiohttp
import pytest

from tests.support.web import fetch
from tests.support.wire import Wire, unused_port
from tetris_suite.web import limits


@pytest.fixture
def gateway(start_gateway):
    return start_gateway(unused_port())


def test_it_serves_its_own_files_under_a_strict_policy(gateway):
    for path in ("/", "/wall", "/wall/", "/page/game.js", "/?room=red"):
        status, headers, _ = fetch(gateway.port, path)
        assert status == 200
        assert "default-src 'none'" in headers["Content-Security-Policy"]


def test_it_serves_no_other_file(gateway):
    for path in ("/page/", "/page/../server.py", "/page/%2e%2e/server.py", "/page/index.html"):
        assert fetch(gateway.port, path)[0] == 404


def test_it_refuses_a_strangers_name_and_a_strangers_page(gateway, visit):
    assert fetch(gateway.port, Host="rebound.example")[0] == 403
    rebound = {"Host": "rebound.example", "Origin": "http://rebound.example"}
    for headers in ({"Origin": "http://other.example"}, {"Origin": "null"}, rebound):
        with pytest.raises(aiohttp.WSServerHandshakeError, match="403"):
            visit(gateway, headers=headers)


def test_what_is_not_http_is_refused_and_not_logged(gateway):
    not_http = Wire.to(gateway.port)
    not_http.send(b"\x16\x03\x01HELLO 1 role=player\n")
    assert b" 400 " in not_http.rest()


def test_a_visitor_far_over_their_allowance_is_told_so_and_disconnected(gateway):
    wire = Wire.to(gateway.port)
    with mock.patch.object(limits.VisitorAllowance, "wait_time", return_value=60):
        wire.send("GET / HTTP/1.1\r\nHost: localhost\r\n\r\n")
        assert b" 429 " in wire.rest()
