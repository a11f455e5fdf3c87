"""The questions that are asked of the score store: the best games, a rank, and match records.

Reading never migrates a store, so a query is put together to suit the tables and columns that this
one has. A game that was stored without a person belongs to whoever its name stands for; two
functions that SQL can call decide that, and whether the admin has hidden a game.
"""

import json
import math
import sqlite3
from collections.abc import Mapping
from functools import cache
from types import MappingProxyType
from typing import Any, NamedTuple

from tetris_suite.base.names import distinct_labels
from tetris_suite.core.game.person import Person
from tetris_suite.core.protocol.enums import Ending
from tetris_suite.core.protocol.messages import Rank
from tetris_suite.records.games import (
    GAME_COLUMNS,
    LEAST_MERIT_OF_FINISHING,
    Group,
    MatchRecord,
    ScoreTable,
    StoredGame,
    game_of_row,
)
from tetris_suite.records.schema import (
    BEST_FIRST,
    IN_GROUP,
    MERIT,
    OF_NAME,
    OF_PERSON,
    has_table,
    missing_columns,
)


class Selection(NamedTuple):
    """A selection says which of the stored games and rounds are wanted. By default, all are."""

    since: int | None = None
    """Only games that were started from this Unix time are wanted."""
    one_each: bool = False
    """Only each person's best game in each table is wanted."""
    hosting: str | None = None
    """Only the games of the hosting with this id are wanted."""
    removed: frozenset[str] | None = None
    """A list for guests has here the people whom this hosting's admin has removed. They are left
    out, and so is what anyone played before a removal in an earlier hosting."""
    labels: Mapping[str, str] = MappingProxyType({})
    """People have these labels in this hosting, which come before any that are stored."""


class _LastLabel(NamedTuple):
    label: str
    recency: float
    """This number is higher the later the person played."""


_PERSON = "coalesce(person, person_called(name))"
# Each date has its own offset from UTC, so they cannot be compared as text.
_TIME = "coalesce(CAST(strftime('%s', date) AS INTEGER), 0)"

# GROUP BY would read every game. This jumps through the index from one table to the next.
_TABLES_NEWEST_FIRST = """WITH RECURSIVE tables (key) AS (
    SELECT min(contest) FROM games UNION ALL
    SELECT (SELECT min(contest) FROM games WHERE contest > key) FROM tables WHERE key NOT NULL
) SELECT key FROM tables WHERE key NOT NULL
ORDER BY (SELECT max(id) FROM games WHERE contest = key) DESC"""
_HOSTINGS_TABLES_NEWEST_FIRST = """SELECT contest FROM games INDEXED BY games_by_hosting
    WHERE hosting = :hosting GROUP BY contest ORDER BY max(id) DESC"""

_COLUMNS = ", ".join(GAME_COLUMNS)
_COUNT_EARLIER = f"SELECT count(*) FROM games INDEXED BY best_games WHERE {IN_GROUP} AND id < :id"
_BEST_OF_PERSON = f"""SELECT {_COLUMNS} FROM games INDEXED BY best_games_by_person
    WHERE {OF_PERSON} AND id < :id ORDER BY {BEST_FIRST} LIMIT 1"""
_BEST_OF_NAME_ALONE = f"""SELECT {_COLUMNS} FROM games INDEXED BY best_games_by_name
    WHERE {OF_NAME} AND person IS NULL AND id < :id ORDER BY {BEST_FIRST} LIMIT 1"""


class ScoreReader:
    """A reader answers questions about one selection. Its answers have no labels: see `labels`."""

    def __init__(self, db: sqlite3.Connection, selection: Selection) -> None:
        self.selection = selection
        self._db = db
        self._values = {"since": selection.since, "hosting": selection.hosting}
        self._has_people = has_table(db, "people")
        self._hidden_until: dict[str, float] = {}
        """What each of these people played up to this Unix time is not shown."""
        if selection.removed is not None:
            if has_table(db, "removals"):
                self._hidden_until.update(db.execute("SELECT person, time FROM removals"))
            for person in selection.removed:
                self._hidden_until[person] = math.inf
        db.create_function("person_called", narg=1, func=cache(self._person_called))
        db.create_function("is_shown", narg=2, func=self._is_shown)

    def best(
        self, count: int, group: Group = Group.PEOPLE
    ) -> list[tuple[ScoreTable, list[StoredGame]]]:
        """List the group's best games in each table that has any, the latest played first."""
        source = self._source("games")
        if source is None:
            return []
        wanted = f"{source} WHERE {IN_GROUP} AND {self._condition()}"
        if self.selection.one_each:
            place = f"row_number() OVER (PARTITION BY {_PERSON}, bot ORDER BY {BEST_FIRST})"
            wanted = f"(SELECT *, {place} AS place FROM {wanted}) WHERE place = 1"
        query = f"SELECT {_shown_columns()} FROM {wanted} ORDER BY {BEST_FIRST} LIMIT :count"
        tables = []
        for key in self._table_keys():
            values = self._values | {"contest": key, "group": group, "count": count}
            games = self._games(query, values)
            if games:
                tables.append((ScoreTable(**json.loads(key)), games))
        return tables

    def rank(self, game_id: int) -> Rank | None:
        """Rank a game that has just been added, among all those that were stored before it.

        Equals share a rank. There is no rank for a game that its table does not rank, or
        that another program has deleted.
        """
        query = f"SELECT contest, {_COLUMNS} FROM games WHERE id = ?"
        row = self._db.execute(query, (game_id,)).fetchone()
        if row is None:
            return None
        key, *columns = row
        game = game_of_row(columns)
        table = ScoreTable(**json.loads(key))
        if not table.ranks(game):
            return None
        values = {"id": game_id, "contest": key, "group": game.group, "merit": game.merit}
        values.update(game._asdict())

        def count(condition: str) -> int:
            (games,) = self._db.execute(f"{_COUNT_EARLIER} AND {condition}", values).fetchone()
            return int(games)

        ahead = count(f"{MERIT} > :merit")
        is_no_better = f"{MERIT} <= :merit"
        if table.is_race:
            is_no_better += f" AND {MERIT} > {LEAST_MERIT_OF_FINISHING}"
        behind = count(is_no_better)

        earlier_best = self._earlier_best(game, values)
        best = game
        if earlier_best and _order(earlier_best) >= _order(game):
            best = earlier_best
        has_time = best.reason == Ending.FINISHED
        best_splits = None
        if earlier_best and earlier_best.splits and table.ranks(earlier_best):
            best_splits = earlier_best.splits
        return Rank(
            place=ahead + 1,
            of=ahead + 1 + behind,
            best=best.score,
            best_time=best.time_ms if has_time else None,
            new_best=best is game,
            best_splits=best_splits,
        )

    def progress(self, table: ScoreTable, person: Person, count: int) -> list[StoredGame]:
        """List this person's latest ranked games, oldest first, with any that have only a name."""
        source = self._source("games")
        if source is None:
            return []
        own = f"SELECT * FROM {source} WHERE {OF_PERSON}"
        by_name = f"SELECT * FROM {source} WHERE {OF_NAME} AND person IS NULL"
        # With a bare `id`, SQLite would read back through everyone's games in the table.
        query = f"""SELECT {_shown_columns()} FROM ({own} UNION ALL {by_name})
            ORDER BY +id DESC LIMIT :count"""
        values = {
            "contest": table.key,
            "group": Group.PEOPLE,
            "person": person.id,
            "name": person.name,
            "bot": None,
            "count": count,
        }
        return list(reversed(self._games(query, values)))

    def standings(self) -> list[MatchRecord]:
        """List everyone who has played a round, the most wins first."""
        source = self._source("rounds")
        if source is None:
            return []
        query = f"""SELECT name, bot,
            sum(match_result IS 'won') AS wins, sum(match_result IS 'lost') AS losses,
            sum(round_result = 'won') AS rounds_won, sum(round_result = 'lost') AS rounds_lost,
            sum(round_result = 'draw') AS rounds_drawn, '' AS label, {_PERSON} AS who
            FROM {source} WHERE {self._condition()}
            GROUP BY who, bot ORDER BY wins DESC, losses, rounds_won DESC, name"""
        return [MatchRecord(*row) for row in self._db.execute(query, self._values)]

    def has_finished(self, replay: str) -> bool:
        """Tell whether the game of this replay is stored as having been played to its end."""
        if not has_table(self._db, "games"):
            return False
        query = "SELECT 1 FROM games WHERE replay = ? AND reason != ?"
        return self._db.execute(query, (replay, Ending.QUIT)).fetchone() is not None

    def has_replay(self, name: str) -> bool:
        """Tell whether this is the replay of a selected game, or of a wholly selected round."""
        for table in ("games", "rounds"):
            if source := self._source(table):
                query = f"SELECT min({self._condition()}) FROM {source} WHERE replay = :name"
                if self.selection.hosting:
                    query += " AND hosting = :hosting"
                (is_selected,) = self._db.execute(query, self._values | {"name": name}).fetchone()
                if is_selected:
                    return True
        return False

    def labels(self, names: Mapping[str | None, str]) -> dict[str | None, str]:
        """Give a label to each of these people, whose names are given.

        Everyone keeps the label of their last hosting, so that the lists of a lesson agree with
        its wall. Where people of different hostings have the same one, the latest to play keeps it.
        """
        wishes = {}
        for person, name in names.items():
            wishes[person] = self._last_label(person) or _LastLabel(name, recency=0)
        in_order = sorted(names, key=lambda person: wishes[person].recency, reverse=True)
        labels = distinct_labels([(names[person], wishes[person].label) for person in in_order])
        return dict(zip(in_order, labels, strict=True))

    def _games(self, query: str, values: Mapping[str, Any]) -> list[StoredGame]:
        return [game_of_row(row) for row in self._db.execute(query, values)]

    def _table_keys(self) -> list[str]:
        if self.selection.hosting:
            rows = self._db.execute(_HOSTINGS_TABLES_NEWEST_FIRST, self._values)
        else:
            rows = self._db.execute(_TABLES_NEWEST_FIRST)
        return [key for (key,) in rows]

    def _earlier_best(self, game: StoredGame, values: Mapping[str, Any]) -> StoredGame | None:
        """Find the player's best game before this one.

        Games that have only a name count for the host, and for a player who has no key.
        """
        games = []
        if game.person in (None, Person.host(game.name).id, Person.called(game.name).id):
            games += self._games(_BEST_OF_NAME_ALONE, values)
        games += self._games(_BEST_OF_PERSON, values)
        return max(games, key=_order, default=None)

    def _source(self, table: str) -> str | None:
        """Give what follows FROM, or None if that table cannot have any of the selection."""
        if not has_table(self._db, table):
            return None
        missing = missing_columns(self._db, table)
        if not self.selection.hosting:
            nulls = "".join(f", NULL AS {name}" for name in missing)
            return f"(SELECT *{nulls} FROM {table})"
        if missing:
            return None  # This hosting has stored nothing, or it would have migrated the store.
        # Left to itself, SQLite may prefer the index that has all the store's games in order.
        return f"{table} INDEXED BY {table}_by_hosting"

    def _condition(self) -> str:
        """Give the selection as a condition on a row of either table."""
        conditions = ["TRUE"]
        if self.selection.hosting:
            conditions.append("hosting = :hosting")
        if self.selection.since is not None:
            conditions.append(f"{_TIME} >= :since")
        if self._hidden_until:
            conditions.append(f"is_shown({_PERSON}, {_TIME})")
        return " AND ".join(conditions)

    def _is_shown(self, person: str, time: int) -> bool:
        return time > self._hidden_until.get(person, -math.inf)

    def _person_called(self, name: str) -> str:
        """Say whose a game with only a name is: the host's, if they have played under that name."""
        host = Person.host(name)
        if self._last_label(host.id):
            return host.id
        return Person.called(name).id

    def _last_label(self, person: str | None) -> _LastLabel | None:
        if person and person in self.selection.labels:
            return _LastLabel(self.selection.labels[person], recency=math.inf)
        if not self._has_people:
            return None
        query = "SELECT label, id FROM people WHERE person = ?"
        row = self._db.execute(query, (person,)).fetchone()
        return _LastLabel(*row) if row else None


def _shown_columns() -> str:
    """Give a game's columns, with a person for each game and without a chooser who is hidden."""
    worked_out = {
        "person": _PERSON,
        "chooser": f"CASE WHEN is_shown(chooser_person, {_TIME}) THEN chooser END",
    }
    return ", ".join(worked_out.get(name, name) for name in GAME_COLUMNS)


def _order(game: StoredGame) -> tuple[int, int]:
    """Give a key by which a better game is greater."""
    return game.merit, game.score
