"""The tables of the score store. docs/files.md describes them.

The format only ever gains tables, and columns that may be NULL, so its version stays the same. A
store gains them when it is next written to. Reading it changes nothing.
"""

import sqlite3

from tetris_suite.records import ranking, replay_pools

FORMAT = 1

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
    replay_pools.SET_UP,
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
    f"""CREATE INDEX IF NOT EXISTS games_by_person
        ON games (person, contest, {ranking.GROUP}, bot, {ranking.MERIT} DESC, score DESC)
        WHERE person IS NOT NULL""",
    """CREATE INDEX IF NOT EXISTS games_by_hosting ON games (hosting, contest)
        WHERE hosting IS NOT NULL""",
    "CREATE INDEX IF NOT EXISTS rounds_by_hosting ON rounds (hosting) WHERE hosting IS NOT NULL",
)


def complete(db: sqlite3.Connection) -> None:
    """Add whatever tables, columns and indexes the store lacks."""
    statements = [] if has_table(db, "games") else [*_FIRST_TABLES]
    if not has_table(db, "rank_counts"):
        statements += ranking.SET_UP
    for statement in (*statements, *_LATER_TABLES):
        db.execute(statement)
    for table, columns in LATER_COLUMNS.items():
        for name in missing_columns(db, table):
            db.execute(f"ALTER TABLE {table} ADD COLUMN {name} {columns[name]}")
    for statement in _LATER_INDEXES:
        db.execute(statement)


def has_table(db: sqlite3.Connection, name: str) -> bool:
    return bool(db.execute("SELECT 1 FROM sqlite_master WHERE name = ?", (name,)).fetchone())


def missing_columns(db: sqlite3.Connection, table: str) -> list[str]:
    present = {column[1] for column in db.execute(f"PRAGMA table_info({table})")}
    return [name for name in LATER_COLUMNS[table] if name not in present]
