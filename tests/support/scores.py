"""Games for the score store, and short ones to play."""

import sqlite3
from contextlib import closing, contextmanager

from tests.support.processes import STILL
from tests.support.wire import Wire
from tetris_suite.core.rules.settings import Settings
from tetris_suite.records.games import Group, ScoreTable, StoredGame

PLAIN = ScoreTable.of(Settings(), "none")
SHORT_GAME = ("--height", 4, "--pieces", "O", *STILL)


def result(score, name="ann", bot=None, time_ms=1000, reason="top-out", replay=None, pieces=10):
    return StoredGame(
        date="2026-01-01T00:00:00",
        name=name,
        bot=bot,
        score=score,
        rows=0,
        level=1,
        pieces=pieces,
        time_ms=time_ms,
        reason=reason,
        seed=1,
        replay=replay,
    )


def add(store, table, game):
    """Store a game, and return its rank."""
    (game_id,) = store.add_all([(table, game)])
    with store.reading() as reader:
        return reader.rank(game_id)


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
