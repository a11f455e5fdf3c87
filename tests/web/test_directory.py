import contextlib
from urllib.parse import quote

import pytest

from tests.support import examples
from tests.support.processes import STILL
from tests.support.web import PLAYER
from tests.support.wire import MARKER, Wire


@pytest.mark.slow
def test_the_lobby_lists_every_room_however_long_the_list(visit_fake_engine):
    _, lobby, wire = visit_fake_engine({"type": "lobby", "look": 1})
    wire.send(MARKER + b"WELCOME 1 role=spectator features=listing\nSTATUS phase=waiting\n")
    wire.until(b"ROOMS")
    ping = wire.until(b"PING").removeprefix(b"PING")
    name = quote("Ж" * 60)
    wire.send("".join(f"ROOM name={name}{n} player={name}\n" for n in range(1500)))
    wire.send(b"PONG" + ping)
    assert len(lobby.has("rooms")) == 1500


def test_the_form_starts_from_the_hosts_settings_and_is_sent_once(
    start_engine, start_gateway, visit
):
    engine = start_engine(*STILL, "--rules", "modern")
    lobby = visit(start_gateway(engine.port), type="lobby")
    fields = lobby.has("form")["kinds"]["solo"]["fields"]
    assert {field["name"]: field["default"] for field in fields}["rules"] == "modern"
    with contextlib.closing(Wire.hello(engine.port, "role=player room=red")):
        lobby.until(lambda frame: len(frame.get("rooms", ())) == 2)
    assert sum("form" in message for message in lobby.messages) == 1


@pytest.mark.slow
def test_an_extended_engine_without_rooms(start_gateway, visit):
    with examples.engine("extended_engine.py", "3600") as (port, _):
        gateway = start_gateway(port)
        lobby = visit(gateway, type="lobby", look=1)
        assert [room["name"] for room in lobby.has("rooms")] == ["main"]
        assert lobby.frame["form"] is None
        assert visit(gateway, **PLAYER, name="ann").press("drop").synced()["board1"]["rows"]
        wall = visit(gateway, type="wall")
        room = wall.until(lambda frame: frame.get("rooms"))["rooms"][0][1]
        assert room["boards"][0]["name"] == "ann"


def test_our_own_engine_is_not_taken_for_a_quiz_engine_while_it_loads(visit_fake_engine):
    gateway, lobby, wire = visit_fake_engine({"type": "lobby"}, has_own_engine=True)
    gateway.skip(2)
    wire.send(MARKER + b"WELCOME 1 role=spectator features=listing\nSTATUS phase=waiting\n")
    wire.until(b"ROOMS")
    wire.send(b"ROOM name=main\nPONG" + wire.until(b"PING").removeprefix(b"PING"))
    assert lobby.has("form")
