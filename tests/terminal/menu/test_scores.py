import re
import shutil
from unittest import mock

from tests.support.processes import ROOT
from tests.support.scores import PLAIN, add, result
from tests.terminal.menu.users import User
from tetris_suite.base.paths import data_folder
from tetris_suite.core.rules.settings import Settings
from tetris_suite.records.games import ScoreTable
from tetris_suite.records.score_reader import ScoreReader
from tetris_suite.records.scores import ScoreStore, StoreError


def test_scores_have_tables_and_a_chart_of_the_users_own_games():
    store = ScoreStore(data_folder())
    sprint = ScoreTable.of(Settings(mode="sprint"), "none")
    add(store, sprint, result(5, reason="finished", time_ms=61_230))
    for score, name in ((80, "ann"), (900, "bob"), (240, "ann")):
        add(store, PLAIN, result(score, name))
    user = User().go_to("Scores", "enter")
    rows = r"(?s)│ {4}███ .*1 +bob +900.*│ {4}███ .*2 +ann +240.*│ ██████ .*best 240"
    assert re.search(rows, user.text())
    assert "no longer kept" in user.press("enter").text()
    assert re.search(r"(?s)classic sprint.*1 +ann +1:01.23", user.press("right").text())


def test_a_damaged_store_or_replay_is_a_message():
    (data_folder() / "replays").mkdir(parents=True)
    (data_folder() / "scores.sqlite3").write_text("junk" * 100)
    (data_folder() / "replays" / "a.replay").write_text("junk")
    user = User().go_to("Scores", "enter")
    assert "cannot use the scores" in user.menu.message
    assert "unreadable" in user.go_to("Replays", "enter").text()


def test_a_table_that_cannot_be_read_leaves_the_last_one_shown():
    store = ScoreStore(data_folder())
    add(store, PLAIN, result(80))
    add(store, ScoreTable.of(Settings(width=8), "none"), result(5))
    user = User().go_to("Scores", "enter")
    title = user.menu.screen.title
    with mock.patch.object(ScoreReader, "progress", side_effect=StoreError("the disk has gone")):
        text = user.press("right").text()
    assert "the disk has gone" in text
    assert "table 1 of 2" in text
    assert user.menu.screen.title == title


def test_an_unfinished_race_has_no_place():
    store = ScoreStore(data_folder())
    sprint = ScoreTable.of(Settings(mode="sprint"), "none")
    add(store, sprint, result(5, reason="finished", time_ms=61_230))
    add(store, sprint, result(9, "bob", reason="quit"))
    rows = User().go_to("Scores", "enter").menu.screen.rows()
    assert [row.cells[:3] for row in rows] == [["1", "ann", "1:01.23"], ["", "bob", "unfinished"]]


def test_a_modern_replay_gets_the_modern_keys_for_whoever_takes_it_over():
    (data_folder() / "replays").mkdir(parents=True)
    shutil.copy(ROOT / "tests/fixtures/format-2/modern.replay", data_folder() / "replays")
    command = User().go_to("Replays", "enter").command()
    assert command == "replay modern.replay --keys arrows --theme modern"


def test_equal_scores_share_a_rank():
    store = ScoreStore(data_folder())
    for score, name in ((80, "ann"), (80, "bob"), (5, "cy")):
        add(store, PLAIN, result(score, name))
    rows = User().go_to("Scores", "enter").menu.screen.rows()
    assert [row.cells[0] for row in rows] == ["1", "1", "3"]
