"""A room on the event loop: its timers, and its faults."""

import pytest

from tests.support.rooms import FakeServer
from tetris_suite.server.engine.limits import Limits


def test_an_empty_room_is_removed():
    server = FakeServer(limits=Limits(room_timeout=10))
    guest = server.hello("player", room="red")
    server.wait(11)
    guest.vanish()
    server.wait(9.9)
    assert list(server.lobby.rooms) == ["main", "red"]
    server.wait(0.1)
    assert list(server.lobby.rooms) == ["main"]


def test_a_fault_closes_its_own_room_alone():
    server = FakeServer()
    ann, bob = server.hello("player", room="red"), server.hello("player", room="blue")
    server.lobby.room("red").run(lambda room: 1 / 0)
    assert (ann.closed, bob.closed) == (True, False)
    assert bob.say("DROP\n").last("STATUS")["pieces"] == "1"
    assert list(server.lobby.rooms) == ["main", "blue"]


@pytest.mark.parametrize("gravity", [0.05, 1, 20])
def test_game_time_skips_the_time_that_the_engine_was_stopped(gravity):
    server = FakeServer(gravity=gravity)
    player = server.hello("player")
    server.freeze(30)
    player.say("LEFT\n")
    skipped_to = server.game.now
    assert skipped_to <= 1_000_000
    server.wait(0.5)
    player.say("RIGHT\n")
    assert server.game.now == skipped_to + 500_000
