"""Games for the score store, and short ones to play."""

import sqlite3
from contextlib import closing, contextmanager

from tests.support.processes import STILL
from tests.support.wire import Wire
from tetris_suite.core.rules.settings import Settings
from tetris_suite.records.games import ScoreTable, StoredGame
from tetris_suite.records.ranking import Group

PLAIN = ScoreTable.of(Settings(), "none")
SHORT_GAME = ("--height", 4, "--pieces", "O", *STILL)


def result(score, name="ann", bot=None, time_ms=1000, reason="top-out", replay=None, pieces=10):
    counts = score, 0, 1, pieces, time_ms
    return StoredGame("2026-01-01T00:00:00", name, bot, *counts, reason, 1, replay)


def add(store, table, game):
    return store.add_all([(table, game)])[0]


def best(store, count, group=Group.PEOPLE):
    with store.reading() as reader:
        return reader.best(count, group)


def play_to_the_end(port, fields="name=ann"):
    player = Wire.hello(port, f"role=player {fields}")
    player.send("DROP\nDROP\n")
    player.until(b"phase=over")
    return player


@contextmanager
def locked(store):
    with closing(sqlite3.connect(store.path, isolation_level=None)) as db:
        db.execute("BEGIN EXCLUSIVE")
        yield
