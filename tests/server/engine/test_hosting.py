"""A hosting's people and scores: who is told apart, who sees what, and what outlasts a restart."""

import csv
import io
import json
import logging
import os
import re
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from unittest import mock

import pytest

from tests.support.processes import STILL, error_line, eventually, tetris, tetris_in_process
from tests.support.scores import PLAIN, result
from tests.support.wire import MARKER, FakeEngine, Wire
from tetris_suite.base.paths import data_folder, state_folder
from tetris_suite.base.user_key import Purpose, key_for
from tetris_suite.core.game.person import Origin
from tetris_suite.records.scores import ScoreStore
from tetris_suite.records.unfinished import continuable_games

pytestmark = pytest.mark.slow


@pytest.fixture
def start(engine_thread):
    """Starts an engine on which two hard drops end a game."""
    return lambda **changes: engine_thread(settings={"height": 4}, **changes)


def play(engine, fields):
    """Returns the RANK line, once the game is stored."""
    player = Wire.hello(engine.port, f"role=player {fields}")
    player.send("DROP\nDROP\n")
    rank = player.until(b"RANK").splitlines()[-1].decode()
    player.send("BYE\n")
    player.rest()
    return rank


def as_admin(password="key"):
    return mock.patch.dict(os.environ, TETRIS_ADMIN_PASSWORD=password)


def games(*options):
    output = tetris_in_process("scores", "--json", *options).stdout
    return [game for table in json.loads(output)["tables"] for game in table["games"]]


def labels(*options):
    return sorted(game["label"] for game in games(*options))


def kick(engine, name):
    with as_admin():
        return tetris_in_process("rooms", "--port", engine.port, "--kick", name).stdout


def test_two_sams_are_two_people_in_every_list(start, home, caplog):
    caplog.set_level(logging.INFO)
    engine = start()
    play(engine, "name=Sam person=first-secret")
    assert "new-best=1" in play(engine, "name=Sam person=second-secret")
    assert "new-best=0" in play(engine, "name=sam person=first-secret")
    match = [
        Wire.hello(engine.port, f"role=player name=Sam person={key} room=m boards=2 first-to=1")
        for key in ("second-secret", "first-secret")
    ]
    match[1].until(b"phase=playing")
    match[1].send("DROP\nDROP\n")
    assert b"names=Sam%20%282%29,Sam wins=1,0" in match[0].until(b"phase=over")
    assert [(g["name"], g["label"]) for g in games("--best", "--port", engine.port)] == [
        ("Sam", "Sam"),
        ("Sam", "Sam (2)"),
    ]
    engine.stop()
    rows = csv.DictReader(io.StringIO(tetris_in_process("scores", "--best", "--csv").stdout))
    assert [(row["name"], row["wins"]) for row in rows] == [
        ("Sam", ""),
        ("Sam (2)", ""),
        ("Sam (2)", "1"),
        ("Sam", "0"),
    ]
    stored = b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file())
    assert b"secret" not in stored + caplog.text.encode()
    assert not re.search("[0-9a-f]{32}", tetris_in_process("scores", "--json").stdout)


def test_the_latest_hosting_keeps_its_labels_among_older_games(start):
    ScoreStore(data_folder()).add_all([(PLAIN, result(9, "sam")), (PLAIN, result(8, "SAM"))])
    play(start(), "name=Sam person=one")
    assert [(game["score"], game["label"]) for game in games("--best")] == [
        (6, "Sam"),
        (9, "sam (2)"),
    ]


def test_the_host_keeps_the_games_from_before_keys_on_any_port(start):
    play(start(), "name=ann")
    with closing(sqlite3.connect(ScoreStore(data_folder()).path, isolation_level=None)) as db:
        db.execute("UPDATE games SET person = NULL, hosting = NULL, score = 50")
    for engine in (start(), start()):
        key = key_for(Purpose.PERSON, "localhost", engine.port)
        assert "best=50" in play(engine, f"name=ann person={key}")
    assert [(game["score"], game["label"]) for game in games("--best")] == [(50, "ann")]
    assert "best=6" in play(engine, "name=ann person=a-guests")


def test_a_console_and_a_bot_of_this_user_are_the_host(start_engine, on_terminal):
    engine = start_engine(*STILL, "--pieces", "O")
    console = on_terminal("ui", "--port", engine.port)
    console.wait_for("Score 0")
    console.press(" z ")
    console.wait_for("Score [1-9]")
    console.press("q")
    console.wait_for_exit()
    tetris("bot", "--port", engine.port, "--pace=max", "--room=r", "--mode=sprint")
    engine.stop()
    with closing(sqlite3.connect(ScoreStore(data_folder()).path)) as db:
        assert db.execute("SELECT pool FROM replays").fetchall() == [(Origin.HOST,)]
    assert len(continuable_games(data_folder())) == 1  # Only the host's games can be continued.


def test_a_guest_sees_this_hostings_games_and_the_admin_sees_all(start):
    ScoreStore(data_folder()).add_all([(PLAIN, result(90, "old"))])
    engine = start()
    play(engine, "name=new")
    assert labels("--port", engine.port) == ["new"]
    with as_admin():
        assert labels("--port", engine.port) == ["new", "old"]
    with as_admin("no"):
        assert labels("--port", engine.port) == ["new"]
    without_password = tetris_in_process("scores", "--port", engine.port, "--admin")
    assert "--admin needs" in error_line(without_password)


def test_with_public_scores_a_guest_sees_all_unless_it_asks_for_this_hosting(start_engine):
    ScoreStore(data_folder()).add_all([(PLAIN, result(90, "old"))])
    port = start_engine("--public-scores").port
    assert labels("--port", port) == ["old"]
    answer = Wire.to(port).sync("HELLO 1 role=spectator listing=1\nSCORES hosting=1")
    assert answer.endswith(b"count=0\n")


def test_the_admin_password_is_not_sent_unasked_to_a_port_that_may_be_a_tunnel():
    def first_line(tunnel):
        with closing(tunnel.accept()) as client:
            client.send(MARKER)
            return client.until(b"HELLO")

    with FakeEngine() as tunnel, ThreadPoolExecutor(1) as pool, as_admin():
        hello = pool.submit(first_line, tunnel)
        tetris_in_process("scores", "--port", tunnel.port)
    assert b"admin" not in hello.result()


@pytest.mark.parametrize(("minutes", "continues"), [(59, True), (61, False)])
def test_a_restart_within_an_hour_continues_the_hosting(start, minutes, continues):
    engine = start()
    play(engine, "name=Sam person=one")
    play(engine, "name=Sam person=two")
    play(engine, "name=rude person=three")
    assert kick(engine, "rude") == "Removed rude.\n"
    engine.stop()
    file = state_folder() / "hostings" / f"{engine.port}.json"
    os.utime(file, (file.stat().st_mtime - 60 * minutes,) * 2)

    again = start(port=engine.port)
    assert labels("--port", again.port) == (["Sam", "Sam (2)"] if continues else [])
    second = Wire.hello(again.port, "role=player name=Sam person=two")
    assert (b"player=Sam%20%282%29" in second.state) == continues
    rude = Wire.to(again.port)
    rude.send("HELLO 1 role=spectator name=rude person=three\nBYE\n")
    assert (b"ERROR removed" in rude.rest()) == continues


def test_a_removed_name_leaves_every_public_list_for_good_and_stays_in_the_store(start):
    engine = start(seed=2)  # The first offer then starts with an O, which ends the game.
    chooser = Wire.hello(engine.port, "role=chooser name=Rude person=one room=a")
    ann = Wire.hello(engine.port, "role=player name=ann room=a")
    chooser.sync("ONE")
    ann.send("DROP\nDROP\n")
    ann.until(b"RANK")
    bob = Wire.hello(engine.port, "role=player name=bob room=b boards=2")
    rival = Wire.hello(engine.port, "role=player name=Rude person=one room=b")
    solo = Wire.hello(engine.port, "role=player name=Rude person=one room=Rude")
    assert b"pieces=1" in solo.sync("DROP")
    assert kick(engine, "rude").startswith("Removed rude")
    assert b"ERROR removed" in rival.rest()
    assert b"names=bob, wins=1,0" in bob.until(b"phase=over")

    def all_that_a_guest_sees(engine):
        return Wire.to(engine.port).sync("HELLO 1 role=spectator listing=1\nROOMS\nSCORES")

    engine.stop()
    for later in (start(port=engine.port), start(has_public_scores=True)):
        seen = all_that_a_guest_sees(later)
        assert (b"name=ann" in seen, b"name=bob" in seen, b"Rude" in seen) == (True, True, False)
    assert sorted((g["label"], g["chooser"]) for g in games()) == [("Rude", None), ("ann", "Rude")]


def test_a_removal_outlasts_an_engine_that_is_killed_and_records_nothing(start_engine, start):
    with as_admin():
        engine = start_engine(*STILL, "--no-record")
    Wire.hello(engine.port, "role=player name=rude person=one")
    kick(engine, "rude")
    eventually((state_folder() / "hostings" / f"{engine.port}.json").exists)
    engine.process.kill()
    engine.process.wait()
    rude = Wire.to(start(port=engine.port, folder=None).port)
    rude.send("HELLO 1 role=player name=rude person=one\n")
    assert b"ERROR removed" in rude.rest()


def test_only_the_files_of_ended_hostings_are_deleted(start):
    folder = state_folder() / "hostings"
    folder.mkdir(parents=True)
    for name in ("1.json", "notes.json"):
        (folder / name).touch()
        os.utime(folder / name, (0, 0))
    engine = start()
    engine.stop()
    assert {path.name for path in folder.iterdir()} == {"notes.json", f"{engine.port}.json"}
