"""What a gateway refuses."""

import os
import socket
from types import SimpleNamespace

import aiohttp
import pytest
from aiohttp.test_utils import make_mocked_request

from tests.support.processes import STILL
from tests.support.web import fetch
from tests.support.wire import MARKER, FakeEngine, Wire, unused_port
from tetris_suite.web.hosts import Hosts

PLAYER = {"type": "join", "role": "player"}
PUBLIC = "https://games.example.org/tetris/"


def browser(number):
    return {"Cookie": f"tetris-browser={number}"}


def test_it_serves_its_own_files_to_its_own_pages(start_gateway, visit):
    gateway = start_gateway(unused_port())
    for path in ("/", "/wall", "/wall/", "/page/game.js", "/?room=red"):
        status, headers, _ = fetch(gateway.port, path)
        assert (status, "default-src 'none'" in headers["Content-Security-Policy"]) == (200, True)
    for path in ("/page/", "/page/../server.py", "/page/%2e%2e/server.py", "/page/index.html"):
        assert fetch(gateway.port, path)[0] == 404
    assert fetch(gateway.port, Host="rebound.example")[0] == 403
    rebound = {"Host": "rebound.example", "Origin": "http://rebound.example"}
    for headers in ({"Origin": "http://other.example"}, {"Origin": "null"}, rebound):
        with pytest.raises(aiohttp.WSServerHandshakeError, match="403"):
            visit(gateway, headers=headers)
    not_http = Wire.to(gateway.port)
    not_http.send(b"\x16\x03\x01HELLO 1 role=player\n")
    assert b" 400 " in not_http.rest()


@pytest.mark.parametrize(
    ("host", "origin", "is_allowed"),
    [
        ("192.0.2.7:7080", "http://192.0.2.7:7080", True),
        ("[2001:db8::1]:7080", "http://[2001:db8::1]:7080", True),
        ("LOCALHOST:7080", None, True),
        (f"{socket.gethostname()}:7080", None, True),
        ("games.example.org", "https://games.example.org", True),
        ("127.0.0.1:7080", "https://games.example.org:443", True),
        ("192.0.2.7:7080", "http://192.0.2.7:8000", False),
        ("127.0.0.1:7080", "http://games.example.org", False),
        ("127.0.0.1.example.org", None, False),
        ("example.org@127.0.0.1", None, False),
        ("127.0.0.1:port", None, False),
        ("", None, False),
    ],
)
def test_hosts_and_origins(host, origin, is_allowed):
    request = make_mocked_request(
        "GET", "/", {"Host": host} | ({"Origin": origin} if origin else {})
    )
    hosts = Hosts("0.0.0.0", PUBLIC)
    assert (hosts.is_ours(request) and hosts.is_same_origin(request)) == is_allowed


@pytest.mark.parametrize(
    ("url", "peer", "forwarded", "address"),
    [
        (PUBLIC, "127.0.0.1", "198.51.100.1, 192.0.2.9", "192.0.2.9"),
        (PUBLIC, "::1", "2001:db8::5", "2001:db8::/64"),
        (PUBLIC, "127.0.0.1", "nonsense", "127.0.0.1"),
        (PUBLIC, "::ffff:192.0.2.7", "192.0.2.9", "192.0.2.7"),
        (None, "127.0.0.1", "192.0.2.9", "127.0.0.1"),
    ],
)
def test_only_our_own_proxy_can_name_a_visitor(url, peer, forwarded, address):
    headers = make_mocked_request("GET", "/", {"X-Forwarded-For": forwarded}).headers
    request = SimpleNamespace(remote=peer, headers=headers)
    assert Hosts("::", url).visitors_address(request) == address


def test_limits_on_connections_size_and_rate(start_engine, start_gateway, visit):
    engine = start_engine(*STILL)
    gateway = start_gateway(engine.port, "--max-visitors-per-address", 2, "--url", PUBLIC)

    def stranger(number, **opening):
        return visit(gateway, headers={"X-Forwarded-For": f"192.0.2.{number}"}, **opening)

    for _ in range(2):
        stranger(0, type="lobby").has("rooms")
    assert "limit is 2 pages from your address" in stranger(0).refusal()
    wrong = {
        "x" * 5000: "4096 characters at most",
        "[" * 4000: "not a JSON object",
        '{"type": "dial", "host": "192.0.2.1"}': "not lobby, wall or join",
        '{"type": "join", "role": ["player"]}': "role is not text",
        '{"type": "join", "role": "player", "boards": 1e99}': "not a whole number",
        '{"type": "join", "role": "player", "room": "r", "rules": "x\\nBYE"}': "'x?BYE' is not",
    }
    for number, (text, why) in enumerate(wrong.items(), 1):
        assert why in stranger(number).send(text).refusal()
    flooder = stranger(20, **PLAYER)
    flooder.has("seat")
    for _ in range(30):
        flooder.send(type="invite")
    assert flooder.refusal().startswith("too-fast")


def test_a_visitor_that_does_not_read_is_dropped(start_gateway, visit):
    with FakeEngine() as engine:
        visit(start_gateway(engine.port), type="join", role="spectator").send(type="invite")
        wire = engine.accept()
    wire.send(MARKER + b"WELCOME 1 role=spectator\nSTATUS phase=playing\n")

    def flood():
        for number in range(20_000):
            wire.send(b"ERROR note %d %s\n" % (number, b"x" * 16_000))

    with pytest.raises(ConnectionError):
        flood()


@pytest.mark.parametrize("is_told", [True, False])
def test_wrong_guesses_slow_only_the_guesser(start_engine, start_gateway, visit, is_told):
    engine = start_engine(*STILL, "--password", "lemon")
    gateway = start_gateway(engine.port, *["--password", "lemon"] * is_told)

    def join(who, password):
        return visit(gateway, headers=browser(who), **PLAYER, room=who, password=password)

    join("ann", "lemon").has("seat")
    codes = [join("eve", f"guess{number}").refusal().split()[0] for number in range(8)]
    assert (codes[:5], "too-many-guesses" in codes) == (["bad-password"] * 5, True)
    assert "needs a password" in visit(gateway, type="wall").refusal()
    assert join("bob", "lemon").has("seat")
    engine.wait_for_log("bob: guest joined")
    assert engine.log.count("password is wrong") == (0 if is_told else 1)


def test_forged_browsers_meet_their_addresss_limit_which_spares_those_who_have_joined(
    start_engine, start_gateway, visit
):
    gateway = start_gateway(start_engine().port, "--password", "lemon")

    def look(who, password):
        return visit(gateway, headers=browser(who), type="lobby", password=password)

    look("ann", "lemon").has("rooms")
    refusals = (look(number, "guess").refusal() for number in range(300))
    assert any("from your address" in refusal for refusal in refusals)
    assert look("ann", "lemon").has("rooms")


def test_an_engine_without_a_password_is_not_given_one_by_a_visitor(
    start_engine, start_gateway, visit
):
    gateway = start_gateway(start_engine().port)
    for password in ("stale", None, "other"):
        assert visit(gateway, type="lobby", password=password).has("rooms")


def test_only_the_admin_moderates(start_engine, start_gateway, visit):
    engine = start_engine(*STILL, env=os.environ | {"TETRIS_ADMIN_PASSWORD": "key"})
    gateway = start_gateway(engine.port)
    ann = visit(gateway, **PLAYER, name="ann", room="red")
    ann.has("seat")
    assert visit(gateway, type="wall", admin="guess").refusal().startswith("bad-admin")
    visit(gateway, type="wall").send(type="close", room="red").send(type="invite").has("invitation")
    admin = visit(gateway, type="wall", admin="key").send(type="close", room="red")
    assert admin.has("done") == "Closed room red."
    assert ann.refusal().startswith("removed The host has closed the room.")
