"""Finished games on one board, and the tables in which they compete."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from tetris_suite.core.rules.modes import MODES
from tetris_suite.core.rules.settings import Settings
from tetris_suite.records import ranking
from tetris_suite.records.ranking import Group

LIST_FIELDS = ("clears", "splits")
"""The store has these as JSON."""
_PRIVATE_FIELDS = ("person", "chooser_person", "hosting")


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
    """The label of the last one."""
    clears: tuple[int, ...] | None = None
    """This and the next two are as in Result. None in a game that an older release stored."""
    spins: int | None = None
    splits: tuple[int, ...] | None = None
    person: str | None = None
    """The player's `Person.id`. None in a game from before there were keys."""
    chooser_person: str | None = None
    hosting: str | None = None
    label: str = ""
    """The player's. It is stored once for each person, not with each game."""

    @property
    def group(self) -> Group:
        return ranking.group(self.reason, self.pieces, self.bot)

    @property
    def merit(self) -> int:
        return ranking.merit(self.reason, self.time_ms, self.score)

    def public_fields(self) -> dict[str, Any]:
        """Give all that may be shown, which the hashes of people may not."""
        return {key: value for key, value in self._asdict().items() if key not in _PRIVATE_FIELDS}


COLUMNS = tuple(name for name in StoredGame._fields if name != "label")


def game_of_row(row: Sequence[Any]) -> StoredGame:
    """Read a row that has COLUMNS."""
    values = dict(zip(COLUMNS, row, strict=True))
    for name in LIST_FIELDS:
        if values[name] is not None:
            values[name] = tuple(map(int, json.loads(values[name])))
    return StoredGame(**values)
