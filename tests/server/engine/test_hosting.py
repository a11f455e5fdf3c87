import asyncio
import json
import logging
import resource

import pytest

from tests.support.processes import STILL, error_line, eventually, tetris
from tests.support.wire import MARKER, Wire
from tetris_suite.base.log import Throttle
from tetris_suite.client import connect
from tetris_suite.core.protocol.enums import Role
from tetris_suite.core.protocol.messages import Command, Hello
from tetris_suite.core.rules.settings import Settings
from tetris_suite.server.engine.limits import Limits
from tetris_suite.server.engine.lobby import Lobby
from tetris_suite.server.engine.password import PENALTY, PasswordCheck
from tetris_suite.server.room.config import RoomConfig
from tetris_suite.server.room.member import Member


def refusal(port, fields):
    wire = Wire.to(port)
    wire.send(f"HELLO 1 {fields}\n")
    return wire.rest().splitlines()[-1].decode()


def test_rooms_are_independent_and_listed(start_engine):
    engine = start_engine("--pieces", "J", *STILL)
    ann = Wire.hello(engine.port, "role=player name=ann")
    bob = Wire.hello(engine.port, "role=player name=bob room=red")
    bob.sync("DROP")
    assert ann.sync() == b""

    rooms = json.loads(tetris("rooms", "--port", engine.port, "--json").stdout)["rooms"]
    assert [(r["name"], r["player"], r["spectators"], r["score"]) for r in rooms] == [
        ("main", "ann", 0, 0),
        ("red", "bob", 0, 1),
    ]
    assert tetris("rooms", "--port", engine.port).stdout.splitlines()[2].split()[:6] == (
        ["red", "bob", "-", "0", "playing", "1"]
    )


def test_an_empty_room_is_removed(start_engine):
    engine = start_engine("--room-timeout", 0.1)
    asker = Wire.hello(engine.port, "role=spectator")
    guest = Wire.hello(engine.port, "role=player room=red")
    assert b"name=red" in asker.sync("ROOMS")
    guest.close()
    assert eventually(lambda: b"name=red" not in asker.sync("ROOMS"))


def test_a_fault_closes_its_own_room_alone():
    class Link:
        data, closed = b"", False

        def send(self, data):
            self.data += data

        def close(self):
            self.closed = True

    async def scenario():
        config = RoomConfig(Settings(), lambda: 1, lambda: "token", "id")
        lobby = Lobby(asyncio.get_running_loop(), config, Limits(), None)
        ann, bob = Member(Link()), Member(Link())
        lobby.room("red").run(lambda room: room.join(ann, Hello(Role.PLAYER)))
        lobby.room("blue").run(lambda room: room.join(bob, Hello(Role.PLAYER)))
        lobby.room("red").run(lambda room: 1 / 0)
        lobby.room("blue").run(lambda room: room.command(bob, Command("DROP")))
        assert (ann.peer.closed, bob.peer.closed) == (True, False)
        assert b"pieces=1" in bob.peer.data
        assert list(lobby.rooms) == ["main", "blue"]

    asyncio.run(scenario())


def test_without_the_password_there_is_only_the_marker(start_engine, home):
    engine = start_engine("--password", "open sesame", "--password-timeout", 1, *STILL)
    player = Wire.hello(engine.port, "role=player name=ann password=open%20sesame")
    classic = Wire.to(engine.port)
    classic.send("LEFT\nROOMS\nPING x\n")
    wrong = Wire.to(engine.port)
    wrong.send("HELLO 1 role=spectator password=guess\nROOMS\n")
    player.sync("DROP")

    assert wrong.rest() == MARKER + b"ERROR bad-password The password is wrong.\n"
    assert classic.rest() == MARKER + b"ERROR bad-password The password did not come in time.\n"
    assert "TETRIS_PASSWORD" in error_line(tetris("rooms", "--port", engine.port))
    engine.stop()
    stored = b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file())
    assert b"player=ann" in stored
    assert b"sesame" not in stored + engine.log.encode()
    assert "guess" not in engine.log


def test_the_password_can_come_from_the_environment(start_engine, monkeypatch):
    monkeypatch.setenv("TETRIS_PASSWORD", "s3crét")
    engine = start_engine()
    assert refusal(engine.port, "role=player") == "ERROR bad-password This engine needs a password."
    assert "main" in tetris("rooms", "--port", engine.port).stdout
    with connect(port=engine.port) as client:
        assert client.view.link == "connected"


def test_a_wrong_guess_delays_the_next_from_that_address_only():
    password = PasswordCheck("right")
    assert not password.admits("a", "wrong", now=10)
    assert [password.wait_for(host, "right", 10) for host in "ab"] == [PENALTY, 0]
    assert password.wait_for("a", "right", 10 + PENALTY) == 0
    assert password.admits("a", "right", now=11)


def test_a_repeated_wrong_guess_delays_no_one_else():
    password = PasswordCheck("right")
    password.admits("a", "old", now=10)
    assert password.wait_for("a", "old", 10) == 0
    assert not password.admits("a", "old", now=20)
    assert password.wait_for("a", "right", 20) == 0


def test_a_password_that_is_kept_waiting_is_not_called_late(start_engine):
    engine = start_engine("--password", "right", "--password-timeout", 1.2)
    guessers = []
    for number in range(8):
        guessers.append(Wire.to(engine.port))
        guessers[-1].send(f"HELLO 1 role=spectator password={number}\n")
    assert {wire.rest().removeprefix(MARKER) for wire in guessers} == {
        b"ERROR bad-password The password is wrong.\n",
        b"ERROR full Too many wrong passwords are coming from 127.0.0.1. Try again later.\n",
    }


def test_limits_on_rooms_and_names(start_engine):
    engine = start_engine("--max-rooms", 2, "--max-name", 4)
    Wire.hello(engine.port, "role=player room=red name=four").sync("LEFT")
    assert refusal(engine.port, "role=player room=blue").startswith("ERROR full This engine has")
    for field in ("name=fiver", "room=fiver", "bot=fiver"):
        assert refusal(engine.port, f"role=player {field}") == (
            "ERROR bad-hello A name may be 4 characters at most."
        )


def test_at_the_limit_an_empty_room_gives_way_unless_it_holds_a_game(start_engine):
    engine = start_engine("--max-rooms", 2, *STILL)
    Wire.hello(engine.port, "role=spectator room=red").close()
    engine.wait_for_log("red: guest (spectator) left")
    player = Wire.hello(engine.port, "role=player room=blue")
    player.sync("LEFT")
    player.close()
    engine.wait_for_log("blue: guest (player) left")
    assert refusal(engine.port, "role=player room=red").startswith("ERROR full")


@pytest.mark.parametrize(
    ("option", "words"),
    [
        ("--max-connections", "limit of 1 connections. Try again"),
        ("--max-per-address", "limit of 1 connections from 127.0.0.1"),
    ],
)
def test_limits_on_connections(start_engine, option, words):
    engine = start_engine(option, 1)
    first = Wire.hello(engine.port)
    assert words in error_line(tetris("rooms", "--port", engine.port))
    first.close()
    engine.wait_for_log("left")
    assert tetris("rooms", "--port", engine.port).returncode == 0


def test_running_out_of_descriptors_stops_no_game_and_loses_no_score(start_engine):
    engine = start_engine(
        *STILL, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (40, 40))
    )
    player = Wire.hello(engine.port)
    crowd = [Wire.to(engine.port) for _ in range(150)]
    assert b"ERROR full This engine is out of file descriptors." in crowd[-1].rest()
    assert b"pieces=1" in player.sync("DROP")
    player.send("DROP\n" * 30)
    assert b"RANK place=1 of=1" in player.until(b"RANK")
    assert engine.log.count("out of file descriptors") < 50


def test_only_those_who_ask_are_dropped_for_silence(start_engine):
    engine = start_engine(*STILL)
    patient = Wire.hello(engine.port, "role=chooser")
    Wire.hello(engine.port, "role=player keepalive=0.2").rest()
    assert b"reason=no-player" in patient.sync()


def test_a_client_that_is_being_slowed_is_not_taken_for_silent(start_engine):
    engine = start_engine("--max-rate", 10, *STILL)
    player = Wire.to(engine.port)
    # Each ROOMS costs a second, so the wait that follows is longer than the keepalive allows.
    player.sync("HELLO 1 role=player keepalive=1\nROOMS\nROOMS\nROOMS")
    assert b"PIECE" in player.sync("LEFT")


def test_a_repeated_message_is_thinned_and_counted():
    throttle = Throttle()

    def passes(text, at):
        record = logging.makeLogRecord({"msg": text, "created": at})
        return throttle.filter(record) and record.msg

    assert sum(bool(passes("joined", 0)) for _ in range(100)) == 30
    assert passes("left", 0) == "left"
    assert passes("joined", 1) == "joined (and 70 more like it)"
