"""Files that users stored with each format. Every later version has to open them, whole."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from tests.support.processes import ROOT, tetris_in_process
from tests.support.scores import PLAIN, add, best, result
from tetris_suite.base.paths import data_folder
from tetris_suite.cli.dialect_file import read_dialect
from tetris_suite.core.game.replay_format import parse
from tetris_suite.core.protocol.dialect import TEXT_LINES, Dialect
from tetris_suite.core.protocol.messages import Rank
from tetris_suite.core.rules.settings import Settings
from tetris_suite.records.games import Group, ScoreTable
from tetris_suite.records.replay_reader import read_replay
from tetris_suite.records.scores import ScoreStore
from tetris_suite.replays.timeline import verify
from tetris_suite.terminal.config.settings_file import load

FORMAT_1 = ROOT / "tests/fixtures/format-1"
FORMAT_2 = ROOT / "tests/fixtures/format-2"


def test_the_config():
    config = load(FORMAT_1 / "config.toml", {})
    values = config.settings.values() | config.preferences.values()
    assert {name: values[name] for name in config.sources} == {
        "rules": "modern",
        "mode": "sprint",
        "width": 8,
        "height": 16,
        "gravity": 0.5,
        "lock-delay": 0.25,
        "speedup": 1.2,
        "level": 3,
        "rows-per-level": 5,
        "preview": 3,
        "kicks": False,
        "pieces": "JTO",
        "name": "Zoë",
        "theme": "colour-blind",
        "ascii": True,
        "shadow": False,
        "grid": False,
        "das": 120,
        "arr": 0,
        "keys": "vi",
        "keys.drop": ("enter", "space"),
        "T.weight": 2.5,
        "T.score-factor": 2,
        "T.first-level": 2,
        "T.colour": "#ff8800",
    }


def test_the_dialect():
    assert read_dialect(str(FORMAT_1 / "dialect.toml")) == Dialect(
        "crlf",
        2,
        "I AM {role}",
        {"spectator": "viewer"},
        {"S": "%", "Z": "@"},
        TEXT_LINES | {"score": "Points: {score}"},
    )


@pytest.mark.parametrize(
    ("name", "outcome"),
    [
        ("classic", (292, 8, 28, "blocked")),
        ("modern", (36400, 40, 102, "finished")),
        ("modern-chooser", (1858, 6, 27, "blocked")),
        ("cut-off", (364, 13, 43, None)),
    ],
)
def test_the_replays(name, outcome):
    game, mismatch = verify(read_replay(FORMAT_1 / f"{name}.replay"))
    assert (game.score, game.lines, game.pieces, game.ending) == outcome
    assert mismatch is None


def test_a_replay_of_format_2():
    game, mismatch = verify(read_replay(FORMAT_2 / "modern.replay"))
    assert (game.score, game.pieces, game.ending, mismatch) == (90, 3, "quit", None)


def test_a_replay_with_half_turns():
    game, mismatch = verify(read_replay(FORMAT_2 / "flip.replay"))
    assert (game.pieces, game.ending, mismatch) == (12, "quit", None)


def test_a_game_that_was_set_aside_in_format_1_is_saved(tmp_path):
    store = ScoreStore(tmp_path)
    store.unsaved_folder.mkdir()
    shutil.copy(FORMAT_1 / "unsaved.json", store.unsaved_folder)
    store.add_set_aside()
    ((_, (game,)),) = best(store, 10)
    assert (game.name, game.score, game.clears) == ("ann", 50, None)


@pytest.mark.parametrize(("version", "pieces"), [(1, 1), (2, 0)])
def test_a_piece_that_a_kick_lifted_locks_as_it_did_when_recorded(version, pieces):
    keys = "0 ROTATE\n" + "0 DOWN\n" * 19 + "0 CCW\n1200000 QUIT\n"
    text = f"tetris-replay {version}\nrules=modern\npieces=T\nseed=1\n0 START\n{keys}"
    assert verify(parse(text)).game.pieces == pieces


@pytest.mark.parametrize(("version", "bonus"), [(1, 2000), (2, 2000), (3, 3200)])
def test_a_back_to_back_perfect_tetris_scores_as_it_did_when_recorded(version, bonus):
    shifts = (["LEFT"] * 2, ["LEFT"], [], ["RIGHT"])
    tetris_keys = "".join(f"0 {word}\n" for each in shifts for word in ("ROTATE", *each, "DROP"))
    text = f"tetris-replay {version}\nrules=modern\nwidth=4\npieces=I\nseed=1\n0 START\n"
    award = verify(parse(text + tetris_keys * 2)).game.last_clear.award
    assert (award.back_to_back, award.points) == (True, 1200 + bonus)


def test_the_scores_are_listed_and_new_games_join_their_tables():
    data_folder().mkdir(parents=True)
    shutil.copy(FORMAT_1 / "scores.sqlite3", data_folder())
    tables = json.loads(tetris_in_process("scores", "--json").stdout)["tables"]
    assert [(t["rules"], t["chooser"], t["games"][0]["score"]) for t in tables] == [
        ("modern", "bot hard", 1858),
        ("modern", "none", 36400),
        ("classic", "bot normal", 292),
    ]

    store = ScoreStore(data_folder())
    slower = best(store, 1, Group.BOTS)[1][1][0]._replace(time_ms=60_000, replay="new.replay")
    sprint = ScoreTable.of(Settings.of({"rules": "modern", "mode": "sprint", "level": 5}), "none")
    assert add(store, sprint, slower) == Rank(2, 2, 36400, 9952, False)


def test_games_and_rounds_are_listed_as_they_were_when_stored():
    data_folder().mkdir(parents=True)
    shutil.copy(FORMAT_2 / "scores.sqlite3", data_folder())
    expected = json.loads((FORMAT_2 / "scores.json").read_text())
    games = [game for table in expected["tables"] for game in table["games"]]
    for line in games + expected["versus"]:
        line["label"] = line["name"]
    assert json.loads(tetris_in_process("scores", "--json").stdout) == expected


@pytest.mark.parametrize("script", [None, FORMAT_1 / "add-game.sql"], ids=["one", "both"])
def test_migration_drops_the_triggers_and_their_counts_and_keeps_every_row(tmp_path, script):
    def query(sql):
        with closing(sqlite3.connect(store.path)) as db:
            return db.execute(sql).fetchall()

    def stored_rows():
        return [query(f"SELECT {names} FROM {table}") for table, names in columns.items()]

    store = ScoreStore(tmp_path)
    shutil.copy(FORMAT_2 / "scores.sqlite3", tmp_path)
    if script:
        with closing(sqlite3.connect(store.path, isolation_level=None)) as db:
            db.executescript(script.read_text())
    columns = {
        table: ", ".join(column[1] for column in query(f"PRAGMA table_info({table})"))
        for table in ("games", "rounds")
    }
    counts = "SELECT name FROM sqlite_master WHERE type = 'trigger' OR name LIKE '%_counts'"
    assert ("rank_counts",) in query(counts)
    before = stored_rows()
    assert all(before)

    store.upgrade()
    assert query(counts) == []
    assert stored_rows() == before
    assert query("PRAGMA integrity_check") == [("ok",)]
    assert add(store, PLAIN, result(10**6)).place == 1
