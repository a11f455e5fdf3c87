"""One visitor, or one address, cannot take what the rest need; and a class of 200 is not slowed."""

import asyncio
import json
from urllib.parse import quote

import pytest

from tests.support.processes import STILL, tetris
from tests.support.rooms import HOME, FakeServer
from tests.support.wire import Wire
from tetris_suite.base.user_key import Purpose, key_for
from tetris_suite.server.engine.limits import Limits
from tetris_suite.server.engine.password import PasswordCheck
from tetris_suite.server.room.member import RefusalError

ELSEWHERE = "192.0.2.99"


def desert(server, room, **fields):
    server.hello("player", room=room, reserve=1, **fields).say("LEFT\n").vanish()


def test_one_key_keeps_only_its_latest_rooms_waiting_whatever_names_it_gives():
    server = FakeServer()
    desert(server, "classmate", person="two")
    for number in range(600):
        server.wait(0.01)
        desert(server, f"r{number}", person="one", name=f"n{number}")
    assert list(server.lobby.rooms) == ["main", "classmate", *(f"r{n}" for n in range(592, 600))]


def test_rooms_that_a_key_made_as_a_spectator_count_once_it_plays_in_them():
    server = FakeServer()
    for number in range(30):
        server.hello("spectator", room=f"r{number}", person="one").vanish()
    for number in range(30):
        desert(server, f"r{number}", person="one")
    assert list(server.lobby.rooms) == ["main", *(f"r{n}" for n in range(22, 30))]


def test_made_up_keys_meet_the_limit_of_their_address():
    server = FakeServer()
    for number in range(300):
        desert(server, f"r{number}", person=number)
    refusal = server.hello("player", room="more", person="new").refusal()
    assert refusal.startswith("ERROR full This engine has its limit of 300 rooms from 192.0.2.1.")
    assert server.hello("player", host=ELSEWHERE, room="more").role == "player"
    assert server.hello("player", room="r7", person=7).role == "player"


def test_a_class_of_200_browses_and_plays_at_full_speed():
    server = FakeServer(gravity=3600)
    pupils = [server.hello("player", room=f"r{n}", person=n, name=f"p{n}") for n in range(200)]
    lobbies = [server.hello("spectator", listing=1) for _ in pupils]
    for _ in range(4):
        for pupil, lobby in zip(pupils, lobbies, strict=True):
            pupil.say("LEFT\nPING 1\nRIGHT\nPING 2\n" * 5).forget()
            lobby.say("ROOMS\n").forget()
        assert all(client.is_read for client in (*pupils, *lobbies))
        server.wait(0.5)


def test_many_connections_share_their_addresss_rate_and_a_player_among_them_is_spared():
    server = FakeServer(limits=Limits(max_rate=1000, max_rate_per_address=2000))
    player, outsider = server.hello("player"), server.hello("spectator", host=ELSEWHERE)
    flooders, pings = [server.hello("spectator") for _ in range(20)], 0
    for _ in range(100):
        for flooder in flooders:
            while flooder.is_read:
                pings += len(flooder.say("PING x\n" * 10).heard("PONG"))
        assert player.say("LEFT\nPING x\n").is_read
        assert outsider.say("PING x\n" * 90).is_read
        server.wait(0.1)
    assert 15_000 < pings < 25_000  # Each alone could have sent 11,000 in these ten seconds.


def test_connecting_again_does_not_wipe_the_slate():
    server = FakeServer(limits=Limits(max_rate_per_address=100))

    def keep_connecting():
        for _ in range(100):
            server.hello("spectator", listing=1).say("ROOMS\n").vanish()

    with pytest.raises(RefusalError, match="asked too much from"):
        keep_connecting()
    server.wait(11)
    assert server.hello("spectator").role == "spectator"


@pytest.mark.parametrize("is_ours", [True, False])
def test_only_our_own_gateway_can_say_where_a_visitor_is(is_ours):
    server = FakeServer(limits=Limits(max_per_address=2))
    server.lobby.password = PasswordCheck("lemon")
    key = key_for(Purpose.GATEWAY, HOME, 7023) if is_ours else "forged"

    def visit(address, password):
        return server.hello("spectator", HOME, gateway=key, address=address, password=password)

    visit("198.51.100.1", "wrong")
    assert (visit("198.51.100.2", "lemon").role == "spectator") == is_ours
    if is_ours:
        assert visit("198.51.100.2", "lemon").role == "spectator"
        assert "2 connections from 198.51.100.2" in visit("198.51.100.2", "lemon").refusal()


def test_the_longest_list_of_rooms_arrives_whole(start_engine):
    engine = start_engine(*STILL, "--max-backlog", 16384, "--no-record")
    players = []
    for number in range(499):
        name = quote(f"{'Ж' * 37}{number:03}")
        players.append(Wire.hello(engine.port, f"role=player name={name} room={name}"))
    rooms = json.loads(tetris("rooms", "--port", engine.port, "--json").stdout)["rooms"]
    assert (len(rooms), rooms[-1]["player"]) == (500, f"{'Ж' * 37}498")
    lines = players[0].sync("ROOMS\nROOMS").splitlines()
    assert sum(line.startswith(b"ROOM ") for line in lines) == 1000


def test_no_name_makes_a_line_too_long_for_a_client():
    server = FakeServer(limits=Limits(max_name=256))
    assert "400 bytes at most" in server.hello("player", name="😀" * 101).refusal()
    for number in range(9):
        role = "player" if number < 8 else "chooser"
        last = server.hello(role, name="😀" * 100, person=number, room="😀" * 100, boards=8)
    assert 13_000 < max(map(len, last.say("ROOMS\n").heard())) < 16 * 1024


def test_a_long_search_for_scores_looks_alive_and_keeps_nobody_out(monkeypatch):
    server, searches = FakeServer(), []
    monkeypatch.setattr("tetris_suite.server.engine.score_requests.answer", long_search)
    server.lobby.loop.create_task = lambda search: searches.append(asyncio.Task(search))

    async def ask():
        asker = server.hello("spectator", listing=1, keepalive=4).forget().say("SCORES\nPING 1\n")
        await asyncio.gather(*searches)
        return asker.heard()

    assert asyncio.run(ask()) == [""] * 12 + ["DONE count=0", "PONG 1"]
    assert server.hello("player").role == "player"


async def long_search(lobby, request, is_admin):
    lobby.loop.run_for(25)
    return [b"DONE count=0\n"]
