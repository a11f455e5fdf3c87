"""What `tetris scores` lists: read from a store, or from an engine's answer to SCORES."""

import json
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from tetris_suite.core.protocol import messages as m
from tetris_suite.records.games import ScoreTable, StoredGame
from tetris_suite.records.ranking import Group
from tetris_suite.records.rounds import Standing
from tetris_suite.records.score_reader import ScoreReader
from tetris_suite.records.score_text import title


class ScoreList(NamedTuple):
    """People's tables, and then bots'. Games that have no rank fill any rows that are left."""

    tables: list[tuple[ScoreTable, list[StoredGame]]]
    standings: list[Standing]

    @classmethod
    def read(
        cls, reader: ScoreReader, top: int, groups: Iterable[Group] = tuple(Group)
    ) -> "ScoreList":
        found: dict[tuple[bool, str], tuple[ScoreTable, list[StoredGame]]] = {}
        listed = set()
        for group in groups:
            for table, games in reader.best(top, group):
                key = table.key
                for game in games:
                    if not (reader.selection.one_each and (key, game.person, game.bot) in listed):
                        found.setdefault((bool(game.bot), key), (table, []))[1].append(game)
                    listed.add((key, game.person, game.bot))
        in_order = sorted(found.values(), key=lambda entry: bool(entry[1][0].bot))
        tables = [(table, games[:top]) for table, games in in_order]
        standings = reader.standings()

        names = {game.person: game.name for _, games in tables for game in games}
        labels = reader.labels(names | {standing.person: standing.name for standing in standings})
        return cls(
            [(t, [g._replace(label=labels[g.person]) for g in games]) for t, games in tables],
            [standing._replace(label=labels[standing.person]) for standing in standings],
        )

    @classmethod
    def of_messages(cls, messages: Iterable[m.EngineMessage]) -> "ScoreList":
        """Raises ValueError."""
        tables: list[tuple[ScoreTable, list[StoredGame]]] = []
        standings = []
        for message in messages:
            match message:
                case m.Table(_, rules, mode, chooser, settings):
                    tables.append((ScoreTable(rules, mode, chooser, _settings(settings)), []))
                case m.Score() if tables:
                    game = StoredGame(**vars(message))
                    label = message.label or message.name
                    tables[-1][1].append(game._replace(seed=int(message.seed), label=label))
                case m.Standing():
                    label = message.label or message.name
                    standings.append(Standing(**vars(message))._replace(label=label))
        return cls([(table, games) for table, games in tables if games], standings)

    def messages(self) -> list[m.Answer]:
        lines: list[m.Answer] = []
        for table, games in self.tables:
            settings = json.dumps(table.settings)
            lines.append(m.Table(title(table), table.rules, table.mode, table.chooser, settings))
            for game in games:
                lines.append(replace(m.Score(**game.public_fields()), seed=str(game.seed)))
        return lines + [m.Standing(**standing.public_fields()) for standing in self.standings]


def _settings(text: str) -> dict[str, object]:
    try:
        settings = json.loads(text)
    except RecursionError:
        settings = None
    if not isinstance(settings, dict):
        raise ValueError("a table's settings are not a JSON object")
    return settings
