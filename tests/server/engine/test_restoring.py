"""Rooms, seats and games that come back when an engine continues a hosting."""

import asyncio
import json
import re
import sqlite3
from contextlib import closing

import pytest

from benchmarks import restarts
from tests.support.matches import TOP_OUT
from tests.support.processes import eventually
from tests.support.wire import Wire
from tetris_suite.base.paths import data_folder, state_folder
from tetris_suite.client import connect
from tetris_suite.core.rules.match_settings import MatchSettings
from tetris_suite.server.engine import restoring

LOW = {"height": 8}


def sit(engine, fields, role="player"):
    wire = Wire.hello(engine.port, f"role={role} {fields}")
    wire.token = re.search(rb"token=(\w+)", wire.state)[1].decode()
    return wire


def refusal(engine, fields):
    wire = Wire.to(engine.port)
    wire.send(f"HELLO 1 {fields}\n")
    return wire.rest()


def query(sql):
    with closing(sqlite3.connect(data_folder() / "scores.sqlite3")) as db:
        return db.execute(sql).fetchall()


@pytest.fixture
def restarted(engine_thread):
    def restart(engine, **changes):
        engine.stop()
        return engine_thread(engine.port, **changes)

    return restart


@pytest.mark.parametrize("room", ["", "room=Red rules=modern mode=sprint"])
def test_a_token_gets_its_room_seat_and_game_back_paused(engine_thread, restarted, room):
    engine = engine_thread()
    ann = sit(engine, f"name=ann reserve=1 {room}")
    chooser = sit(engine, f"name=cy {room}", role="chooser")
    chooser.sync("ONE")
    ann.sync("DROP\nLEFT")
    engine = restarted(engine)
    assert b"phase=over" not in ann.rest()

    where = room.partition(" ")[0].lower()
    Wire.hello(engine.port, f"role=spectator {where}")
    assert sit(engine, f"name=cy {where} token={chooser.token}", "chooser").token == chooser.token
    assert b"ann lost the connection" in refusal(engine, f"role=player name=bob {where}")
    back = sit(engine, f"name=ann {where} token={ann.token}")
    assert back.token == ann.token
    assert re.search(rb"STATUS phase=paused reason=reconnected .* pieces=1 ", back.state)
    assert (b"room=Red rules=modern" in back.state and b"mode=sprint" in back.state) == bool(room)

    back.sync("RESUME\nDROP")
    engine.stop()
    assert query("SELECT name, pieces FROM games") == [("ann", 2)]


def test_no_token_is_stored_and_a_room_is_not_restored_until_it_is_asked_for(
    engine_thread, restarted
):
    engine = engine_thread()
    ann = sit(engine, "room=red reserve=1")
    ann.sync("DROP\nCLOSE-CHOOSER")
    engine = restarted(engine)
    stored = [*state_folder().rglob("*"), *data_folder().rglob("*")]
    assert not any(ann.token.encode() in path.read_bytes() for path in stored if path.is_file())
    listing = Wire.hello(engine.port, "role=spectator")
    assert b"name=red" not in listing.sync("ROOMS")
    eventually(lambda: re.search(rb"name=red .* reserved=guest", listing.sync("ROOMS")))
    assert b"closed the chooser's seat" in refusal(engine, "role=chooser room=red")


def test_a_room_that_nobody_asked_for_survives_a_second_restart(engine_thread, restarted):
    engine = engine_thread()
    ann = sit(engine, "room=red")
    ann.sync("DROP")
    engine = restarted(restarted(engine))
    assert query("SELECT pieces, reason FROM games") == [(1, "quit")]
    assert b"pieces=1" in sit(engine, f"room=red token={ann.token}").state


def test_a_match_keeps_its_wins_and_plays_the_broken_round_again(engine_thread, restarted):
    engine = engine_thread(settings=LOW)
    ann, bob = (sit(engine, f"room=red boards=2 name={name}") for name in ("ann", "bob"))
    ann.sync(TOP_OUT + "DROP")
    engine = restarted(engine)

    bob = sit(engine, f"room=red name=bob token={bob.token}")
    assert b"board=2 boards=2" in bob.state
    assert b"MATCH round=2 names=ann,bob wins=0,1" in bob.state
    assert b"reason=no-player" in bob.state
    assert b"countdown=120" in bob.state
    assert b"seat-taken" in refusal(engine, "role=player room=red name=eve")
    ann = sit(engine, f"room=red name=ann token={ann.token}")
    assert re.search(rb"phase=playing .* pieces=0 ", ann.sync("RESUME"))
    assert b"ROUND n=2 winner=2 wins=0,2 final=1" in ann.sync(TOP_OUT)
    engine.stop()
    assert query("SELECT name, match_result FROM rounds WHERE board = 2") == [
        ("bob", None),
        ("bob", "won"),
    ]


def test_a_player_who_had_forfeited_stays_out_and_loses_once(engine_thread, restarted):
    engine = engine_thread(settings=LOW)
    ann, bob, cy = (sit(engine, f"room=red boards=3 first-to=1 name={name}") for name in "abc")
    cy.send("BYE\n")
    cy.rest()
    engine = restarted(engine)
    assert b"seat-taken" in refusal(engine, f"role=player room=red name=c token={cy.token}")
    ann = sit(engine, f"room=red name=a token={ann.token}")
    bob = sit(engine, f"room=red name=b token={bob.token}")
    assert b"final=1" in ann.sync("RESUME\n" + TOP_OUT)
    engine.stop()
    assert query("SELECT name, match_result FROM rounds ORDER BY name") == [
        ("a", "lost"),
        ("b", "won"),
        ("c", "lost"),
    ]


def test_main_is_not_restored_for_a_newcomer_or_over_new_settings(engine_thread, restarted):
    engine = engine_thread()
    ann = sit(engine, "name=ann reserve=1")
    ann.sync("DROP")
    engine = restarted(engine, match=MatchSettings(boards=2))
    back = sit(engine, f"name=ann token={ann.token} ready=0")
    assert (back.token != ann.token, b"wait=key" in back.state) == (True, True)

    engine = restarted(restarted(engine))
    sit(engine, "name=ann reserve=1").sync("DROP")
    assert b"phase=playing score=0" in sit(restarted(engine), "name=bob").state


def test_after_five_minutes_only_its_own_people_get_a_room_back(
    engine_thread, restarted, monkeypatch
):
    engine = engine_thread()
    ann = sit(engine, "room=red reserve=1")
    ann.sync("DROP")
    sit(engine, "room=blue reserve=1").sync("DROP")
    monkeypatch.setattr(restoring, "RECONNECT_TIME", 0)
    engine = restarted(engine)
    assert b"phase=playing score=0" in sit(engine, "room=blue").state
    assert b"pieces=1" in sit(engine, f"room=red token={ann.token}").state


def test_a_visitor_who_looks_into_many_rooms_closes_none(engine_thread, restarted):
    engine = engine_thread()
    players = [sit(engine, f"room=r{number}") for number in range(11)]
    for player in players:
        player.sync("DROP")
    engine = restarted(engine)
    for number in range(11):
        Wire.hello(engine.port, f"role=spectator room=r{number} person=k").close()
    assert b"pieces=1" in sit(engine, f"room=r0 token={players[0].token}").state


def test_an_engine_for_one_game_starts_a_new_one(engine_thread, restarted):
    engine = engine_thread()
    sit(engine, "person=k").sync("DROP")
    assert b"pieces=0" in sit(restarted(engine, keeps_main=False), "person=k").state


@pytest.mark.parametrize(
    "damage", [None, {"seats": [[1]]}, {"name": 5}, {"name": "blue"}, {"replay": 5}, {"match": 0}]
)
def test_a_damaged_file_gives_a_new_room(engine_thread, damage):
    engine = engine_thread()
    ann = sit(engine, "room=red")
    engine.stop()
    (path,) = state_folder().rglob("rooms/*.json")
    path.write_text(json.dumps(json.loads(path.read_text()) | damage) if damage else "")
    assert sit(engine_thread(engine.port), f"room=red token={ann.token}").token != ann.token


def test_a_room_that_was_left_or_closed_does_not_come_back(engine_thread):
    engine = engine_thread()
    ann = sit(engine, "room=red")
    ann.send("DROP\nBYE\n")
    ann.rest()
    sit(engine, "room=blue").sync("DROP")
    admin = Wire.to(engine.port)
    admin.sync("HELLO 1 role=spectator listing=1 admin=key\nCLOSE room=blue")
    engine.stop()
    assert list(state_folder().rglob("rooms/*")) == []


def test_someone_who_is_removed_before_their_room_is_back_has_no_seat_in_it(
    engine_thread, restarted
):
    engine = engine_thread()
    sit(engine, "room=red name=troll person=k reserve=1").sync("DROP")
    engine = restarted(engine)
    Wire.to(engine.port).sync("HELLO 1 role=spectator listing=1 admin=key\nKICK name=troll")
    assert b"phase=playing score=0" in sit(engine, "room=red name=ann").state


def test_the_library_makes_a_lost_room_again_as_it_was(engine_thread, restarted):
    engine = engine_thread(folder=None)
    sit(engine, "room=red rules=modern boards=3")
    with connect("127.0.0.1", engine.port, room="red", reconnect=True) as client:
        restarted(engine, folder=None)
        while "restarted" not in str(client.view.messages):
            client.poll()
        assert client.view.messages == ("The engine was restarted: the old game is gone.",)
        assert (client.view.rules, client.view.boards) == ("modern", 3)


@pytest.mark.slow
def test_killing_a_host_under_fifty_clients_costs_nobody_a_game(monkeypatch):
    # How much of its last second a game loses depends on the machine's load, so only the
    # benchmark holds that to a second.
    monkeypatch.setattr(restarts, "MAY_BE_LOST", 5)
    monkeypatch.setattr(restarts, "SECONDS_A_PIECE", 0.1)
    report = asyncio.run(restarts.play_and_kill(kills=3, longest_run=1.5, seed=1))
    assert report.faults == []
    assert report.returns.total() == 100
    assert report.returns["to the game"]
