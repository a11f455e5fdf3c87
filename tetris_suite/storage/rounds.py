"""The results of versus rounds in the score store: a row for each board of each round."""

from typing import NamedTuple


class StoredBoard(NamedTuple):
    round_id: str
    board: int
    date: str
    game: str
    """`versus`, `duel turns` or `duel live`."""
    rules: str
    mode: str
    name: str
    bot: str | None
    chooser: str | None
    round_result: str
    match_result: str | None
    score: int
    rows: int
    attack: int
    pieces: int
    time_ms: int
    replay: str | None


class Standing(NamedTuple):
    """`wins` and `losses` count matches."""

    name: str
    bot: str | None
    wins: int
    losses: int
    rounds_won: int
    rounds_lost: int
    rounds_drawn: int


SET_UP = """CREATE TABLE IF NOT EXISTS rounds (
    round_id TEXT NOT NULL, board INTEGER NOT NULL, date TEXT NOT NULL, game TEXT NOT NULL,
    rules TEXT NOT NULL, mode TEXT NOT NULL, name TEXT NOT NULL, bot TEXT, chooser TEXT,
    round_result TEXT NOT NULL, match_result TEXT, score INTEGER NOT NULL, rows INTEGER NOT NULL,
    attack INTEGER NOT NULL, pieces INTEGER NOT NULL, time_ms INTEGER NOT NULL, replay TEXT,
    PRIMARY KEY (round_id, board)
)"""

INSERT = f"""INSERT OR IGNORE INTO rounds ({", ".join(StoredBoard._fields)})
    VALUES ({", ".join(f":{name}" for name in StoredBoard._fields)})"""

SINCE = "(:since IS NULL OR CAST(strftime('%s', date) AS INTEGER) >= :since)"
"""Each date has its own offset from UTC, so they cannot be compared as text."""

STANDINGS = f"""SELECT name, bot,
    sum(match_result IS 'won') AS wins, sum(match_result IS 'lost') AS losses,
    sum(round_result = 'won') AS rounds_won, sum(round_result = 'lost'), sum(round_result = 'draw')
    FROM rounds WHERE {SINCE}
    GROUP BY name, bot ORDER BY wins DESC, losses, rounds_won DESC, name"""
