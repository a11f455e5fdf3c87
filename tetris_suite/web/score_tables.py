"""Puts the answer to SCORES into the tables of the page of scores."""

from collections.abc import Iterator, Sequence

from tetris_suite.core.protocol import messages as m
from tetris_suite.core.protocol.enums import Ending
from tetris_suite.core.rules.modes import mode_named
from tetris_suite.screens.ranks import (
    RankedTable,
    deciding_figure,
    ranked_standings,
    ranked_tables,
)
from tetris_suite.web.messages import Json

GAMES_LISTED = 100


def scores_news(answer: Sequence[m.Answer], *, has_replays: bool) -> Iterator[Json]:
    """Yield a message for each table, with that of matches first, and then the page's note."""
    standings = ranked_standings(answer)
    tables = ranked_tables(answer)
    if standings:
        yield {"table": _matches_data(standings)}
    for table in tables:
        yield {"table": _games_data(table, has_replays=has_replays)}

    rankings = [line for line in answer if isinstance(line, m.Ranking)]
    for ranking in rankings:
        yield {"table": _tournament_data(ranking, answer)}

    notes = []
    if not (standings or tables or rankings):
        notes.append("No scores yet. A game is listed here once it has ended.")
    if any(len(table.games) >= GAMES_LISTED for table in tables):
        notes.append(f"A table lists its best {GAMES_LISTED} games.")
    if tables and not has_replays:
        notes.append("This game server does not give out replays.")
    yield {"note": " ".join(notes)}


def _matches_data(standings: list[tuple[int, m.Standing]]) -> Json:
    rows = []
    for rank, line in standings:
        rounds = f"{line.rounds_won}-{line.rounds_lost}"
        cells = (str(rank), _name(line), str(line.wins), str(line.losses), rounds)
        rows.append({"cells": cells, "replay": None})
    return {"title": "matches", "headings": ("#", "Name", "Won", "Lost", "Rounds"), "rows": rows}


def _tournament_data(ranking: m.Ranking, answer: Sequence[m.Answer]) -> Json:
    rows = [
        {"cells": (str(line.rank), line.name, line.figure), "replay": None}
        for line in answer
        if isinstance(line, m.Placing)
    ]
    return {"title": ranking.title, "headings": ("#", "Team", "Result"), "rows": rows}


def _games_data(table: RankedTable, *, has_replays: bool) -> Json:
    is_race = mode_named(table.table.mode).is_won_by_time
    rows = []
    for rank, game in table.games:
        figure = deciding_figure(game)
        if is_race and game.reason != Ending.FINISHED:
            figure = "unfinished"
        cells = (str(rank or "-"), _name(game), figure, str(game.rows))
        rows.append({"cells": cells, "replay": game.replay if has_replays else None})
    headings = ("#", "Name", "Time" if is_race else "Score", "Lines")
    return {"title": table.title, "headings": headings, "rows": rows}


def _name(line: m.Score | m.Standing) -> str:
    """Name a player so that no bot can pass for a person."""
    name = line.label or line.name
    return f"{name} (bot: {line.bot})" if line.bot else name
