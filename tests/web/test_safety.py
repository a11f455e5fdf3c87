"""What a gateway refuses."""

import os
import socket
from types import SimpleNamespace
from unittest import mock
from urllib.parse import quote

import aiohttp
import pytest
from aiohttp.test_utils import make_mocked_request

from tests.support.processes import STILL
from tests.support.web import fetch
from tests.support.wire import MARKER, FakeEngine, Wire, unused_port
from tetris_suite.web import hosts, limits
from tetris_suite.web.config import GatewayLimits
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
        ("laptop.lan:7080", "http://laptop.lan:7080", True),
        ("Anns-MacBook.local.:7080", None, True),
        ("laptop.home.arpa", None, True),
        ("laptop", None, True),
        (f"{socket.gethostname()}.example.com", None, False),
        ("laptop.lan.example.com", None, False),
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


def test_the_machines_name_in_its_networks_domain_is_ours(tmp_path, monkeypatch):
    (tmp_path / "resolv.conf").write_text("nameserver 192.0.2.1\nsearch fritz.box school.example\n")
    monkeypatch.setattr(hosts, "_RESOLVER_SETTINGS", tmp_path / "resolv.conf")
    monkeypatch.setattr(socket, "gethostname", lambda: "Laptop")
    names = "laptop.fritz.box", "laptop.school.example", "other.school.example"
    requests = [make_mocked_request("GET", "/", {"Host": name}) for name in names]
    assert [Hosts("0.0.0.0", None).is_ours(each) for each in requests] == [True, True, False]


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
    engine.wait_for_log("bob: guest (2) joined")
    assert engine.log.count("password is wrong") == (0 if is_told else 5)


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
    assert admin.has("done") == "Closed the room."
    assert ann.refusal().startswith("removed The host has closed the room.")


def test_one_browser_cannot_keep_many_rooms_and_browsers_do_not_share_an_address(
    start_engine, start_gateway, visit
):
    engine = start_engine(*STILL, "--max-rooms", 12, "--max-per-address", 2)
    gateway = start_gateway(engine.port, "--url", PUBLIC)
    for number in range(20):
        eve = visit(gateway, headers=browser("eve"), **PLAYER, room=f"r{number}").press("drop")
        eve.synced()
        eve.close()
        engine.wait_for_log(f"r{number}: guest (player) left")
    for number in range(3):
        headers = browser(number) | {"X-Forwarded-For": f"192.0.2.{number}"}
        assert visit(gateway, headers=headers, **PLAYER, room=f"own{number}").has("seat")
    engine.wait_for_log("own2: guest (4) joined as player from 192.0.2.2")


def test_an_address_that_hoards_connections_loses_its_oldest(start_engine, start_gateway, visit):
    gateway = start_gateway(start_engine().port, "--max-visitors-per-address", 20)
    lobby = visit(gateway, type="lobby")
    lobby.has("rooms")
    hoard = [Wire.to(gateway.port) for _ in range(200)]
    assert fetch(gateway.port)[0] == 200
    assert hoard[100].rest() == b""
    hoard[-1].send("GET / HTTP/1.1\r\nHost: localhost\r\n\r\n")
    assert b"200 OK" in hoard[-1].until(b"HTTP")
    assert lobby.send(type="nothing").send("[]").refusal().startswith("bad-message")


def test_new_qr_codes_are_rationed_and_the_usual_one_is_always_there(
    start_engine, start_gateway, visit
):
    gateway = start_gateway(start_engine().port)

    def code(who, url):
        wall = visit(gateway, headers=browser(who), type="wall").send(type="invite", url=url)
        return wall.has("invitation")["code"]

    codes = [code("eve", f"http://192.0.2.7/{number}") for number in range(5)]
    assert [bool(each) for each in codes] == [True, True, True, False, False]
    assert code("eve", "http://192.0.2.7/0") == codes[0]
    assert code("ann", "")
    assert code("ann", "http://laptop.lan/")


def test_a_browsers_pages_share_a_rate_and_a_class_stays_within_its_addresss():
    rates, eve = limits.MessageRates(GatewayLimits()), limits.Visitor("192.0.2.1", "eve")
    with mock.patch("time.monotonic", return_value=1000.0):
        assert [rates.cost_to_page(eve, 1) for _ in range(1100)][::1099] == [1, 4]
        pupils = [limits.Visitor("192.0.2.1", str(number)) for number in range(200)]
        assert {rates.cost_to_page(pupil, 1) for pupil in pupils * 30} == {1}
        files = limits.file_requests(GatewayLimits())
        for pupil in pupils * 30:
            files.take(pupil)
        assert files.wait_for(eve) == 0
        files.take(eve, 1100)
        assert (files.wait_for(eve) > 1, files.wait_for(pupils[0])) == (True, 0)


def test_the_lobby_lists_every_room_however_long_the_list(start_gateway, visit):
    with FakeEngine() as engine:
        lobby = visit(start_gateway(engine.port), type="lobby")
        wire = engine.accept()
    wire.send(MARKER + b"WELCOME 1 role=spectator features=listing\nSTATUS phase=waiting\n")
    ping = wire.until(b"ROOMS") and wire.until(b"PING")[4:]
    name = quote("Ж" * 60)
    wire.send("".join(f"ROOM name={name}{n} player={name}\n" for n in range(1500)))
    wire.send(b"PONG" + ping)
    assert len(lobby.has("rooms")) == 1500
