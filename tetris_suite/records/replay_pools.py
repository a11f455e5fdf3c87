"""Which automatic replays are kept: the store's list of the files that engines have written.

Only a file on this list is ever deleted. So the user's own files are safe, and so are the replays
of a store that was moved aside, as its successor has never heard of them.

Games of each origin are in a pool of their own, and cannot push out those of another.
"""

import sqlite3
from collections.abc import Iterable
from typing import NamedTuple

from tetris_suite.core.game.person import Origin

KEPT = 100
"""Each pool keeps this many of its newest replays, besides its best."""
BEST_KEPT = 10
"""Each pool keeps this many best games of each table, and as many of bots."""


class WrittenReplay(NamedTuple):
    name: str
    pool: Origin
    contest: str | None = None
    """The score table in which its game has a rank, if it has one."""
    grp: int = 0
    merit: int = 0
    score: int = 0


SET_UP = """CREATE TABLE IF NOT EXISTS replays (
    id INTEGER PRIMARY KEY, name TEXT NOT NULL, pool INTEGER NOT NULL, contest TEXT,
    grp INTEGER NOT NULL, merit INTEGER NOT NULL, score INTEGER NOT NULL
)"""
_INSERT = """INSERT INTO replays (name, pool, contest, grp, merit, score)
    VALUES (?, ?, ?, ?, ?, ?)"""
# Age goes by `id`, which a clock that goes back cannot upset.
_SURPLUS = f"""WITH placed AS (
    SELECT *, row_number() OVER (
        PARTITION BY pool, contest, grp ORDER BY merit DESC, score DESC, id) AS place
    FROM replays
), aged AS (
    SELECT id, name, row_number() OVER (PARTITION BY pool ORDER BY id DESC) AS age
    FROM placed WHERE contest IS NULL OR place > {BEST_KEPT}
) SELECT id, name FROM aged WHERE age > {KEPT}"""


def add(db: sqlite3.Connection, replays: Iterable[WrittenReplay]) -> list[str]:
    """Put these on the list. Return the names of those that they push off it."""
    db.executemany(_INSERT, replays)
    surplus = db.execute(_SURPLUS).fetchall()
    db.executemany("DELETE FROM replays WHERE id = ?", [(row_id,) for row_id, _ in surplus])
    return [name for _, name in surplus]
