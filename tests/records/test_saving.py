"""An engine saves every finished game, whatever state the store is in."""

import json
import os
import queue
import resource
import sqlite3
import threading
from contextlib import closing
from unittest import mock

import pytest

from tests.support.processes import (
    PATIENCE,
    STILL,
    error_line,
    eventually,
    tetris_in_process,
)
from tests.support.rooms import FakeServer
from tests.support.scores import PLAIN, SHORT_GAME, add, best, locked, play_to_the_end, result
from tests.support.wire import Wire
from tetris_suite.base.paths import data_folder
from tetris_suite.records.replay_folder import ReplayFolder
from tetris_suite.records.replay_writer import FreePaths, ReplayFile
from tetris_suite.records.score_reader import ScoreReader
from tetris_suite.records.score_saver import ScoreSaver
from tetris_suite.records.scores import ScoreStore


def stored_scores():
    tables = json.loads(tetris_in_process("scores", "--json", "--top", 1000).stdout)["tables"]
    return [game["score"] for table in tables for game in table["games"]]


@pytest.mark.parametrize("fault", ["damaged store", "no folder", "full disk"])
def test_a_storage_fault_gives_one_warning_and_play_goes_on(start_engine, fault):
    store = ScoreStore(data_folder())
    keywords = {}
    victim = data_folder() if fault == "no folder" else store.path
    victim.parent.mkdir(parents=True)
    if fault == "full disk":
        add(store, PLAIN, result(1))
        keywords["preexec_fn"] = lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))
    else:
        victim.write_bytes(b"not a database " * 100)
    before = victim.read_bytes()

    engine = start_engine(*SHORT_GAME, **keywords)
    player = play_to_the_end(engine.port)
    engine.wait_for_log("warning")
    assert b"phase=over" in player.sync("RESTART\nDROP\nDROP")
    engine.stop()
    assert engine.log.count("warning") == 1
    assert victim.read_bytes() == before
    if fault == "damaged store":
        assert str(store.path) in error_line(tetris_in_process("scores"))


def test_a_score_waits_for_a_locked_store_and_the_game_does_not(start_engine):
    store = ScoreStore(data_folder())
    add(store, PLAIN, result(1))
    engine = start_engine(*SHORT_GAME)
    with locked(store):
        player = play_to_the_end(engine.port)
        engine.wait_for_log("has locked")
        assert player.sync() == b""
    assert b"place=1 of=1" in player.until(b"RANK")


def test_a_score_outlives_an_engine_that_stops_while_the_store_is_locked(start_engine):
    store = ScoreStore(data_folder())
    add(store, PLAIN, result(1))
    engine = start_engine(*SHORT_GAME)
    with locked(store):
        play_to_the_end(engine.port)
        engine.stop()
    assert engine.process.returncode == 0
    assert "scores not saved yet: 1" in engine.log
    assert stored_scores() == stored_scores() == [6, 1]
    assert list(store.unsaved_folder.iterdir()) == []


def test_games_are_saved_while_an_earlier_one_is_still_being_ranked(tmp_path, monkeypatch):
    is_ranking, may_finish, ranks = threading.Event(), threading.Event(), queue.SimpleQueue()

    def slow_rank(reader, game_id, rank=ScoreReader.rank):
        is_ranking.set()
        may_finish.wait(PATIENCE)
        return rank(reader, game_id)

    monkeypatch.setattr(ScoreReader, "rank", slow_rank)
    saver = ScoreSaver(tmp_path, ReplayFolder(tmp_path), warn=pytest.fail)
    saver.add((PLAIN, result(10)), ranks.put)
    assert is_ranking.wait(PATIENCE)
    saver.add((PLAIN, result(20)), ranks.put)
    eventually(lambda: saver.waiting == 0)
    assert ranks.empty()
    may_finish.set()
    assert [ranks.get(timeout=PATIENCE).of for _ in range(2)] == [1, 2]
    saver.finish(PATIENCE)


def test_a_recording_to_a_pipe_that_nobody_reads_does_not_block(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    warnings = []
    ReplayFile(FreePaths(tmp_path / "pipe"), warnings.append).append("0 START\n")
    assert "cannot save the replay" in warnings[0]


def test_a_game_that_was_both_set_aside_and_saved_is_stored_once(tmp_path):
    store, entries = ScoreStore(tmp_path), [(PLAIN, result(5, replay="a.replay"))]
    store.set_aside([*entries, (PLAIN, result(5, replay="b.replay"))])
    store.add_all(entries)
    store.add_set_aside()
    assert [game.replay for game in best(store, 10)[0][1]] == ["a.replay", "b.replay"]


def test_a_score_that_can_be_kept_nowhere_fails_the_engine(start_engine):
    data_folder().parent.mkdir(parents=True)
    data_folder().write_text("a file")
    engine = start_engine(*SHORT_GAME)
    play_to_the_end(engine.port)
    engine.stop()
    assert engine.process.returncode == 1
    assert "scores that could not be saved: 1." in engine.log


def test_the_game_in_every_room_is_saved_when_the_engine_stops(start_engine):
    engine = start_engine(*STILL, "--pieces", "O")
    players = [Wire.hello(engine.port, f"role=player room=r{number}") for number in range(120)]
    for player in players:
        player.sync("DROP")
    engine.stop()
    assert engine.process.returncode == 0
    assert stored_scores() == [2] * 120


def test_a_client_that_keeps_restarting_is_slowed_only_while_saving_is_behind():
    recorder = mock.Mock(is_behind=False)
    server = FakeServer(open_journal=recorder.open_journal)
    player = server.hello("player").say("RESTART\n" * 20)
    assert player.is_read
    server.lobby.recorder.is_behind = True
    assert not player.say("RESTART\n" * 20).is_read
    server.wait(2)
    assert player.is_read


@pytest.mark.parametrize("how", ["option", "variable"])
def test_no_record_stores_nothing(start_engine, home, monkeypatch, how):
    if how == "variable":
        monkeypatch.setenv("TETRIS_NO_RECORD", "1")
    engine = start_engine(*SHORT_GAME, *["--no-record"] * (how == "option"))
    play_to_the_end(engine.port)
    engine.stop()
    assert list(home.iterdir()) == []


def test_an_engine_that_is_stopped_in_a_long_search_saves_its_games_first(start_engine):
    store = ScoreStore(data_folder())
    add(store, PLAIN, result(1))
    with closing(sqlite3.connect(store.path, isolation_level=None)) as db:
        endless = "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n"
        db.execute("DROP TABLE removals")
        db.execute(
            f"CREATE VIEW removals AS SELECT i AS person, i AS time FROM ({endless}) WHERE i < 0"
        )
    engine = start_engine(*STILL, "--pieces", "O")
    Wire.to(engine.port).send("HELLO 1 role=spectator listing=1\nSCORES\n")
    player = Wire.hello(engine.port)
    player.send("DROP\n" * 10)
    assert b"place=1" in player.until(b"RANK")
    player.sync("RESTART\nDROP")
    engine.stop()
    assert (engine.process.returncode, len(stored_scores())) == (0, 3)


@pytest.mark.slow
def test_a_game_that_ends_after_others_were_set_aside_is_saved_too(tmp_path):
    store = ScoreStore(tmp_path)
    add(store, PLAIN, result(1))
    saver = ScoreSaver(tmp_path, ReplayFolder(tmp_path), warn=lambda problem: None)
    with locked(store):
        saver.add((PLAIN, result(2, replay="a.replay")))
        assert saver.begin_stopping()
        assert list(store.unsaved_folder.iterdir())
        saver.add((PLAIN, result(3, replay="b.replay")))
    saver.finish(PATIENCE)
    assert [game.score for game in best(store, 10)[0][1]] == [3, 2, 1]
