"""The store of finished games, in SQLite. docs/files.md has the format."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from tetris_suite.base.errors import TetrisError
from tetris_suite.protocol.messages import Rank
from tetris_suite.rules.rule_sets import MODES
from tetris_suite.rules.settings import Settings

FORMAT = 1
_LOCK_WAIT = 10

_SCHEMA = (
    """CREATE TABLE games (
        id INTEGER PRIMARY KEY, contest TEXT NOT NULL, date TEXT NOT NULL, name TEXT NOT NULL,
        bot TEXT, score INTEGER NOT NULL, rows INTEGER NOT NULL, level INTEGER NOT NULL,
        pieces INTEGER NOT NULL, time_ms INTEGER NOT NULL, reason TEXT NOT NULL,
        seed INTEGER NOT NULL, replay TEXT
    )""",
    "CREATE INDEX games_by_contest ON games (contest)",
    f"PRAGMA user_version = {FORMAT}",
)
# Only a sprint can be finished. Those that were go first, by time.
_BEST_FIRST = (
    "reason = 'finished' DESC, CASE reason WHEN 'finished' THEN time_ms END, score DESC, id"
)


class ScoreTable(NamedTuple):
    """The games that compete with each other."""

    rules: str
    mode: str
    chooser: str
    """`none`, `human`, or `bot` and its skill."""
    settings: dict[str, object]
    """Only those that are not the default, so that a new setting splits no old table."""

    @classmethod
    def of(cls, settings: Settings, chooser: str) -> "ScoreTable":
        usual = Settings.of({"rules": settings.rules, "mode": settings.mode}).values()
        changed = {name: v for name, v in settings.values().items() if usual.get(name) != v}
        return cls(settings.rules, settings.mode, chooser, changed)

    @property
    def key(self) -> str:
        return json.dumps(self._asdict(), sort_keys=True)

    @property
    def is_race(self) -> bool:
        return self.mode in MODES and MODES[self.mode].goal_lines is not None


class StoredGame(NamedTuple):
    date: str
    name: str
    bot: str | None
    score: int
    rows: int
    level: int
    pieces: int
    time_ms: int
    reason: str
    seed: int
    replay: str | None


_COLUMNS = ", ".join(StoredGame._fields)


class StoreError(TetrisError):
    pass


class ScoreStore:
    def __init__(self, folder: Path) -> None:
        self.path = folder / "scores.sqlite3"

    def add(self, table: ScoreTable, result: StoredGame) -> Rank:
        with self._open("rwc") as db:
            db.execute("BEGIN IMMEDIATE")
            if not self._has_tables(db):
                for statement in _SCHEMA:
                    db.execute(statement)
            marks = ", ".join("?" * (len(result) + 1))
            added = db.execute(
                f"INSERT INTO games (contest, {_COLUMNS}) VALUES ({marks})", (table.key, *result)
            ).lastrowid
            ranked = db.execute(
                "SELECT id, name = ? AND bot IS ?, score, "
                "CASE reason WHEN 'finished' THEN time_ms END "
                f"FROM games WHERE contest = ? ORDER BY {_BEST_FIRST}",
                (result.name, result.bot, table.key),
            ).fetchall()
            db.execute("COMMIT")
            place = [row[0] for row in ranked].index(added) + 1
            *_, best, best_time = next(row for row in ranked if row[1])
            return Rank(place, len(ranked), best, best_time)

    def best(self, count: int) -> list[tuple[ScoreTable, list[StoredGame]]]:
        """The best games of each table, the most recently played table first."""
        if not self.path.exists():
            return []
        # Not read-only: after a crash, the first reader has to roll the journal back.
        with self._open("rw") as db:
            if not self._has_tables(db):
                return []
            keys = db.execute("SELECT contest FROM games GROUP BY contest ORDER BY max(id) DESC")
            query = f"SELECT {_COLUMNS} FROM games WHERE contest = ? ORDER BY {_BEST_FIRST} LIMIT ?"
            return [
                (
                    ScoreTable(**json.loads(key)),
                    [*map(StoredGame._make, db.execute(query, (key, count)))],
                )
                for (key,) in keys.fetchall()
            ]

    @contextmanager
    def _open(self, mode: str) -> Iterator[sqlite3.Connection]:
        try:
            if "c" in mode:
                self.path.parent.mkdir(parents=True, exist_ok=True)
            uri = f"{self.path.absolute().as_uri()}?mode={mode}"
            db = sqlite3.connect(uri, timeout=_LOCK_WAIT, isolation_level=None, uri=True)
            with closing(db):
                yield db
        except (sqlite3.Error, OSError, ValueError, TypeError, OverflowError) as error:
            cause = error.strerror if isinstance(error, OSError) else error
            raise StoreError(
                f"cannot use the scores in {self.path}: {cause}. Nothing in it was changed; "
                "check the disk and its permissions, or move the file aside to start afresh."
            ) from None

    def _has_tables(self, db: sqlite3.Connection) -> bool:
        (version,) = db.execute("PRAGMA user_version").fetchone()
        if version > FORMAT:
            raise StoreError(f"{self.path} is from a newer version. Upgrade to use its scores.")
        return bool(version)
