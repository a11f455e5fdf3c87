"""The SQL that ranks a game at a cost that does not grow with the number stored.

A game's *merit* is one number that orders its table. `merit_counts` counts the games in each range
of merits, for ranges of 1, 4096, 4096² and so on, so that any count is the sum of a few short runs.
Triggers keep it up to date, even when an older release or a person changes `games`.
"""

_SHIFTS = range(0, 61, 12)
_EACH_SHIFT = "(" + " UNION ALL ".join(f"SELECT {shift} AS bits" for shift in _SHIFTS) + ")"


def _merit(row: str = "") -> str:
    # Only a sprint can be finished. Those that were go first, by time.
    return f"(CASE {row}reason WHEN 'finished' THEN {2**62} - {row}time_ms ELSE {row}score END)"


def _count(row: str, change: int) -> str:
    return f"""INSERT INTO merit_counts
        SELECT bits, {row}contest, {_merit(row)} >> bits, {change} FROM {_EACH_SHIFT} WHERE 1
        ON CONFLICT (shift, contest, bucket) DO UPDATE SET games = games + {change};"""


MERIT = _merit()
BEST_FIRST = f"{MERIT} DESC, score DESC, id"

SET_UP = (
    """CREATE TABLE merit_counts (
        shift INTEGER, contest TEXT, bucket INTEGER, games INTEGER NOT NULL,
        PRIMARY KEY (shift, contest, bucket)
    ) WITHOUT ROWID""",
    f"CREATE INDEX games_by_merit ON games (contest, {MERIT} DESC, score DESC)",
    f"CREATE INDEX games_by_player ON games (contest, name, bot, {MERIT} DESC, score DESC)",
    f"INSERT INTO merit_counts SELECT 0, contest, {MERIT}, count(*) FROM games GROUP BY 2, 3",
    *(
        f"""INSERT INTO merit_counts SELECT {shift}, contest, bucket >> 12, sum(games)
            FROM merit_counts WHERE shift = {shift - 12} GROUP BY 2, 3"""
        for shift in _SHIFTS[1:]
    ),
    f"CREATE TRIGGER count_added AFTER INSERT ON games BEGIN {_count('NEW.', 1)} END",
    f"CREATE TRIGGER count_removed AFTER DELETE ON games BEGIN {_count('OLD.', -1)} END",
    f"""CREATE TRIGGER count_changed AFTER UPDATE ON games
        BEGIN {_count("OLD.", -1)} {_count("NEW.", 1)} END""",
)

RANK_OF_NEWEST = f"""SELECT
    (SELECT sum(games) FROM {_EACH_SHIFT} CROSS JOIN merit_counts
        WHERE shift = bits AND contest = :contest
        AND bucket BETWEEN (:merit >> bits) + (bits > 0) AND (:merit >> bits) | 4095)
    - (SELECT count(*) FROM games WHERE contest = :contest AND {MERIT} = :merit AND score < :score),
    (SELECT sum(games) FROM merit_counts WHERE shift = {_SHIFTS[-1]} AND contest = :contest),
    score, CASE reason WHEN 'finished' THEN time_ms END
    FROM games INDEXED BY games_by_player
    WHERE contest = :contest AND name = :name AND bot IS :bot ORDER BY {BEST_FIRST} LIMIT 1"""
"""The place of the game just added, which is last among equals; the table's size; a best."""


def merit(reason: str, time_ms: int, score: int) -> int:
    return 2**62 - time_ms if reason == "finished" else score
