import socket
from contextlib import closing

import pytest

from tests.support.wire import FakeEngine, Wire
from tetris_suite.arena.tournament.spectator_relay import SpectatorRelay


@pytest.fixture
def engine():
    with FakeEngine() as engine:
        yield engine


@pytest.fixture
def client(engine):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        SpectatorRelay(listener).ports = {"game": engine.port}
        with closing(Wire.to(listener.getsockname()[1])) as wire:
            yield wire


def test_a_spectator_sees_the_game_but_cannot_pause_it(client, engine):
    client.send("HELLO 1 role=spectator room=game\n")
    with closing(engine.accept()) as game:
        assert game.until(b"HELLO") == b"HELLO 1 role=spectator\n"
        client.send("PAUSE\nPING 1\n")
        assert game.until(b"PING") == b"PING 1\n"
        game.send("PONG 1\n")
        assert client.until(b"PONG").endswith(b"PONG 1\n")


@pytest.mark.parametrize("fields", ["role=player room=game", "role=spectator room=other"])
def test_only_a_running_game_can_be_joined_and_only_to_watch(client, fields):
    client.send(f"HELLO 1 {fields}\n")
    assert b"ERROR seat-taken" in client.rest()
