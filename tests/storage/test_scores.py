import json
import sqlite3
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.processes import tetris
from tests.support.scores import PLAIN, SHORT_GAME, add, play_to_the_end, result
from tetris_suite.protocol.messages import Rank
from tetris_suite.rules.settings import Settings
from tetris_suite.storage import ranking
from tetris_suite.storage.scores import ScoreStore, ScoreTable, StoreError


def test_rank_and_personal_best(tmp_path):
    store = ScoreStore(tmp_path)
    assert add(store, PLAIN, result(50)) == Rank(1, 1, 50)
    assert add(store, PLAIN, result(90, "bob'); DROP TABLE games; --")) == Rank(1, 2, 90)
    assert add(store, PLAIN, result(70, bot="hard")) == Rank(2, 3, 70)
    assert add(store, PLAIN, result(50)) == Rank(4, 4, 50)


def test_a_sprint_ranks_by_time_and_unfinished_ones_last(tmp_path):
    store, sprint = ScoreStore(tmp_path), ScoreTable.of(Settings(mode="sprint"), "none")
    add(store, sprint, result(900, time_ms=5))
    add(store, sprint, result(500, time_ms=80, reason="finished"))
    assert add(store, sprint, result(400, time_ms=70, reason="finished")) == Rank(1, 3, 400, 70)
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
        ranks = pool.map(lambda score: add(ScoreStore(tmp_path), PLAIN, result(score)), range(16))
    assert sorted(rank.of for rank in ranks) == list(range(1, 17))


def test_a_newer_store_is_left_alone(tmp_path):
    store = ScoreStore(tmp_path)
    with closing(sqlite3.connect(store.path)) as db:
        db.execute("PRAGMA user_version = 2")
    before = store.path.read_bytes()
    with pytest.raises(StoreError, match="newer version"):
        add(store, PLAIN, result(1))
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


SPRINT = ScoreTable.of(Settings(mode="sprint"), "none")
NUMBERS = st.sampled_from([0, 1, 2, 4095, 4096, 4097, 2**24 - 1, 2**24, 2**40]) | st.integers(
    0, 9000
)
ENTRIES = st.tuples(
    st.just(PLAIN), st.builds(result, NUMBERS, st.sampled_from(["ann", "bob"]))
) | st.tuples(
    st.just(SPRINT),
    st.builds(result, NUMBERS, time_ms=NUMBERS, reason=st.sampled_from(["finished", "quit"])),
)


@given(st.lists(ENTRIES, min_size=1, max_size=30))
def test_a_rank_is_what_sorting_the_whole_table_gives(entries):
    def order(game):
        return (0, game.time_ms, -game.score) if game.reason == "finished" else (1, 0, -game.score)

    with tempfile.TemporaryDirectory() as folder:
        ranks = ScoreStore(Path(folder)).add_all(entries)
    for count, ((table, game), rank) in enumerate(zip(entries, ranks, strict=True), 1):
        games = [other for its_table, other in entries[:count] if its_table == table]
        best = min((other for other in games if other.name == game.name), key=order)
        place = sum(order(other) <= order(game) for other in games)
        time = best.time_ms if best.reason == "finished" else None
        assert rank == Rank(place, len(games), best.score, time)


def test_ranks_stay_right_when_another_program_changes_the_games(tmp_path):
    store = ScoreStore(tmp_path)
    store.add_all([(PLAIN, result(score)) for score in (10, 20, 30, 40)])
    with closing(sqlite3.connect(store.path, isolation_level=None)) as db:
        db.execute("DELETE FROM games WHERE score = 40")
        db.execute("UPDATE games SET score = 9000 WHERE score = 10")
    assert add(store, PLAIN, result(25)) == Rank(3, 4, 9000)


def test_the_work_of_ranking_does_not_grow_with_the_store(tmp_path):
    def steps_to_rank(games):
        store, steps = ScoreStore(tmp_path / str(games)), []
        store.add_all([(PLAIN, result(number % 50)) for number in range(games)])
        with closing(sqlite3.connect(store.path)) as db:
            db.set_progress_handler(lambda: steps.append(1), 1)
            newest = {"contest": PLAIN.key, "merit": 7, "score": 7, "name": "ann", "bot": None}
            db.execute(ranking.RANK_OF_NEWEST, newest).fetchall()
        return len(steps)

    assert steps_to_rank(3000) == steps_to_rank(100)
