"""The store of finished games and rounds, in SQLite. docs/files.md has the format."""

import json
import secrets
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from tetris_suite.base.errors import TetrisError
from tetris_suite.protocol.messages import Rank
from tetris_suite.rules.rule_sets import MODES
from tetris_suite.rules.settings import Settings
from tetris_suite.storage import ranking, rounds
from tetris_suite.storage.rounds import Standing, StoredBoard

FORMAT = 1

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


class ScoreTable(NamedTuple):
    """The games that compete with each other."""

    rules: str
    mode: str
    chooser: str
    """`none`, `human`, `mixed`, or `bot` and its skill."""
    settings: dict[str, object]
    """Only those that are not the default, so that a new setting splits no old table."""

    @classmethod
    def of(cls, settings: Settings, chooser: str) -> "ScoreTable":
        return cls(settings.rules, settings.mode, chooser, settings.changes())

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
    chooser: str | None = None
    """The name of the last one."""

    @property
    def merit(self) -> int:
        return ranking.merit(self.reason, self.time_ms, self.score)


# GROUP BY would read every game. This jumps through the index from one table to the next.
_TABLES_NEWEST_FIRST = """WITH RECURSIVE tables (key) AS (
    SELECT min(contest) FROM games UNION ALL
    SELECT (SELECT min(contest) FROM games WHERE contest > key) FROM tables WHERE key NOT NULL
) SELECT key FROM tables WHERE key NOT NULL
ORDER BY (SELECT max(id) FROM games WHERE contest = key) DESC"""
_BEST = f"ORDER BY {ranking.BEST_FIRST}"
Entry = tuple[ScoreTable, StoredGame] | StoredBoard

_COLUMNS = ", ".join(StoredGame._fields)
_VALUES = ", ".join(f":{name}" for name in StoredGame._fields)
_INSERT = f"INSERT INTO games (contest, {_COLUMNS}) SELECT :contest, {_VALUES}"
# An engine that sets games aside as it stops may yet manage to save them.
_UNLESS_STORED = f""" WHERE NOT EXISTS (
    SELECT 1 FROM games INDEXED BY games_by_player WHERE contest = :contest AND name = :name
    AND bot IS :bot AND {ranking.MERIT} = :merit AND score = :score AND replay = :replay)"""


class StoreError(TetrisError):
    pass


class StoreBusyError(StoreError):
    """Another process has the store locked."""


class ScoreStore:
    """Each method waits `lock_wait` seconds for another process, and raises StoreError."""

    def __init__(self, folder: Path, lock_wait: float = 10) -> None:
        self.path = folder / "scores.sqlite3"
        self.unsaved_folder = folder / "unsaved-scores"
        self._lock_wait = lock_wait

    def upgrade(self) -> None:
        """Index an older store now if possible, as for a large one that takes seconds."""
        with suppress(StoreError, OSError):
            if self.path.exists():
                self.add_all([])
            self.add_unsaved()

    def add_all(self, entries: Sequence[Entry]) -> list[Rank | None]:
        """A board of a round has no rank."""
        ranks: list[Rank | None] = []
        with self._transaction() as db:
            for entry in entries:
                if isinstance(entry, StoredBoard):
                    db.execute(rounds.INSERT, entry._asdict())
                    ranks.append(None)
                else:
                    db.execute(_INSERT, values := _values(entry))
                    ranks.append(Rank(*db.execute(ranking.RANK_OF_NEWEST, values).fetchone()))
        return ranks

    def set_aside(self, entries: Sequence[Entry]) -> bool:
        """Keep games in a file for `add_unsaved`. Returns whether that worked."""
        draft = self.unsaved_folder / f"{secrets.token_hex(8)}.draft"
        try:
            self.unsaved_folder.mkdir(parents=True, exist_ok=True)
            draft.write_text(json.dumps([_values(entry) for entry in entries]))
            draft.rename(draft.with_suffix(".json"))
        except OSError:
            with suppress(OSError):
                draft.unlink()
            return False
        return True

    def add_unsaved(self) -> None:
        for path in self.unsaved_folder.glob("*.json"):
            # Another engine may have taken it. One that is damaged is left for a person to see.
            with suppress(OSError, ValueError):
                entries = json.loads(path.read_bytes())
                with self._transaction() as db:
                    for entry in entries:
                        is_game = "contest" in entry
                        db.execute(_INSERT + _UNLESS_STORED if is_game else rounds.INSERT, entry)
                path.unlink()

    def best(self, count: int) -> list[tuple[ScoreTable, list[StoredGame]]]:
        """The best games of each table, the most recently played table first."""
        if not self.path.exists():
            return []
        # Not read-only: after a crash, the first reader has to roll the journal back.
        with self._open("rw") as db:
            if not self._has_tables(db):
                return []
            keys = db.execute(_TABLES_NEWEST_FIRST)
            columns = _COLUMNS if _has_choosers(db) else _COLUMNS.replace("chooser", "NULL")
            query = f"SELECT {columns} FROM games WHERE contest = ? {_BEST} LIMIT ?"
            return [
                (
                    ScoreTable(**json.loads(key)),
                    [*map(StoredGame._make, db.execute(query, (key, count)))],
                )
                for (key,) in keys.fetchall()
            ]

    def standings(self) -> list[Standing]:
        """Everyone who has played a round, the most wins first."""
        if not self.path.exists():
            return []
        with self._open("rw") as db:
            if not (self._has_tables(db) and _has_table(db, "rounds")):
                return []
            return [*map(Standing._make, db.execute(rounds.STANDINGS))]

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        """On a store that has its tables and indexes, which are made now if need be."""
        with self._open("rwc") as db:
            db.execute("BEGIN IMMEDIATE")
            statements = [] if self._has_tables(db) else [*_SCHEMA]
            if not _has_table(db, "merit_counts"):
                statements += ranking.SET_UP
            if not _has_choosers(db):
                statements.append("ALTER TABLE games ADD COLUMN chooser TEXT")
            statements.append(rounds.SET_UP)
            for statement in statements:
                db.execute(statement)
            yield db
            db.execute("COMMIT")

    @contextmanager
    def _open(self, mode: str) -> Iterator[sqlite3.Connection]:
        try:
            if "c" in mode:
                self.path.parent.mkdir(parents=True, exist_ok=True)
            uri = f"{self.path.absolute().as_uri()}?mode={mode}"
            db = sqlite3.connect(uri, timeout=self._lock_wait, isolation_level=None, uri=True)
            with closing(db):
                yield db
        except (
            sqlite3.Error,
            OSError,
            ValueError,
            TypeError,
            OverflowError,
            RecursionError,
        ) as error:
            if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
                raise StoreBusyError(f"another program has locked {self.path}.") from None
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


def _has_table(db: sqlite3.Connection, name: str) -> bool:
    return bool(db.execute("SELECT 1 FROM sqlite_master WHERE name = ?", (name,)).fetchone())


def _has_choosers(db: sqlite3.Connection) -> bool:
    return any(column[1] == "chooser" for column in db.execute("PRAGMA table_info(games)"))


def _values(entry: Entry) -> dict[str, object]:
    if isinstance(entry, StoredBoard):
        return entry._asdict()
    table, game = entry
    return {"contest": table.key, "merit": game.merit, **game._asdict()}
