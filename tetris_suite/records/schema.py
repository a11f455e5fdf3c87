"""The tables and indexes of the score store, which docs/reference/scores.md describes.

What users have stored only ever gains tables, and columns that may be NULL, so the format's version
stays the same. A store is brought up to date when it is next written to. Reading it changes
nothing, so a reader must allow for tables and columns that are missing.
"""

import sqlite3

from tetris_suite.core.rules.ranking import FEWEST_PIECES
from tetris_suite.records.games import MERIT_OF_FINISHING, Group

FORMAT = 1

# SQLite uses an index on an expression only for a query that has the very same expression. Stores
# have these two in their indexes, so to change one, rename the indexes and list them as obsolete.
MERIT = f"(CASE reason WHEN 'finished' THEN {MERIT_OF_FINISHING} - time_ms ELSE score END)"
"""This is `StoredGame.merit` in SQL."""
GROUP = f"""(CASE WHEN reason = 'quit' AND pieces < {FEWEST_PIECES}
        THEN {Group.UNRANKED} WHEN bot IS NULL THEN {Group.PEOPLE} ELSE {Group.BOTS} END)"""
"""This is `StoredGame.group` in SQL."""

BEST_FIRST = f"{MERIT} DESC, score DESC, id"
IN_GROUP = f"contest = :contest AND {GROUP} = :group"
OF_NAME = f"{IN_GROUP} AND name = :name AND bot IS :bot"
OF_PERSON = f"{IN_GROUP} AND person = :person AND bot IS :bot"

_FIRST_TABLES = (
    """CREATE TABLE games (
        id INTEGER PRIMARY KEY, contest TEXT NOT NULL, date TEXT NOT NULL, name TEXT NOT NULL,
        bot TEXT, score INTEGER NOT NULL, rows INTEGER NOT NULL, level INTEGER NOT NULL,
        pieces INTEGER NOT NULL, time_ms INTEGER NOT NULL, reason TEXT NOT NULL,
        seed INTEGER NOT NULL, replay TEXT
    )""",
    "CREATE INDEX games_by_contest ON games (contest)",
    f"PRAGMA user_version = {FORMAT}",
)
_LATER_TABLES = (
    """CREATE TABLE IF NOT EXISTS rounds (
        round_id TEXT NOT NULL, board INTEGER NOT NULL, date TEXT NOT NULL, game TEXT NOT NULL,
        rules TEXT NOT NULL, mode TEXT NOT NULL, name TEXT NOT NULL, bot TEXT, chooser TEXT,
        round_result TEXT NOT NULL, match_result TEXT, score INTEGER NOT NULL,
        rows INTEGER NOT NULL, attack INTEGER NOT NULL, pieces INTEGER NOT NULL,
        time_ms INTEGER NOT NULL, replay TEXT, PRIMARY KEY (round_id, board)
    )""",
    # Each game replaces its player's row, so the highest id is that of whoever played last.
    """CREATE TABLE IF NOT EXISTS people (
        id INTEGER PRIMARY KEY AUTOINCREMENT, person TEXT NOT NULL UNIQUE, label TEXT NOT NULL
    )""",
    "CREATE TABLE IF NOT EXISTS removals (person TEXT PRIMARY KEY, time INTEGER NOT NULL)",
    """CREATE TABLE IF NOT EXISTS replays (
        id INTEGER PRIMARY KEY, name TEXT NOT NULL, pool INTEGER NOT NULL, contest TEXT,
        grp INTEGER NOT NULL, merit INTEGER NOT NULL, score INTEGER NOT NULL
    )""",
)
LATER_COLUMNS = {
    "games": {
        "chooser": "TEXT",
        "clears": "TEXT",
        "spins": "INTEGER",
        "splits": "TEXT",
        "person": "TEXT",
        "chooser_person": "TEXT",
        "hosting": "TEXT",
    },
    "rounds": {"person": "TEXT", "hosting": "TEXT"},
}
_LATER_INDEXES = (
    f"""CREATE INDEX IF NOT EXISTS best_games
        ON games (contest, {GROUP}, {MERIT} DESC, score DESC)""",
    f"""CREATE INDEX IF NOT EXISTS best_games_by_name
        ON games (contest, {GROUP}, name, bot, {MERIT} DESC, score DESC)""",
    f"""CREATE INDEX IF NOT EXISTS best_games_by_person
        ON games (person, contest, {GROUP}, bot, {MERIT} DESC, score DESC)
        WHERE person IS NOT NULL""",
    """CREATE INDEX IF NOT EXISTS games_by_hosting ON games (hosting, contest)
        WHERE hosting IS NOT NULL""",
    "CREATE INDEX IF NOT EXISTS games_by_replay ON games (replay) WHERE replay IS NOT NULL",
    "CREATE INDEX IF NOT EXISTS rounds_by_hosting ON rounds (hosting) WHERE hosting IS NOT NULL",
)
_OBSOLETE = {
    "TRIGGER": (
        "rank_added",
        "rank_removed",
        "rank_changed",
        "count_added",
        "count_removed",
        "count_changed",
    ),
    "TABLE": ("rank_counts", "merit_counts"),
    "INDEX": ("games_by_rank", "games_by_name", "games_by_merit", "games_by_player"),
}
"""A store may have these, which hold nothing that is not in `games` too."""


def migrate(db: sqlite3.Connection) -> None:
    """Bring a store of any age, or an empty one, up to date."""
    if not has_table(db, "games"):
        for statement in _FIRST_TABLES:
            db.execute(statement)
    for kind, names in _OBSOLETE.items():
        for name in names:
            db.execute(f"DROP {kind} IF EXISTS {name}")
    for statement in _LATER_TABLES:
        db.execute(statement)
    for table, columns in LATER_COLUMNS.items():
        for name in missing_columns(db, table):
            db.execute(f"ALTER TABLE {table} ADD COLUMN {name} {columns[name]}")
    for statement in _LATER_INDEXES:
        db.execute(statement)


def has_table(db: sqlite3.Connection, name: str) -> bool:
    """Tell whether the store has this table yet."""
    found = db.execute("SELECT 1 FROM sqlite_master WHERE name = ?", (name,)).fetchone()
    return found is not None


def missing_columns(db: sqlite3.Connection, table: str) -> list[str]:
    """List the later columns that this table does not have yet."""
    present = {name for _, name, *_ in db.execute(f"PRAGMA table_info({table})")}
    return [name for name in LATER_COLUMNS[table] if name not in present]
