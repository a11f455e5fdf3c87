"""The store of finished games and rounds, in SQLite. docs/files.md has the format."""

import json
import secrets
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from tetris_suite.base.errors import TetrisError
from tetris_suite.protocol.enums import Ending
from tetris_suite.protocol.messages import Rank
from tetris_suite.rules.rule_sets import MODES
from tetris_suite.rules.settings import Settings
from tetris_suite.storage import ranking, rounds
from tetris_suite.storage.ranking import Group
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
_LATER_COLUMNS = {"chooser": "TEXT", "clears": "TEXT", "spins": "INTEGER", "splits": "TEXT"}
"""These may be NULL, so that older releases can still add games."""
_LISTS = ("clears", "splits")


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
    clears: tuple[int, ...] | None = None
    """This and the next two are as in Result. None in a game that an older release stored."""
    spins: int | None = None
    splits: tuple[int, ...] | None = None

    @property
    def group(self) -> Group:
        return ranking.group(self.reason, self.pieces, self.bot)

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
    SELECT 1 FROM games INDEXED BY games_by_name WHERE {ranking.OF_PLAYER}
    AND {ranking.MERIT} = :merit AND score = :score AND replay = :replay)"""
_PERSONAL_BEST = f"""SELECT {_COLUMNS} FROM games INDEXED BY games_by_name
    WHERE {ranking.OF_PLAYER} {_BEST} LIMIT 1"""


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
        """A board of a round has no rank, nor has a game that was quit in its first pieces."""
        ranks: list[Rank | None] = []
        with self._transaction() as db:
            for entry in entries:
                if isinstance(entry, StoredBoard):
                    db.execute(rounds.INSERT, entry._asdict())
                    ranks.append(None)
                else:
                    ranks.append(_add_game(db, *entry))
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
                        if "contest" in entry:
                            db.execute(_INSERT + _UNLESS_STORED, _completed(entry))
                        else:
                            db.execute(rounds.INSERT, entry)
                path.unlink()

    def best(
        self,
        count: int,
        group: Group = Group.PEOPLE,
        since: int | None = None,
        one_each: bool = False,
    ) -> list[tuple[ScoreTable, list[StoredGame]]]:
        """The group's best games in each table that has any, the most recently played first.

        `since` is a Unix time. With `one_each`, a player's other games are left out.
        """
        if not self.path.exists():
            return []
        # Not read-only: after a crash, the first reader has to roll the journal back.
        with self._open("rw") as db:
            if not self._has_tables(db):
                return []
            wanted = f"{ranking.IN_GROUP} AND {rounds.SINCE}"
            if one_each:
                wanted = f"""id IN (SELECT first_value(id) OVER (PARTITION BY name, bot {_BEST})
                    FROM games WHERE {wanted})"""
            query = f"{_select(db)} WHERE {wanted} {_BEST} LIMIT :count"
            tables = []
            for (key,) in db.execute(_TABLES_NEWEST_FIRST).fetchall():
                values = {"contest": key, "group": group, "count": count, "since": since}
                if games := [*map(_game, db.execute(query, values))]:
                    tables.append((ScoreTable(**json.loads(key)), games))
            return tables

    def progress(self, table: ScoreTable, name: str, count: int) -> list[StoredGame]:
        """This person's latest ranked games, oldest first."""
        if not self.path.exists():
            return []
        with self._open("rw") as db:
            if not self._has_tables(db):
                return []
            # With a bare `id`, SQLite would read back through everyone's games in the table.
            query = f"{_select(db)} WHERE {ranking.OF_PLAYER} ORDER BY +id DESC LIMIT :count"
            who = {"contest": table.key, "group": Group.PEOPLE, "name": name, "bot": None}
            return [*map(_game, db.execute(query, {**who, "count": count}))][::-1]

    def standings(self, since: int | None = None) -> list[Standing]:
        """Everyone who has played a round, the most wins first."""
        if not self.path.exists():
            return []
        with self._open("rw") as db:
            if not (self._has_tables(db) and _has_table(db, "rounds")):
                return []
            return [*map(Standing._make, db.execute(rounds.STANDINGS, {"since": since}))]

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        """On a store that has its tables and indexes, which are made now if need be."""
        with self._open("rwc") as db:
            db.execute("BEGIN IMMEDIATE")
            statements = [] if self._has_tables(db) else [*_SCHEMA]
            if not _has_table(db, "rank_counts"):
                statements += ranking.SET_UP
            for name in _missing_columns(db):
                statements.append(f"ALTER TABLE games ADD COLUMN {name} {_LATER_COLUMNS[name]}")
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
            KeyError,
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


def _missing_columns(db: sqlite3.Connection) -> list[str]:
    present = {column[1] for column in db.execute("PRAGMA table_info(games)")}
    return [name for name in _LATER_COLUMNS if name not in present]


def _select(db: sqlite3.Connection) -> str:
    """Reading does not upgrade a store."""
    missing = _missing_columns(db)
    columns = ("NULL" if name in missing else name for name in StoredGame._fields)
    return f"SELECT {', '.join(columns)} FROM games"


def _add_game(db: sqlite3.Connection, table: ScoreTable, game: StoredGame) -> Rank | None:
    values = _values((table, game))
    row = db.execute(_PERSONAL_BEST, values).fetchone()
    db.execute(_INSERT, values)
    if game.group is Group.UNRANKED:
        return None
    place, size = db.execute(ranking.PLACE_OF_NEWEST, values).fetchone()
    before = _game(row) if row else None
    best = before if before and (before.merit, before.score) >= (game.merit, game.score) else game
    has_time = best.reason == Ending.FINISHED
    return Rank(
        *(place, size, best.score),
        best_time=best.time_ms if has_time else None,
        new_best=best is game and (has_time or not table.is_race),
        best_splits=(before and before.splits) or None,
    )


def _game(row: Sequence[Any]) -> StoredGame:
    values = dict(zip(StoredGame._fields, row, strict=True))
    for name in _LISTS:
        if values[name] is not None:
            values[name] = tuple(map(int, json.loads(values[name])))
    return StoredGame(**values)


def _values(entry: Entry) -> dict[str, object]:
    if isinstance(entry, StoredBoard):
        return entry._asdict()
    table, game = entry
    values = {"contest": table.key, "merit": game.merit, "group": game.group, **game._asdict()}
    return values | {name: json.dumps(values[name]) for name in _LISTS if values[name] is not None}


def _completed(values: dict[str, Any]) -> dict[str, Any]:
    """For a game that an older release set aside."""
    group = ranking.group(values["reason"], values["pieces"], values["bot"])
    return {**dict.fromkeys(_LATER_COLUMNS), **values, "group": group}
