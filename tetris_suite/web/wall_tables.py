"""The tables of the wall's leaderboard, and their order."""

from typing import NamedTuple

from tetris_suite.client import RoomInfo
from tetris_suite.client.listing import ReplyLine
from tetris_suite.core.protocol import messages as m
from tetris_suite.core.rules.ranking import shared_ranks
from tetris_suite.screens.ranks import RankedTable, deciding_figure, ranked_standings, ranked_tables
from tetris_suite.screens.room_wording import is_solo
from tetris_suite.web.messages import Json

_LEADERS_SHOWN = 5


class LiveScore(NamedTuple):
    """This is the score on someone's board now. An empty seat has no label."""

    label: str
    score: int


def leaderboard(
    stored: list[ReplyLine], live: list[LiveScore], hosts_room: RoomInfo | None
) -> list[Json]:
    """Make tables of an answer to SCORES, and of the boards that are being played.

    The wall always shows the first, so that is the lesson's own: the host's kind of game if anyone
    has finished one, and otherwise whichever has the most people in it.
    """
    ranked = sorted(ranked_tables(stored), key=lambda each: _precedence(each, hosts_room))
    tables = [_games_table(each) for each in ranked]
    tables = [table for table in tables if table["rows"]]

    matches = _matches_table(stored)
    if matches["rows"]:
        is_lesson_of_matches = hosts_room is not None and not is_solo(hosts_room)
        tables.insert(0 if is_lesson_of_matches else 1, matches)
    tables[:0] = _tournament_tables(stored)
    leaders = _leaders_table(live)
    if leaders["rows"]:
        tables.insert(1, leaders)
    return tables


def _precedence(ranked: RankedTable, hosts_room: RoomInfo | None) -> tuple[bool, bool, int]:
    """Return a key by which people come before bots, the host's game first, and then the larger."""
    _, best = ranked.games[0]
    hosts_game = (hosts_room.rules, hosts_room.mode) if hosts_room else None
    is_another_game = (ranked.table.rules, ranked.table.mode) != hosts_game
    return bool(best.bot), is_another_game, -len(ranked.games)


def _games_table(ranked: RankedTable) -> Json:
    rows = [_row(rank, game, deciding_figure(game)) for rank, game in ranked.games if rank]
    return {"title": f"Today: {ranked.title}", "rows": rows}


def _matches_table(stored: list[ReplyLine]) -> Json:
    finished = [each for each in stored if isinstance(each, m.Standing) and each.wins + each.losses]
    rows = [
        _row(rank, standing, f"{standing.wins}-{standing.losses}")
        for rank, standing in ranked_standings(finished)
    ]
    return {"title": "Today: matches won and lost", "rows": rows}


def _tournament_tables(stored: list[ReplyLine]) -> list[Json]:
    """Return a tournament's standings, if the scores are those of one."""
    rows = [
        {"rank": each.rank, "label": each.name, "isBot": False, "figure": each.figure}
        for each in stored
        if isinstance(each, m.Placing)
    ]
    return [
        {"title": each.title, "rows": rows, "tournament": "final" if each.final else "running"}
        for each in stored
        if isinstance(each, m.Ranking)
    ]


def _leaders_table(live: list[LiveScore]) -> Json:
    scoring = [each for each in live if each.label and each.score]
    leaders = sorted(scoring, key=lambda each: -each.score)[:_LEADERS_SHOWN]
    ranks = shared_ranks(each.score for each in leaders)
    rows = [
        {"rank": rank, "label": label, "isBot": False, "figure": str(score)}
        for rank, (label, score) in zip(ranks, leaders, strict=True)
    ]
    return {"title": "On the boards now", "rows": rows}


def _row(rank: int, line: m.Score | m.Standing, figure: str) -> Json:
    label = line.label or line.name
    return {"rank": rank, "label": label, "isBot": bool(line.bot), "figure": figure}
