"""The store of finished games and rounds, in SQLite: opening it, and adding to it.

Several engines and `tetris scores` may use one store at once. So each use opens it afresh, and each
write is one transaction. `score_reader` has the questions that can be asked of it.
"""

import json
import secrets
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from enum import StrEnum
from pathlib import Path
from typing import Any

from tetris_suite.base.errors import TetrisError
from tetris_suite.core.protocol.enums import Ending
from tetris_suite.records import schema
from tetris_suite.records.games import (
    BOARD_COLUMNS,
    GAME_COLUMNS,
    LIST_FIELDS,
    Removal,
    ScoreTable,
    StoredBoard,
    StoredGame,
)
from tetris_suite.records.replay_folder import WrittenReplay, add_to_pools
from tetris_suite.records.score_reader import ScoreReader, Selection

Entry = tuple[ScoreTable, StoredGame] | StoredBoard | Removal
"""An entry is anything that can be added to the store. A game comes with its table."""

_EVERYTHING = Selection()
_STEPS_BETWEEN_LOOKS = 20_000
"""A reader looks whether it is still wanted after this many of SQLite's steps."""
_CANNOT_WRITE = ("SQLITE_IOERR", "SQLITE_FULL", "SQLITE_CANTOPEN", "SQLITE_READONLY")
_BAD_CONTENTS = (ValueError, TypeError, KeyError, OverflowError, RecursionError)
"""Reading a row raises one of these if another program has put nonsense in it."""


def _into(table: str, columns: Sequence[str]) -> str:
    """Write the end of an INSERT. It has SELECT in place of VALUES, so that WHERE can follow."""
    parameters = [f":{column}" for column in columns]
    return f"INTO {table} ({', '.join(columns)}) SELECT {', '.join(parameters)}"


_INSERT_GAME = "INSERT " + _into("games", ["contest", *GAME_COLUMNS])
_DELETE_SAME_GAME = "DELETE FROM games WHERE replay = :replay"
_STORED_AS_FAR = f"""SELECT 1 FROM games WHERE replay = :replay
    AND (reason != '{Ending.QUIT}' OR (time_ms >= :time_ms AND :reason = '{Ending.QUIT}'))"""
# A round that an engine's restart broke off is played again, under the same id.
_INSERT_BOARD = "INSERT OR REPLACE " + _into("rounds", BOARD_COLUMNS)
_INSERT_REMOVAL = "INSERT OR REPLACE " + _into("removals", Removal._fields)
_NOTE_LABEL = "INSERT OR REPLACE " + _into("people", ["person", "label"])


class StoreError(TetrisError):
    """The store cannot be used now: it is locked or damaged, or the disk has failed."""


class _OpenAs(StrEnum):
    """These are the ways to open the store, as the parameters of an SQLite URI."""

    WRITER = "mode=rwc"
    READER = "mode=rw"
    """Even a reader may have to write. After a crash, the first one finishes the last write."""
    FROZEN = "immutable=1"
    EMPTY = "mode=memory"


class ScoreStore:
    """A store's methods wait `lock_wait` seconds for another process, and raise StoreError."""

    def __init__(self, folder: Path, lock_wait: float = 10) -> None:
        self.path = folder / "scores.sqlite3"
        self.unsaved_folder = folder / "unsaved-scores"
        self._lock_wait = lock_wait

    def upgrade(self) -> None:
        """Migrate the store now if possible, as for a large one that takes seconds."""
        with suppress(StoreError, OSError):
            if self.path.exists():
                self.add_all([])
            self.add_set_aside()

    def add_all(self, entries: Sequence[Entry]) -> list[int | None]:
        """Add all of these or none. Return each game's id, with None for any other entry."""
        with self._transaction() as db:
            return [_add(db, _values(entry)) for entry in entries]

    def add_unless_out_of_date(self, entry: Entry) -> None:
        """Add a game that was left behind, unless it is stored already as far as it goes."""
        with self._transaction() as db:
            if not _is_out_of_date(db, _values(entry)):
                _add(db, _values(entry))

    def add_replays(self, replays: Iterable[WrittenReplay]) -> list[str]:
        """List these in their pools, and return the names of the files that are to go."""
        with self._transaction() as db:
            return add_to_pools(db, replays)

    def set_aside(self, entries: Sequence[Entry]) -> bool:
        """Keep entries in a file, for `add_set_aside`. Return whether that worked."""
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

    def add_set_aside(self) -> None:
        """Add the entries that any engine has set aside, and delete their files."""
        for path in self.unsaved_folder.glob("*.json"):
            # Another engine may have taken the file. A damaged one is left for a person to see.
            with suppress(OSError, ValueError):
                entries = json.loads(path.read_bytes())
                with self._transaction() as db:
                    for values in entries:
                        if not _is_out_of_date(db, values):
                            _add(db, dict.fromkeys(schema.LATER_COLUMNS["games"]) | values)
                path.unlink()

    @contextmanager
    def reading(
        self, selection: Selection = _EVERYTHING, is_unwanted: Callable[[], bool] | None = None
    ) -> Iterator[ScoreReader]:
        """Give a reader, which holds up no writer. It gives up once `is_unwanted` is true."""
        if not self.path.exists():
            how = _OpenAs.EMPTY
        elif self._cannot_start_log():
            how = _OpenAs.FROZEN
        else:
            how = _OpenAs.READER
        with self._open(how) as db:
            db.set_progress_handler(is_unwanted, _STEPS_BETWEEN_LOOKS)
            yield ScoreReader(db, selection)

    def _cannot_start_log(self) -> bool:
        """Tell whether a full or read-only disk keeps SQLite from making its write-ahead log."""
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
        """Open the store for one write, after making or migrating it if need be."""
        with self._open(_OpenAs.WRITER) as db:
            # With a write-ahead log, no reader can keep a game from being saved. Changing to it
            # fails while another process has the store open, and is then left for the next time.
            with suppress(sqlite3.OperationalError):
                db.execute("PRAGMA journal_mode = WAL")
            db.execute("BEGIN IMMEDIATE")
            schema.migrate(db)
            yield db
            db.execute("COMMIT")

    @contextmanager
    def _open(self, how: _OpenAs) -> Iterator[sqlite3.Connection]:
        """Open the store, and turn whatever goes wrong while it is open into a StoreError."""
        try:
            if how is _OpenAs.WRITER:
                self.path.parent.mkdir(parents=True, exist_ok=True)
            uri = f"{self.path.absolute().as_uri()}?{how}"
            db = sqlite3.connect(uri, timeout=self._lock_wait, isolation_level=None, uri=True)
            with closing(db):
                (version,) = db.execute("PRAGMA user_version").fetchone()
                if version > schema.FORMAT:
                    advice = "Upgrade to use its scores."
                    raise StoreError(f"{self.path} is from a newer version. {advice}")
                yield db
        except (sqlite3.Error, OSError, *_BAD_CONTENTS) as error:
            raise self._failure(error) from None

    def _failure(self, error: Exception) -> StoreError:
        if getattr(error, "sqlite_errorname", "").startswith("SQLITE_BUSY"):
            return StoreError(f"another program has locked {self.path}.")
        cause = error.strerror if isinstance(error, OSError) else error
        return StoreError(
            f"cannot use the scores in {self.path}: {cause}. Nothing in it was changed; "
            "check the disk and its permissions, or move the file aside to start afresh."
        )


def _values(entry: Entry) -> dict[str, Any]:
    """Give an entry as the parameters of its SQL. A file that is set aside has these as JSON."""
    if isinstance(entry, StoredBoard | Removal):
        return entry._asdict()
    table, game = entry
    values = {"contest": table.key, **game._asdict()}
    for name in LIST_FIELDS:
        if values[name] is not None:
            values[name] = json.dumps(values[name])
    return values


def _is_out_of_date(db: sqlite3.Connection, values: dict[str, Any]) -> bool:
    """Tell whether a game has been saved after all, or has been continued since."""
    return "contest" in values and db.execute(_STORED_AS_FAR, values).fetchone() is not None


def _add(db: sqlite3.Connection, values: dict[str, Any]) -> int | None:
    """Add any kind of entry, which its fields tell apart. Return its id if it is a game."""
    game_id = None
    if "contest" in values:
        db.execute(_DELETE_SAME_GAME, values)  # A game that was continued has a row from its quit.
        game_id = db.execute(_INSERT_GAME, values).lastrowid
    elif "round_id" in values:
        db.execute(_INSERT_BOARD, values)
    else:
        db.execute(_INSERT_REMOVAL, values)
    if values.get("label"):
        db.execute(_NOTE_LABEL, values)
    return game_id
