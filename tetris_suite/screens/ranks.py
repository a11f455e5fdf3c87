"""This module ranks an engine's answer to SCORES, which has each table in order, but no ranks."""

from collections.abc import Iterable
from typing import NamedTuple

from tetris_suite.base.text import format_duration
from tetris_suite.core.protocol import messages as m
from tetris_suite.core.protocol.enums import Ending
from tetris_suite.core.rules.modes import mode_named
from tetris_suite.core.rules.ranking import has_rank, shared_ranks


class RankedTable(NamedTuple):
    """A ranked table has the games of people, or else those of bots."""

    table: m.Table
    games: list[tuple[int | None, m.Score]]
    """Each game follows its rank. Those without one come last, and there is at least one game."""

    @property
    def title(self) -> str:
        """The title leaves out that there is no chooser, as most tables have none."""
        title = self.table.title.replace(", no chooser", "", 1)
        _, first = self.games[0]
        return f"bots: {title}" if first.bot else title


def ranked_tables(answer: Iterable[object]) -> list[RankedTable]:
    """Return the tables among the lines of an answer."""
    tables: list[tuple[m.Table, list[m.Score]]] = []
    for line in answer:
        if isinstance(line, m.Table):
            tables.append((line, []))
        elif isinstance(line, m.Score) and tables:
            _, games = tables[-1]
            games.append(line)
    return [_ranked(table, games) for table, games in tables if games]


def ranked_standings(answer: Iterable[object]) -> list[tuple[int, m.Standing]]:
    """Return the players of matches among the lines of an answer, each after their rank."""
    standings = [line for line in answer if isinstance(line, m.Standing)]
    ranks = shared_ranks((standing.wins, standing.losses) for standing in standings)
    return list(zip(ranks, standings, strict=True))


def deciding_figure(game: m.Score) -> str:
    """Return what a game is ranked by: its time if it reached a goal, or else its score."""
    if game.reason == Ending.FINISHED:
        return format_duration(game.time_ms, exact=True)
    return str(game.score)


def _ranked(table: m.Table, games: list[m.Score]) -> RankedTable:
    mode = mode_named(table.mode)
    with_rank = []
    without_rank = []
    for game in games:
        if has_rank(mode, reason=game.reason, pieces=game.pieces):
            with_rank.append(game)
        else:
            without_rank.append((None, game))
    # Two times that are shown alike are equal, whatever their thousandths.
    ranks = shared_ranks(deciding_figure(game) for game in with_rank)
    return RankedTable(table, [*zip(ranks, with_rank, strict=True), *without_rank])
