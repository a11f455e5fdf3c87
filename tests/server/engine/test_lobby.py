"""Finding and making rooms. One visitor cannot take the rooms that the rest need."""

import json

import pytest

from tests.support.processes import tetris_in_process
from tests.support.rooms import FakeServer
from tests.support.wire import Wire
from tetris_suite.server.engine.limits import Limits

ELSEWHERE = "192.0.2.99"


def desert(server, room, **fields):
    server.hello("player", room=room, reserve=1, **fields).say("LEFT\n").vanish()


def test_rooms_are_independent_and_listed(engine_thread):
    engine = engine_thread(settings={"pieces": "J"})
    ann = Wire.hello(engine.port, "role=player name=ann")
    bob = Wire.hello(engine.port, "role=player name=bob room=red")
    bob.sync("DROP")
    assert ann.sync() == b""

    rooms = json.loads(tetris_in_process("rooms", "--port", engine.port, "--json").stdout)["rooms"]
    assert [(r["name"], r["player"], r["spectators"], r["score"]) for r in rooms] == [
        ("main", "ann", 0, 0),
        ("red", "bob", 0, 1),
    ]
    assert tetris_in_process("rooms", "--port", engine.port).stdout.splitlines()[2].split()[:6] == (
        ["red", "bob", "-", "0", "playing", "1"]
    )


def test_a_room_is_the_same_however_its_name_is_typed():
    server = FakeServer()
    server.hello("player", room="Caf%C3%A9")
    chooser = server.hello("chooser", room="cafe%CC%81%20")
    assert chooser.last("WELCOME")["room"] == "Caf%C3%A9"
    assert server.hello("player", room="Main").last("WELCOME")["room"] == "main"
    assert len(server.lobby.rooms) == 2


def test_at_the_limit_an_empty_room_gives_way_unless_it_holds_a_game():
    server = FakeServer(limits=Limits(max_rooms=2))
    server.hello("spectator", room="red").vanish()
    player = server.hello("player", room="blue").say("LEFT\n")
    refusal = "ERROR full This engine has its limit of 2 rooms."
    assert server.hello("player", room="red").refusal().startswith(refusal)
    player.vanish()
    assert server.hello("player", room="red").refusal().startswith(refusal)
    assert list(server.lobby.rooms) == ["main", "blue"]


@pytest.mark.slow
def test_rooms_with_no_client_and_no_move_give_way():
    server = FakeServer(limits=Limits(max_rooms=210))
    server.hello("player", room="played").say("LEFT\n").vanish()
    for number in range(220):
        visitor = server.hello("player", room=f"r{number}", keepalive=4, reserve=1)
        assert visitor.role == "player"
        visitor.vanish()
    assert "played" in server.lobby.rooms
    assert len(server.lobby.rooms) == 201


def test_one_key_keeps_only_its_latest_rooms_waiting_whatever_names_it_gives():
    server = FakeServer(limits=Limits(max_rooms=20))
    desert(server, "classmate", person="two")
    for number in range(30):
        server.wait(0.01)
        desert(server, f"r{number}", person="one", name=f"n{number}")
    assert list(server.lobby.rooms) == ["main", "classmate", *(f"r{n}" for n in range(22, 30))]


def test_rooms_that_a_key_made_as_a_spectator_count_once_it_plays_in_them():
    server = FakeServer()
    for number in range(30):
        server.hello("spectator", room=f"r{number}", person="one").vanish()
    for number in range(30):
        desert(server, f"r{number}", person="one")
    assert list(server.lobby.rooms) == ["main", *(f"r{n}" for n in range(22, 30))]


@pytest.mark.slow
def test_made_up_keys_meet_the_limit_of_their_address():
    server = FakeServer()
    for number in range(300):
        desert(server, f"r{number}", person=number)
    refusal = server.hello("player", room="more", person="new").refusal()
    assert refusal.startswith("ERROR full This engine has its limit of 300 rooms from 192.0.2.1.")
    assert server.hello("player", host=ELSEWHERE, room="more").role == "player"
    assert server.hello("player", room="r7", person=7).role == "player"


def test_a_hello_for_a_new_room_gets_no_old_one():
    server = FakeServer()
    server.hello("player", room="red", new=1).say("DROP\n").vanish()
    for room in ("Red", "main"):
        assert "room-exists" in server.hello("player", room=room, new=1).refusal()
    assert server.hello("player", room="red", new=1, token="token1").role == "player"
