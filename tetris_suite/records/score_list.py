"""What `tetris scores` lists: read from a store, or from an engine's answer to SCORES."""

import json
from collections.abc import Iterable
from typing import NamedTuple

from tetris_suite.core.protocol import messages as m
from tetris_suite.records.games import Group, MatchRecord, ScoreTable, StoredGame, title
from tetris_suite.records.score_reader import ScoreReader


class ListedTable(NamedTuple):
    """A listed table has the best games of people, or else those of bots."""

    table: ScoreTable
    games: list[StoredGame]


class ScoreList(NamedTuple):
    """A score list has people's tables, then bots' tables, and the records of matches."""

    tables: list[ListedTable]
    standings: list[MatchRecord]

    @classmethod
    def read(
        cls, reader: ScoreReader, top: int, groups: Iterable[Group] = tuple(Group)
    ) -> "ScoreList":
        """Read the `top` games of each table, and label everyone so that namesakes differ."""
        tables = _best_tables(reader, top, groups)
        standings = reader.standings()

        names = {}
        for listed in tables:
            for game in listed.games:
                names[game.person] = game.name
        for record in standings:
            names[record.person] = record.name
        labels = reader.labels(names)

        for listed in tables:
            listed.games[:] = [game._replace(label=labels[game.person]) for game in listed.games]
        return cls(tables, [record._replace(label=labels[record.person]) for record in standings])

    @classmethod
    def of_messages(cls, messages: Iterable[m.EngineMessage]) -> "ScoreList":
        """Read an engine's answer. Raise ValueError if a table's settings or a seed is wrong."""
        tables: list[ListedTable] = []
        standings = []
        for message in messages:
            match message:
                case m.Table(rules=rules, mode=mode, chooser=chooser, settings=settings):
                    table = ScoreTable(rules, mode, chooser, _settings(settings))
                    tables.append(ListedTable(table, games=[]))
                case m.Score() if tables:
                    game = StoredGame(**vars(message))
                    label = message.label or message.name
                    tables[-1].games.append(game._replace(seed=int(message.seed), label=label))
                case m.Standing():
                    record = MatchRecord(**vars(message))
                    standings.append(record._replace(label=message.label or message.name))
        return cls([listed for listed in tables if listed.games], standings)

    def messages(self) -> list[m.Answer]:
        """Give the list as the lines of an answer to SCORES."""
        lines: list[m.Answer] = []
        for table, games in self.tables:
            settings = json.dumps(table.settings)
            lines.append(m.Table(title(table), table.rules, table.mode, table.chooser, settings))
            for game in games:
                fields = game.public_fields()
                fields["seed"] = str(game.seed)
                lines.append(m.Score(**fields))
        for record in self.standings:
            lines.append(m.Standing(**record.public_fields()))
        return lines


def _best_tables(reader: ScoreReader, top: int, groups: Iterable[Group]) -> list[ListedTable]:
    """List people's tables and then bots'. Games without a rank fill any rows that are left."""
    of_people: dict[str, ListedTable] = {}
    of_bots: dict[str, ListedTable] = {}
    seen = set()
    for group in groups:
        for table, games in reader.best(top, group):
            key = table.key
            for game in games:
                player = (key, game.person, game.bot)
                if reader.selection.one_each and player in seen:
                    continue
                seen.add(player)
                tables = of_bots if game.bot else of_people
                listed = tables.setdefault(key, ListedTable(table, games=[]))
                if len(listed.games) < top:
                    listed.games.append(game)
    return [*of_people.values(), *of_bots.values()]


def _settings(text: str) -> dict[str, object]:
    try:
        settings = json.loads(text)
    except RecursionError:
        settings = None
    if not isinstance(settings, dict):
        raise ValueError("a table's settings are not a JSON object")
    return settings
