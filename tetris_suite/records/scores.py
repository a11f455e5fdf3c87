"""The store of finished games and rounds, in SQLite: opening it, and adding to it."""

import json
import secrets
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from tetris_suite.base.errors import TetrisError
from tetris_suite.core.game.person import Person
from tetris_suite.core.protocol.enums import Ending
from tetris_suite.core.protocol.messages import Rank
from tetris_suite.records import ranking, replay_pools, schema
from tetris_suite.records.games import COLUMNS, LIST_FIELDS, ScoreTable, StoredGame, game_of_row
from tetris_suite.records.ranking import Group
from tetris_suite.records.replay_pools import WrittenReplay
from tetris_suite.records.rounds import StoredBoard
from tetris_suite.records.score_reader import ScoreReader, Selection


class Removal(NamedTuple):
    """The admin removed this person at this Unix time. Guests see nothing that they had played."""

    person: str
    time: int


Entry = tuple[ScoreTable, StoredGame] | StoredBoard | Removal

_EVERYTHING = Selection()
_STEPS_BETWEEN_LOOKS = 20_000
_CANNOT_WRITE = ("SQLITE_IOERR", "SQLITE_FULL", "SQLITE_CANTOPEN", "SQLITE_READONLY")


def _insert(table: str, columns: Sequence[str]) -> str:
    return f"INTO {table} ({', '.join(columns)}) SELECT {', '.join(f':{n}' for n in columns)}"


_INSERT_GAME = "INSERT " + _insert("games", ["contest", *COLUMNS])
_INSERT_BOARD = "INSERT OR IGNORE " + _insert(
    "rounds", [name for name in StoredBoard._fields if name != "label"]
)
_INSERT_REMOVAL = "INSERT OR REPLACE " + _insert("removals", Removal._fields)
_NOTE_LABEL = "INSERT OR REPLACE " + _insert("people", ["person", "label"])
# An engine that sets games aside as it stops may yet manage to save them.
_UNLESS_STORED = f""" WHERE NOT EXISTS (
    SELECT 1 FROM games INDEXED BY games_by_name WHERE {ranking.OF_NAME}
    AND {ranking.MERIT} = :merit AND score = :score AND replay = :replay)"""
_BEST_OF_PERSON = f"""SELECT {", ".join(COLUMNS)} FROM games INDEXED BY games_by_person
    WHERE {ranking.OF_PERSON} ORDER BY {ranking.BEST_FIRST} LIMIT 1"""
_BEST_FROM_BEFORE_KEYS = f"""SELECT {", ".join(COLUMNS)} FROM games INDEXED BY games_by_name
    WHERE {ranking.OF_NAME} AND person IS NULL ORDER BY {ranking.BEST_FIRST} LIMIT 1"""


class StoreError(TetrisError):
    pass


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
        """Only a game has a rank, unless it was quit in its first pieces."""
        ranks: list[Rank | None] = []
        with self._transaction() as db:
            for entry in entries:
                if isinstance(entry, StoredBoard | Removal):
                    _add(db, _values(entry))
                    ranks.append(None)
                else:
                    ranks.append(_add_and_rank(db, *entry))
        return ranks

    def add_replays(self, replays: Iterable[WrittenReplay]) -> list[str]:
        """List these in their pools, and return the names of the files that are to go."""
        with self._transaction() as db:
            return replay_pools.add(db, replays)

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
                        _add(db, _completed(entry), may_be_stored=True)
                path.unlink()

    @contextmanager
    def reading(
        self, selection: Selection = _EVERYTHING, is_unwanted: Callable[[], bool] | None = None
    ) -> Iterator[ScoreReader]:
        """Give a reader, which holds up no writer. It gives up once `is_unwanted` is true."""
        if not self.path.exists():
            mode = "mode=memory"
        elif self._cannot_start_log():
            mode = "immutable=1"
        else:
            mode = "mode=rw"  # After a crash, the first reader has to finish the last write.
        with self._open(mode) as db:
            db.set_progress_handler(is_unwanted, _STEPS_BETWEEN_LOOKS)
            yield ScoreReader(db, selection)

    def _cannot_start_log(self) -> bool:
        """Even a reader makes files beside the store, which a full or read-only disk prevents."""
        log = Path(f"{self.path}-wal")
        with suppress(OSError):
            if log.stat().st_size:
                return False
        try:
            with closing(sqlite3.connect(self.path, timeout=0)) as db:
                db.execute("PRAGMA user_version")
        except sqlite3.Error as error:
            return error.sqlite_errorname.startswith(_CANNOT_WRITE)
        return False

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        """On a store that has its tables and indexes, which are made now if need be."""
        with self._open("mode=rwc") as db:
            # With a write-ahead log, no reader can keep a game from being saved. Changing to it
            # fails while another process has the store open, and is then left for the next time.
            with suppress(sqlite3.OperationalError):
                db.execute("PRAGMA journal_mode = WAL")
            db.execute("BEGIN IMMEDIATE")
            schema.complete(db)
            yield db
            db.execute("COMMIT")

    @contextmanager
    def _open(self, mode: str) -> Iterator[sqlite3.Connection]:
        try:
            if mode == "mode=rwc":
                self.path.parent.mkdir(parents=True, exist_ok=True)
            uri = f"{self.path.absolute().as_uri()}?{mode}"
            db = sqlite3.connect(uri, timeout=self._lock_wait, isolation_level=None, uri=True)
            with closing(db):
                if db.execute("PRAGMA user_version").fetchone()[0] > schema.FORMAT:
                    advice = "Upgrade to use its scores."
                    raise StoreError(f"{self.path} is from a newer version. {advice}")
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
            if getattr(error, "sqlite_errorname", "").startswith("SQLITE_BUSY"):
                raise StoreError(f"another program has locked {self.path}.") from None
            cause = error.strerror if isinstance(error, OSError) else error
            raise StoreError(
                f"cannot use the scores in {self.path}: {cause}. Nothing in it was changed; "
                "check the disk and its permissions, or move the file aside to start afresh."
            ) from None


def _add(db: sqlite3.Connection, values: dict[str, Any], may_be_stored: bool = False) -> None:
    """Add any kind of entry, in the form that `_values` gives."""
    if "contest" in values:
        db.execute(_INSERT_GAME + _UNLESS_STORED if may_be_stored else _INSERT_GAME, values)
    elif "round_id" in values:
        db.execute(_INSERT_BOARD, values)
    else:
        db.execute(_INSERT_REMOVAL, values)
    if values.get("label"):
        db.execute(_NOTE_LABEL, values)


def _add_and_rank(db: sqlite3.Connection, table: ScoreTable, game: StoredGame) -> Rank | None:
    values = _values((table, game))
    before = _personal_best(db, game, values)
    _add(db, values)
    if game.group is Group.UNRANKED:
        return None
    place, size = db.execute(ranking.PLACE_OF_NEWEST, values).fetchone()
    best = before if before and (before.merit, before.score) >= (game.merit, game.score) else game
    has_time = best.reason == Ending.FINISHED
    return Rank(
        *(place, size, best.score),
        best_time=best.time_ms if has_time else None,
        new_best=best is game and (has_time or not table.is_race),
        best_splits=(before and before.splits) or None,
    )


def _personal_best(
    db: sqlite3.Connection, game: StoredGame, values: dict[str, Any]
) -> StoredGame | None:
    """Games from before keys count for the host, and for a player who has no key, by their name."""
    rows: list[Sequence[Any]] = []
    if game.person in (None, Person.host(game.name).id, Person.called(game.name).id):
        rows += db.execute(_BEST_FROM_BEFORE_KEYS, values)
    rows += db.execute(_BEST_OF_PERSON, values)
    return max(map(game_of_row, rows), key=lambda best: (best.merit, best.score), default=None)


def _values(entry: Entry) -> dict[str, Any]:
    if isinstance(entry, StoredBoard | Removal):
        return entry._asdict()
    table, game = entry
    values = {"contest": table.key, "merit": game.merit, "group": game.group, **game._asdict()}
    return values | {n: json.dumps(values[n]) for n in LIST_FIELDS if values[n] is not None}


def _completed(values: dict[str, Any]) -> dict[str, Any]:
    """For an entry that an older release set aside."""
    values = dict.fromkeys(schema.LATER_COLUMNS["games"]) | values
    if "contest" in values:
        values["group"] = ranking.group(values["reason"], values["pieces"], values["bot"])
    return values
