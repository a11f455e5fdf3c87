"""One address cannot take what the rest need, and a class of 200 is not slowed."""

import pytest

from tests.support.rooms import HOME, FakeServer
from tetris_suite.base.user_key import Purpose, key_for
from tetris_suite.server.engine.limits import Limits
from tetris_suite.server.engine.password import PasswordCheck
from tetris_suite.server.room.member import RefusalError

ELSEWHERE = "192.0.2.99"


@pytest.mark.slow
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


@pytest.mark.slow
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
