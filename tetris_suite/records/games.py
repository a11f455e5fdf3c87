"""What the score store holds: games on one board, the tables they compete in, and rounds.

A game is ranked within its table and its group, by one number that is called its merit. `schema`
has the group and the merit in SQL as well, for the store's indexes.
"""

import json
from collections.abc import Sequence
from enum import IntEnum
from typing import Any, NamedTuple

from tetris_suite.base.setting_types import spell
from tetris_suite.core.protocol.enums import Ending
from tetris_suite.core.rules.modes import mode_named
from tetris_suite.core.rules.ranking import FEWEST_PIECES, has_rank, shared_ranks
from tetris_suite.core.rules.settings import Settings

MERIT_OF_FINISHING = 2**62
"""A game that reached its goal has this merit less its time, which is more than any score."""
LEAST_MERIT_OF_FINISHING = MERIT_OF_FINISHING // 2
LIST_FIELDS = ("clears", "splits")
"""The store has these fields of a game as JSON."""

_PRIVATE_FIELDS = ("person", "chooser_person", "hosting")


class Group(IntEnum):
    """Within a table, a game competes only with those of its own group."""

    PEOPLE = 0
    BOTS = 1
    UNRANKED = 2

    @classmethod
    def of(cls, reason: str, pieces: int, bot: str | None) -> "Group":
        """Find the group of a game that ended for this reason, after this many pieces."""
        if reason == Ending.QUIT and pieces < FEWEST_PIECES:
            return cls.UNRANKED
        if bot is None:
            return cls.PEOPLE
        return cls.BOTS


class ScoreTable(NamedTuple):
    """A table holds the games that were played with the same settings and kind of chooser."""

    rules: str
    mode: str
    chooser: str
    """This is `none`, `human`, `mixed`, or `bot` and its skill."""
    settings: dict[str, object]
    """Only settings that are not the default are here, so a new setting splits no old table."""

    @classmethod
    def of(cls, settings: Settings, chooser: str) -> "ScoreTable":
        """Find the table of a game with these settings and this kind of chooser."""
        return cls(settings.rules, settings.mode, chooser, settings.changes())

    @property
    def key(self) -> str:
        """The text that stands for this table in the store's `contest` column."""
        return json.dumps(self._asdict(), sort_keys=True)

    @property
    def is_race(self) -> bool:
        """The best game here is the quickest, and not the one with the highest score."""
        return mode_named(self.mode).is_won_by_time

    def ranks(self, game: "StoredGame") -> bool:
        """Tell whether this game has a rank here. A race that was not finished has none."""
        return has_rank(mode_named(self.mode), reason=game.reason, pieces=game.pieces)

    def ranks_of(self, best_first: Sequence["StoredGame"]) -> list[int | None]:
        """Give each of this table's games its rank, if it has one. Equal results share theirs."""
        ranks = shared_ranks(game.merit for game in best_first)
        return [
            rank if self.ranks(game) else None for rank, game in zip(ranks, best_first, strict=True)
        ]


class StoredGame(NamedTuple):
    """A stored game is one finished game on one board.

    The fields from `chooser` on were added to the format later, so a stored row may lack them.
    """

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
    """This is the label of the game's last chooser."""
    clears: tuple[int, ...] | None = None
    """This field and the next two are as in the protocol's RESULT."""
    spins: int | None = None
    splits: tuple[int, ...] | None = None
    person: str | None = None
    """This is the player's `Person.id`."""
    chooser_person: str | None = None
    hosting: str | None = None
    label: str = ""
    """The player's label is stored once for each person, and not with each game."""

    @property
    def group(self) -> Group:
        return Group.of(self.reason, self.pieces, self.bot)

    @property
    def merit(self) -> int:
        """The number by which games are ranked, highest first. The score orders equals."""
        if self.reason == Ending.FINISHED:
            return MERIT_OF_FINISHING - self.time_ms
        return self.score

    def public_fields(self) -> dict[str, Any]:
        """Give the fields that may be shown. The hashes of people are not among them."""
        return {key: value for key, value in self._asdict().items() if key not in _PRIVATE_FIELDS}


class StoredBoard(NamedTuple):
    """A stored board is how one board did in one round of a match."""

    round_id: str
    board: int
    date: str
    game: str
    """This is `versus`, `duel turns` or `duel live`."""
    rules: str
    mode: str
    name: str
    bot: str | None
    chooser: str | None
    round_result: str
    match_result: str | None
    """This is None unless the round ended the match for this board."""
    score: int
    rows: int
    attack: int
    pieces: int
    time_ms: int
    replay: str | None
    person: str | None = None
    """This field and the next two are as in a StoredGame."""
    hosting: str | None = None
    label: str = ""


class Removal(NamedTuple):
    """The admin removed this person at this Unix time. Guests see nothing that they had played."""

    person: str
    time: int


class MatchRecord(NamedTuple):
    """A match record sums up one person's stored boards. `wins` and `losses` count matches."""

    name: str
    bot: str | None
    wins: int
    losses: int
    rounds_won: int
    rounds_lost: int
    rounds_drawn: int
    label: str = ""
    person: str | None = None

    def public_fields(self) -> dict[str, Any]:
        """Give the fields that may be shown. The person's hash is not among them."""
        return {name: value for name, value in self._asdict().items() if name != "person"}

    @property
    def counts(self) -> tuple[int, ...]:
        """The five numbers, in the order in which a table shows them."""
        return self.wins, self.losses, self.rounds_won, self.rounds_lost, self.rounds_drawn


GAME_COLUMNS = tuple(name for name in StoredGame._fields if name != "label")
BOARD_COLUMNS = tuple(name for name in StoredBoard._fields if name != "label")


def game_of_row(row: Sequence[Any]) -> StoredGame:
    """Read a row of the store that has GAME_COLUMNS."""
    values = dict(zip(GAME_COLUMNS, row, strict=True))
    for name in LIST_FIELDS:
        if values[name] is not None:
            values[name] = tuple(int(number) for number in json.loads(values[name]))
    return StoredGame(**values)


def title(table: ScoreTable) -> str:
    """Name a table, as in `classic sprint, no chooser, width 8`."""
    parts = [f"{table.rules} {table.mode}"]
    if table.chooser == "none":
        parts.append("no chooser")
    else:
        parts.append(f"chooser: {table.chooser}")
    for name, value in table.settings.items():
        parts.append(f"{name} {spell(value)}")
    return ", ".join(parts)


def who(label: str, bot: str | None) -> str:
    """Name a player in a list of scores, so that no bot can pass for a person."""
    if bot:
        return f"{label} (bot: {bot})"
    return label
