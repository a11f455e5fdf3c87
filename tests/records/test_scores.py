import json
import re
import resource
import sqlite3
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from unittest import mock

import pytest
from hypothesis import given
from hypothesis import strategies as st
from wcwidth import wcswidth

from tests.support.processes import tetris, tetris_in_process
from tests.support.scores import PLAIN, SHORT_GAME, add, best, play_to_the_end, result
from tetris_suite.base.paths import data_folder
from tetris_suite.core.game.person import Person
from tetris_suite.core.protocol.messages import Rank
from tetris_suite.core.rules.settings import Settings
from tetris_suite.records.games import Group, ScoreTable, StoredBoard
from tetris_suite.records.score_list import ScoreList
from tetris_suite.records.score_reader import Selection
from tetris_suite.records.scores import ScoreStore, StoreError


def test_rank_and_personal_best(tmp_path):
    store = ScoreStore(tmp_path)
    assert add(store, PLAIN, result(50)) == Rank(1, 1, 50, new_best=True)
    assert add(store, PLAIN, result(90, "bob'); DROP TABLE games; --")).place == 1
    assert add(store, PLAIN, result(50)) == Rank(2, 3, 50, new_best=False)


def test_bots_and_games_quit_early_take_no_places(tmp_path):
    store = ScoreStore(tmp_path)
    assert add(store, PLAIN, result(70, bot="hard")) == Rank(1, 1, 70, new_best=True)
    assert add(store, PLAIN, result(60, reason="quit", pieces=9)) is None
    assert add(store, PLAIN, result(50, reason="quit")) == Rank(1, 1, 50, new_best=True)
    assert add(store, PLAIN, result(40, pieces=2)) == Rank(2, 2, 50, new_best=False)
    scores = [[game.score for game in best(store, 10, group)[0][1]] for group in Group]
    assert scores == [[50, 40], [70], [60]]


def test_a_rank_has_the_splits_of_the_best_game_before(tmp_path):
    def run(time_ms, reason="finished"):
        game = result(1, time_ms=time_ms, reason=reason)._replace(splits=(time_ms // 2, time_ms))
        rank = add(ScoreStore(tmp_path), SPRINT, game)
        return rank and (rank.new_best, rank.best_splits)

    assert run(10, "top-out") is None
    assert run(80) == (True, None)
    assert run(60) == (True, (40, 80))
    assert run(70) == (False, (30, 60))


def test_progress_is_one_persons_latest_ranked_games(tmp_path):
    def progress():
        with store.reading() as reader:
            return [game.score for game in reader.progress(PLAIN, Person.host("ann"), 3)]

    store = ScoreStore(tmp_path)
    assert progress() == []
    others = [result(7, "bob"), result(8, bot="hard"), result(9, reason="quit", pieces=1)]
    store.add_all([(PLAIN, game) for game in (*map(result, (5, 1, 4, 2)), *others)])
    add(store, SPRINT, result(3))
    assert progress() == [1, 4, 2]
    add(store, PLAIN, result(6)._replace(person=Person.host("ann").id))
    add(store, PLAIN, result(7)._replace(person=Person.called("ann", "another key").id))
    assert progress() == [4, 2, 6]


def test_a_sprint_ranks_by_time_and_an_unfinished_one_has_no_rank(tmp_path):
    store, sprint = ScoreStore(tmp_path), ScoreTable.of(Settings(mode="sprint"), "none")
    assert add(store, sprint, result(900, time_ms=5)) is None
    add(store, sprint, result(500, time_ms=80, reason="finished"))
    fastest = result(400, time_ms=70, reason="finished")
    assert add(store, sprint, fastest) == Rank(1, 2, 400, 70, True)
    assert [game.score for game in best(store, 10)[0][1]] == [400, 500, 900]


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
    assert "No scores yet" in tetris_in_process("scores").stdout
    engine = start_engine(*SHORT_GAME)
    for fields in ("name=r2 bot=hard", "name=ann"):
        player = play_to_the_end(engine.port, fields)
        assert b"RANK place=1 of=1 best=6 new-best=1" in player.until(b"RANK")
        player.send("BYE\n")
        player.rest()

    (table,) = json.loads(tetris_in_process("scores", "--json").stdout)["tables"]
    assert (table["rules"], table["mode"], table["chooser"]) == ("classic", "marathon", "none")
    assert table["settings"] == {"gravity": 3600, "height": 4, "pieces": "O"}
    assert [(g["rank"], g["name"], g["bot"], g["clears"]) for g in table["games"]] == [
        (1, "ann", None, [0, 0, 0, 0]),
        (2, "r2", "hard", [0, 0, 0, 0]),
    ]
    listing = tetris_in_process("scores").stdout
    assert re.search(r"(?s)1  ann .* 1\n\nbots: classic .*1  r2 \(bot: hard\) .* 2\n", listing)


def test_games_quit_early_are_listed_last_without_a_rank():
    early = [result(score, reason="quit", pieces=1) for score in (8, 9)]
    ScoreStore(data_folder()).add_all([(PLAIN, game) for game in (*early, result(5))])
    (table,) = json.loads(tetris_in_process("scores", "--json", "--top", 2).stdout)["tables"]
    assert [(g["rank"], g["ranked"], g["score"]) for g in table["games"]] == [
        (1, True, 5),
        (2, False, 9),
    ]


def test_the_list_fits_80_columns():
    changed = {f"{shape}.weight": 2 for shape in "OSZLJIT"}
    table = ScoreTable.of(Settings.of({"mode": "sprint", **changed}), "human")
    game = result(123_456_789, "漢" * 64)._replace(chooser="w" * 64)
    board = StoredBoard("r", 1, "", "versus", "", "", "漢" * 64, None, None, "won", *[0] * 7)
    ScoreStore(data_folder()).add_all([(table, game), (table, game._replace(bot="b" * 64)), board])
    lines = tetris_in_process("scores").stdout.splitlines()
    assert max(map(wcswidth, lines)) <= 80
    assert sum("漢…" in line for line in lines) == 3


SPRINT = ScoreTable.of(Settings(mode="sprint"), "none")
NUMBERS = st.sampled_from([0, 1, 2, 2**40]) | st.integers(0, 9000)
ENTRIES = st.tuples(
    st.just(PLAIN),
    st.builds(result, NUMBERS, st.sampled_from(["ann", "bob"]), st.sampled_from([None, "hard"])),
) | st.tuples(
    st.just(SPRINT),
    st.builds(
        result,
        NUMBERS,
        time_ms=NUMBERS,
        reason=st.sampled_from(["finished", "quit"]),
        pieces=st.sampled_from([9, 10]),
    ),
)


@pytest.mark.slow
@given(st.lists(ENTRIES, min_size=1, max_size=30))
def test_a_rank_is_what_sorting_the_whole_table_gives(entries):
    def order(game):
        return (0, game.time_ms, -game.score) if game.reason == "finished" else (1, 0, -game.score)

    def is_ranked(table, game):
        return game.reason != "quit" or (table == PLAIN and game.pieces >= 10)

    with tempfile.TemporaryDirectory() as folder:
        store = ScoreStore(Path(folder))
        game_ids = store.add_all(entries)
        with store.reading() as reader:
            ranks = [reader.rank(game_id) for game_id in game_ids]
    for count, ((table, game), rank) in enumerate(zip(entries, ranks, strict=True), 1):
        if not is_ranked(table, game):
            assert rank is None
            continue
        games = [
            other
            for its_table, other in entries[:count]
            if (its_table, other.bot) == (table, game.bot) and is_ranked(table, other)
        ]
        best = min((other for other in games if other.name == game.name), key=order)
        place = 1 + sum(other.merit > game.merit for other in games)
        time = best.time_ms if best.reason == "finished" else None
        assert rank == Rank(place, len(games), best.score, time, best is game)


def test_ranks_stay_right_when_another_program_changes_the_games(tmp_path):
    store = ScoreStore(tmp_path)
    store.add_all([(PLAIN, result(score)) for score in (10, 20, 30, 40)])
    with closing(sqlite3.connect(store.path, isolation_level=None)) as db:
        db.execute("DELETE FROM games WHERE score = 40")
        db.execute("UPDATE games SET score = 9000 WHERE score = 10")
        db.execute("UPDATE games SET bot = 'hard' WHERE score = 30")
    assert add(store, PLAIN, result(25)) == Rank(2, 3, 9000, new_best=False)


def test_the_work_of_saving_and_listing_does_not_grow_with_the_store(tmp_path):
    def steps_to_save(games):
        store, steps = ScoreStore(tmp_path / str(games)), []
        kinds = {}, {"bot": "hard"}, {"reason": "quit", "pieces": 1}
        store.add_all([(PLAIN, result(n % 50, **kinds[n % 3])) for n in range(games)])

        def counting(*arguments, connect=sqlite3.connect, **keywords):
            db = connect(*arguments, **keywords)
            db.set_progress_handler(lambda: steps.append(1), 1)
            return db

        with mock.patch.object(sqlite3, "connect", counting):
            store.add_all([(PLAIN, result(7))])
        with store.reading() as reader:
            reader._db.set_progress_handler(lambda: steps.append(1), 1)
            reader.best(10)
        return len(steps)

    assert steps_to_save(1200) == steps_to_save(300) > 0


@pytest.mark.parametrize("removed", [frozenset(), frozenset(["someone"])])
@pytest.mark.slow
def test_the_work_of_listing_a_hosting_does_not_grow_with_the_store(tmp_path, removed):
    def steps_to_list(older):
        store, steps = ScoreStore(tmp_path / str(older)), []
        board = StoredBoard("r", 1, "", "versus", "", "", "ann", None, None, "won", *[0] * 7)
        for hosting, count in (("before", older), (None, older), ("now", 5)):
            games = [(PLAIN, result(n)._replace(hosting=hosting)) for n in range(count)]
            boards = [
                board._replace(round_id=f"{hosting}{n}", hosting=hosting) for n in range(count)
            ]
            store.add_all([*games, *boards])
        wall = Selection(since=0, one_each=True, hosting="now", removed=removed)
        with store.reading(wall) as reader:
            reader._db.set_progress_handler(lambda: steps.append(1), 1)
            tables, standings = ScoreList.read(reader, 10)
        assert (tables[0][1][0].score, standings[0].rounds_won) == (4, 5)
        return len(steps)

    assert steps_to_list(1000) == steps_to_list(100)


def test_a_question_holds_up_no_game_and_stops_when_it_is_unwanted(tmp_path):
    store, ranks = ScoreStore(tmp_path, lock_wait=0), []
    store.add_all([(PLAIN, result(score)) for score in range(2000)])

    def save_in_mid_question():
        ranks.append(add(store, PLAIN, result(5000)))
        return True

    with (
        pytest.raises(StoreError, match="interrupted"),
        store.reading(Selection(one_each=True), save_in_mid_question) as reader,
    ):
        reader.best(10)
    assert [rank.place for rank in ranks] == [1]


@pytest.mark.slow
def test_scores_are_listed_when_nothing_can_be_written():
    add(ScoreStore(data_folder()), PLAIN, result(77))

    def fill_the_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))

    assert " 77 " in tetris("scores", preexec_fn=fill_the_disk).stdout
