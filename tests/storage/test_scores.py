import json
import os
import resource
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from tests.support.processes import STILL, error_line, tetris
from tests.support.wire import Wire
from tetris_suite.base.paths import data_folder
from tetris_suite.protocol.messages import Rank
from tetris_suite.rules.settings import Settings
from tetris_suite.storage.replay_folder import KEPT, ReplayFolder
from tetris_suite.storage.scores import ScoreStore, ScoreTable, StoredGame, StoreError

PLAIN = ScoreTable.of(Settings(), "none")
SHORT_GAME = ("--height", 4, "--pieces", "O", *STILL)


def result(score, name="ann", bot=None, time_ms=1000, reason="top-out", replay=None):
    return StoredGame("2026-01-01T00:00:00", name, bot, score, 0, 1, 1, time_ms, reason, 1, replay)


def play_to_the_end(port, fields="name=ann"):
    player = Wire.hello(port, f"role=player {fields}")
    player.send("DROP\nDROP\n")
    player.until(b"phase=over")
    return player


def test_rank_and_personal_best(tmp_path):
    store = ScoreStore(tmp_path)
    assert store.add(PLAIN, result(50)) == Rank(1, 1, 50)
    assert store.add(PLAIN, result(90, "bob'); DROP TABLE games; --")) == Rank(1, 2, 90)
    assert store.add(PLAIN, result(70, bot="hard")) == Rank(2, 3, 70)
    assert store.add(PLAIN, result(50)) == Rank(4, 4, 50)


def test_a_sprint_ranks_by_time_and_unfinished_ones_last(tmp_path):
    store, sprint = ScoreStore(tmp_path), ScoreTable.of(Settings(mode="sprint"), "none")
    store.add(sprint, result(900, time_ms=5))
    store.add(sprint, result(500, time_ms=80, reason="finished"))
    assert store.add(sprint, result(400, time_ms=70, reason="finished")) == Rank(1, 3, 400, 70)
    assert [game.score for game in store.best(10)[0][1]] == [400, 500, 900]


def test_unlike_games_never_compete():
    unlike = [
        {},
        {"rules": "modern"},
        {"mode": "ultra"},
        {"width": 8},
        {"T.weight": 2},
        {"pieces": "I"},
    ]
    keys = {
        ScoreTable.of(Settings.of(v), c).key for v in unlike for c in ("none", "human", "bot hard")
    }
    assert len(keys) == 18
    assert ScoreTable.of(Settings.of({"width": "10", "gravity": 1}), "none").key == PLAIN.key


def test_many_writers_at_once(tmp_path):
    with ThreadPoolExecutor(4) as pool:
        ranks = pool.map(lambda score: ScoreStore(tmp_path).add(PLAIN, result(score)), range(16))
    assert sorted(rank.of for rank in ranks) == list(range(1, 17))


def test_a_newer_store_is_left_alone(tmp_path):
    store = ScoreStore(tmp_path)
    with closing(sqlite3.connect(store.path)) as db:
        db.execute("PRAGMA user_version = 2")
    before = store.path.read_bytes()
    with pytest.raises(StoreError, match="newer version"):
        store.add(PLAIN, result(1))
    assert store.path.read_bytes() == before


def test_games_are_listed_and_bots_marked(start_engine):
    assert "No scores yet" in tetris("scores").stdout
    engine = start_engine(*SHORT_GAME)
    for fields, rank in (("name=ann", b"place=1 of=1"), ("name=r2 bot=hard", b"place=2 of=2")):
        player = play_to_the_end(engine.port, fields)
        assert b"RANK " + rank + b" best=6" in player.until(b"RANK")
        player.send("BYE\n")
        player.rest()

    (table,) = json.loads(tetris("scores", "--json").stdout)["tables"]
    assert (table["rules"], table["mode"], table["chooser"]) == ("classic", "marathon", "none")
    assert table["settings"] == {"gravity": 3600, "height": 4, "pieces": "O"}
    assert [(g["name"], g["bot"], g["score"]) for g in table["games"]] == [
        ("ann", None, 6),
        ("r2", "hard", 6),
    ]
    assert "r2 (bot: hard)" in tetris("scores").stdout


@pytest.mark.parametrize("fault", ["damaged store", "no folder", "full disk"])
def test_a_storage_fault_gives_one_warning_and_play_goes_on(start_engine, fault):
    store = ScoreStore(data_folder())
    keywords = {}
    victim = data_folder() if fault == "no folder" else store.path
    victim.parent.mkdir(parents=True)
    if fault == "full disk":
        store.add(PLAIN, result(1))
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
        assert str(store.path) in error_line(tetris("scores"))


def test_a_locked_store_does_not_hold_up_the_game(start_engine):
    store = ScoreStore(data_folder())
    store.add(PLAIN, result(1))
    engine = start_engine(*SHORT_GAME)
    with closing(sqlite3.connect(store.path, isolation_level=None)) as db:
        db.execute("BEGIN EXCLUSIVE")
        player = play_to_the_end(engine.port)
        assert player.sync() == b""
    assert b"place=1 of=1" in player.until(b"RANK")


@pytest.mark.parametrize("how", ["option", "variable"])
def test_no_record_stores_nothing(start_engine, home, monkeypatch, how):
    if how == "variable":
        monkeypatch.setenv("TETRIS_NO_RECORD", "1")
    engine = start_engine(*SHORT_GAME, *["--no-record"] * (how == "option"))
    play_to_the_end(engine.port)
    engine.stop()
    assert list(home.iterdir()) == []


def test_old_replays_go_but_not_the_best_nor_those_of_running_games(start_engine):
    replays = ReplayFolder(data_folder())
    replays.folder.mkdir(parents=True)
    (replays.folder / "running.replay").write_text("0 START\n")
    now = (replays.folder / "running.replay").stat().st_mtime
    os.utime(replays.folder / "running.replay", (now - 9000, now - 9000))
    for age in range(1, KEPT + 20):
        path = replays.folder / f"{age}.replay"
        path.write_text("9 END score=0\n")
        os.utime(path, (now - age, now - age))
    ScoreStore(data_folder()).add(PLAIN, result(5, replay=f"{KEPT + 10}.replay"))

    engine = start_engine(*SHORT_GAME)
    play_to_the_end(engine.port).until(b"RANK")
    engine.stop()
    left = [path.stem for path in replays.newest_first()]
    assert left[1:] == [*map(str, range(1, KEPT + 1)), str(KEPT + 10), "running"]
