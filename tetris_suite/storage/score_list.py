"""What `tetris scores` lists: read from a store, or from an engine's answer to SCORES."""

import json
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from tetris_suite.protocol import messages as m
from tetris_suite.storage.ranking import Group
from tetris_suite.storage.rounds import Standing
from tetris_suite.storage.score_text import title
from tetris_suite.storage.scores import ScoreStore, ScoreTable, StoredGame


class ScoreList(NamedTuple):
    """People's tables, and then bots'. Games that have no rank fill any rows that are left."""

    tables: list[tuple[ScoreTable, list[StoredGame]]]
    standings: list[Standing]

    @classmethod
    def read(cls, store: ScoreStore, top: int, since: int | None, one_each: bool) -> "ScoreList":
        found: dict[tuple[bool, str], tuple[ScoreTable, list[StoredGame]]] = {}
        listed = set()
        for group in Group:
            for table, games in store.best(top, group, since, one_each):
                key = table.key
                for game in games:
                    if not (one_each and (key, game.name, game.bot) in listed):
                        found.setdefault((bool(game.bot), key), (table, []))[1].append(game)
                    listed.add((key, game.name, game.bot))
        in_order = sorted(found.values(), key=lambda entry: bool(entry[1][0].bot))
        return cls([(table, games[:top]) for table, games in in_order], store.standings(since))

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
                    tables[-1][1].append(
                        StoredGame(**vars(message))._replace(seed=int(message.seed))
                    )
                case m.Standing():
                    standings.append(Standing(**vars(message)))
        return cls([(table, games) for table, games in tables if games], standings)

    def messages(self) -> list[m.Answer]:
        lines: list[m.Answer] = []
        for table, games in self.tables:
            settings = json.dumps(table.settings)
            lines.append(m.Table(title(table), table.rules, table.mode, table.chooser, settings))
            for game in games:
                lines.append(replace(m.Score(**game._asdict()), seed=str(game.seed)))
        return lines + [m.Standing(**standing._asdict()) for standing in self.standings]


def _settings(text: str) -> dict[str, object]:
    try:
        settings = json.loads(text)
    except RecursionError:
        settings = None
    if not isinstance(settings, dict):
        raise ValueError("a table's settings are not a JSON object")
    return settings
