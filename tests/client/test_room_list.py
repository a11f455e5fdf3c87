"""Listing rooms, and the other things that a client learns of from WELCOME's features."""

import socket
from unittest import mock

import pytest

from tests.support import examples
from tests.support.processes import STILL, tetris
from tests.support.rooms import FakeServer
from tests.support.wire import MARKER, FakeEngine, Wire
from tetris_suite.client import ClientError, RefusedError, connect
from tetris_suite.client.room_list import RoomList
from tetris_suite.client.transport import Transport

HOST = "127.0.0.1"


def test_listing_is_neither_logged_nor_counted(start_engine):
    engine = start_engine("--password", "pw", *STILL)
    watcher = Wire.hello(engine.port, "role=spectator password=pw")
    engine.wait_for_log("joined")
    log = engine.log
    with RoomList(Transport(HOST, engine.port), "pw") as room_list:
        assert [(r.name, r.spectators) for r in room_list.fetch()] == [("main", 1)]
        assert b"spectators=2" not in watcher.sync("ROOMS")
        assert "main" in tetris("rooms", "--port", engine.port, "--password", "pw").stdout
        red = Wire.hello(engine.port, "role=spectator password=pw room=red rules=modern mode=ultra")
        assert [(r.rules, r.mode) for r in room_list.fetch()] == [
            ("classic", "marathon"),
            ("modern", "ultra"),
        ]
        engine.wait_for_log("red: ")
        assert engine.log.count("\n") == log.count("\n") + 1
        red.close()
        watcher.close()
        engine.stop()
        for _ in range(2):
            with pytest.raises(ClientError):
                room_list.fetch()


def test_a_wrong_password_is_refused(start_engine):
    engine = start_engine("--password", "pw")
    with pytest.raises(RefusedError) as refusal:
        RoomList(Transport(HOST, engine.port), None)
    assert refusal.value.code == "bad-password"


def test_an_engine_that_counts_us_has_us_left_out():
    with FakeEngine() as engine:
        adopted = Transport(HOST, engine.port, socket.create_connection((HOST, engine.port)))
        wire = engine.accept()
        wire.send(MARKER + b"WELCOME 1 role=spectator room=main\nSTATUS phase=waiting\n")
        with RoomList(adopted, None) as room_list:
            wire.send("ROOM name=main spectators=2\nROOM name=red spectators=2\nPONG 1\n")
            assert [(r.spectators, r.rules) for r in room_list.fetch()] == [(1, None), (2, None)]


def test_a_listing_connection_makes_no_room_and_hears_only_answers():
    server = FakeServer()
    lister = server.hello("spectator", listing=1, room="red")
    assert lister.verbs() == "WELCOME STATUS"
    server.hello("player").say("DROP\n")
    lister.say("HELLO 1 role=player\nROOMS\nLEFT\nPING x\nBYE\n")
    assert (lister.verbs(), lister.closed) == ("ROOM ERROR PONG", True)


def test_flip_is_sent_only_to_an_engine_that_names_it(start_engine):
    with connect(port=start_engine("--pieces", "T", *STILL).port) as client:
        client.send("FLIP")
        assert (client.view.can_flip, client.sync().piece.turn) == (True, 0)
    with examples.engine("extended_engine.py", "3600") as (port, _), connect(port=port) as client:
        with mock.patch.object(Transport, "flush") as flush:
            client.send("FLIP")
        assert (client.view.can_flip, *flush.call_args.args) == (False, b"")
