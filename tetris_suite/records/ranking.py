"""The SQL that ranks a game at a cost that does not grow with the number stored.

A game is ranked within its table and its *group*: people's games, or bots'. Its *merit* is one
number that orders them. `rank_counts` counts the games in each range of merits, for ranges of 1,
4096, 4096² and so on, so that any count is the sum of a few short runs. Triggers keep it up to
date, even when an older release or a person changes `games`.

Older versions add `merit_counts`, `games_by_merit`, `games_by_player` and triggers named `count_*`
to a store that lacks them, so those names must stay free.
"""

from enum import IntEnum

FEWEST_PIECES = 10
"""A game that is quit with fewer is not ranked. Stores have this number in their indexes."""


class Group(IntEnum):
    PEOPLE = 0
    BOTS = 1
    UNRANKED = 2


_SHIFTS = range(0, 61, 12)
_EACH_SHIFT = "(" + " UNION ALL ".join(f"SELECT {shift} AS bits" for shift in _SHIFTS) + ")"


def _merit(row: str = "") -> str:
    # Only a sprint can be finished. Those that were go first, by time.
    return f"(CASE {row}reason WHEN 'finished' THEN {2**62} - {row}time_ms ELSE {row}score END)"


def _group(row: str = "") -> str:
    return f"""(CASE WHEN {row}reason = 'quit' AND {row}pieces < {FEWEST_PIECES}
        THEN {Group.UNRANKED} WHEN {row}bot IS NULL THEN {Group.PEOPLE} ELSE {Group.BOTS} END)"""


def _count(row: str, change: int) -> str:
    return f"""INSERT INTO rank_counts
        SELECT bits, {row}contest, {_group(row)}, {_merit(row)} >> bits, {change}
        FROM {_EACH_SHIFT} WHERE 1
        ON CONFLICT (shift, contest, grp, bucket) DO UPDATE SET games = games + {change};"""


MERIT, GROUP = _merit(), _group()
BEST_FIRST = f"{MERIT} DESC, score DESC, id"
IN_GROUP = f"contest = :contest AND {GROUP} = :group"
OF_NAME = f"{IN_GROUP} AND name = :name AND bot IS :bot"
OF_PERSON = f"{IN_GROUP} AND person = :person AND bot IS :bot"

SET_UP = (
    """CREATE TABLE rank_counts (
        shift INTEGER, contest TEXT, grp INTEGER, bucket INTEGER, games INTEGER NOT NULL,
        PRIMARY KEY (shift, contest, grp, bucket)
    ) WITHOUT ROWID""",
    f"CREATE INDEX games_by_rank ON games (contest, {GROUP}, {MERIT} DESC, score DESC)",
    f"CREATE INDEX games_by_name ON games (contest, {GROUP}, name, bot, {MERIT} DESC, score DESC)",
    f"""INSERT INTO rank_counts
        SELECT 0, contest, {GROUP}, {MERIT}, count(*) FROM games GROUP BY 2, 3, 4""",
    *(
        f"""INSERT INTO rank_counts SELECT {shift}, contest, grp, bucket >> 12, sum(games)
            FROM rank_counts WHERE shift = {shift - 12} GROUP BY 2, 3, 4"""
        for shift in _SHIFTS[1:]
    ),
    f"CREATE TRIGGER rank_added AFTER INSERT ON games BEGIN {_count('NEW.', 1)} END",
    f"CREATE TRIGGER rank_removed AFTER DELETE ON games BEGIN {_count('OLD.', -1)} END",
    f"""CREATE TRIGGER rank_changed AFTER UPDATE ON games
        BEGIN {_count("OLD.", -1)} {_count("NEW.", 1)} END""",
)

PLACE_OF_NEWEST = f"""SELECT
    (SELECT sum(games) FROM {_EACH_SHIFT} CROSS JOIN rank_counts
        WHERE shift = bits AND contest = :contest AND grp = :group
        AND bucket BETWEEN (:merit >> bits) + (bits > 0) AND (:merit >> bits) | 4095)
    - (SELECT count(*) FROM games INDEXED BY games_by_rank
        WHERE {IN_GROUP} AND {MERIT} = :merit AND score < :score),
    (SELECT sum(games) FROM rank_counts
        WHERE shift = {_SHIFTS[-1]} AND contest = :contest AND grp = :group)"""
"""The place of the game just added, which is last among equals, and the size of its group."""


def merit(reason: str, time_ms: int, score: int) -> int:
    return 2**62 - time_ms if reason == "finished" else score


def group(reason: str, pieces: int, bot: str | None) -> Group:
    if reason == "quit" and pieces < FEWEST_PIECES:
        return Group.UNRANKED
    return Group.PEOPLE if bot is None else Group.BOTS
