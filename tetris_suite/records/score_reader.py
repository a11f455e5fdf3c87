"""The questions that are asked of the score store, which may lack the later tables and columns."""

import json
import math
import sqlite3
from collections.abc import Mapping
from functools import cache
from types import MappingProxyType
from typing import NamedTuple

from tetris_suite.base.names import distinct_labels
from tetris_suite.core.game.person import Person
from tetris_suite.records import ranking
from tetris_suite.records.games import COLUMNS, ScoreTable, StoredGame, game_of_row
from tetris_suite.records.ranking import Group
from tetris_suite.records.rounds import Standing
from tetris_suite.records.schema import has_table, missing_columns


class Selection(NamedTuple):
    """Which of the stored games and rounds are wanted. By default, all."""

    since: int | None = None
    """A Unix time."""
    one_each: bool = False
    """Only each person's best game in each table."""
    hosting: str | None = None
    removed: frozenset[str] | None = None
    """For a list that guests see: the people whom this hosting's admin has removed. They are left
    out, and so is what anyone played before an earlier removal."""
    labels: Mapping[str, str] = MappingProxyType({})
    """The labels that people have in this hosting, which come before any that are stored."""


_PERSON = "coalesce(person, person_called(name))"
# Each date has its own offset from UTC, so they cannot be compared as text.
_TIME = "coalesce(CAST(strftime('%s', date) AS INTEGER), 0)"
_BEST_FIRST = f"ORDER BY {ranking.BEST_FIRST}"
# GROUP BY would read every game. This jumps through the index from one table to the next.
_TABLES_NEWEST_FIRST = """WITH RECURSIVE tables (key) AS (
    SELECT min(contest) FROM games UNION ALL
    SELECT (SELECT min(contest) FROM games WHERE contest > key) FROM tables WHERE key NOT NULL
) SELECT key FROM tables WHERE key NOT NULL
ORDER BY (SELECT max(id) FROM games WHERE contest = key) DESC"""
_HOSTINGS_TABLES_NEWEST_FIRST = """SELECT contest FROM games INDEXED BY games_by_hosting
    WHERE hosting = :hosting GROUP BY contest ORDER BY max(id) DESC"""


class ScoreReader:
    """Answers questions about one selection. What it returns has a `person`, but no `label`."""

    def __init__(self, db: sqlite3.Connection, selection: Selection) -> None:
        self._db = db
        self.selection = selection
        self._values = {"since": selection.since, "hosting": selection.hosting}
        self._has_people = has_table(db, "people")
        self._hidden_until: dict[str, float] = {}
        if selection.removed is not None:
            if has_table(db, "removals"):
                self._hidden_until |= db.execute("SELECT person, time FROM removals")
            self._hidden_until |= dict.fromkeys(selection.removed, math.inf)
        db.create_function("person_called", 1, cache(self._person_called))
        db.create_function("is_shown", 2, self._is_shown)

    def best(
        self, count: int, group: Group = Group.PEOPLE
    ) -> list[tuple[ScoreTable, list[StoredGame]]]:
        """List the group's best games in each table that has any, the latest played first."""
        if not (games := self._source("games")):
            return []
        wanted = f"{games} WHERE {ranking.IN_GROUP} AND {self._condition}"
        if self.selection.one_each:
            place = f"row_number() OVER (PARTITION BY {_PERSON}, bot {_BEST_FIRST})"
            wanted = f"(SELECT *, {place} AS place FROM {wanted}) WHERE place = 1"
        query = f"SELECT {self._game_columns} FROM {wanted} {_BEST_FIRST} LIMIT :count"
        keys = _HOSTINGS_TABLES_NEWEST_FIRST if self.selection.hosting else _TABLES_NEWEST_FIRST
        tables = []
        for (key,) in self._db.execute(keys, self._values).fetchall():
            values = self._values | {"contest": key, "group": group, "count": count}
            if found := [*map(game_of_row, self._db.execute(query, values))]:
                tables.append((ScoreTable(**json.loads(key)), found))
        return tables

    def progress(self, table: ScoreTable, person: Person, count: int) -> list[StoredGame]:
        """List this person's latest ranked games, oldest first, with any from before keys."""
        if not (games := self._source("games")):
            return []
        own = f"SELECT * FROM {games} WHERE {ranking.OF_PERSON}"
        older = f"SELECT * FROM {games} WHERE {ranking.OF_NAME} AND person IS NULL"
        # With a bare `id`, SQLite would read back through everyone's games in the table.
        query = f"""SELECT {self._game_columns} FROM ({own} UNION ALL {older})
            ORDER BY +id DESC LIMIT :count"""
        values = {"contest": table.key, "group": Group.PEOPLE, "bot": None, "count": count}
        rows = self._db.execute(query, values | {"person": person.id, "name": person.name})
        return [*map(game_of_row, rows)][::-1]

    def standings(self) -> list[Standing]:
        """List everyone who has played a round, the most wins first."""
        if not (rounds := self._source("rounds")):
            return []
        query = f"""SELECT name, bot,
            sum(match_result IS 'won') AS wins, sum(match_result IS 'lost') AS losses,
            sum(round_result = 'won') AS rounds_won, sum(round_result = 'lost'),
            sum(round_result = 'draw'), '', {_PERSON} AS who
            FROM {rounds} WHERE {self._condition}
            GROUP BY who, bot ORDER BY wins DESC, losses, rounds_won DESC, name"""
        return [*map(Standing._make, self._db.execute(query, self._values))]

    def labels(self, names: Mapping[str | None, str]) -> dict[str | None, str]:
        """Give a label to each of these people, whose names are given.

        Everyone keeps the label of their last hosting, so that the lists of a lesson agree with
        its wall. Where people of different hostings have the same one, the latest to play keeps it.
        """
        wishes = {person: self._last_label(person) or (name, 0) for person, name in names.items()}
        in_order = sorted(names, key=lambda person: wishes[person][1], reverse=True)
        labels = distinct_labels([(names[person], wishes[person][0]) for person in in_order])
        return dict(zip(in_order, labels, strict=True))

    def _source(self, table: str) -> str | None:
        """Give what follows FROM, or None if that table cannot have any of the selection."""
        if not has_table(self._db, table):
            return None
        missing = missing_columns(self._db, table)
        if self.selection.hosting:
            # Left to itself, SQLite may prefer the index that has all the store's games in order.
            return None if missing else f"{table} INDEXED BY {table}_by_hosting"
        nulls = "".join(f", NULL AS {name}" for name in missing)
        return f"(SELECT *{nulls} FROM {table})"

    @property
    def _condition(self) -> str:
        conditions = ["TRUE"]
        if self.selection.hosting:
            conditions.append("hosting = :hosting")
        if self.selection.since is not None:
            conditions.append(f"{_TIME} >= :since")
        if self._hidden_until:
            conditions.append(f"is_shown({_PERSON}, {_TIME})")
        return " AND ".join(conditions)

    @property
    def _game_columns(self) -> str:
        chooser = f"CASE WHEN is_shown(chooser_person, {_TIME}) THEN chooser END"
        worked_out = {"person": _PERSON, "chooser": chooser}
        return ", ".join(worked_out.get(name, name) for name in COLUMNS)

    def _is_shown(self, person: str, time: int) -> bool:
        return time > self._hidden_until.get(person, -math.inf)

    def _person_called(self, name: str) -> str:
        """Say whose a game from before keys is: the host's, if they have played under its name."""
        host = Person.host(name)
        return host.id if self._last_label(host.id) else Person.called(name).id

    def _last_label(self, person: str | None) -> tuple[str, float] | None:
        """Find a person's latest label, and a number that is higher the later they played."""
        if person and person in self.selection.labels:
            return self.selection.labels[person], math.inf
        if not self._has_people:
            return None
        query = "SELECT label, id FROM people WHERE person = ?"
        found: tuple[str, float] | None = self._db.execute(query, (person,)).fetchone()
        return found
