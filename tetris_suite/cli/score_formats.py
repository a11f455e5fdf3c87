"""A list of scores in the three forms that `tetris scores` prints: text, JSON and CSV."""

import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

from tetris_suite.base.command_hints import program
from tetris_suite.base.text import format_duration, printable
from tetris_suite.cli.fitted_table import fitted_table, line_width
from tetris_suite.core.protocol.enums import Ending
from tetris_suite.core.rules.ranking import shared_ranks
from tetris_suite.records.games import Group, MatchRecord, ScoreTable, StoredGame, title, who
from tetris_suite.records.score_list import ScoreList

_VERSUS_TITLE = "versus and duels"
_VERSUS_HEADINGS = ("Name", "Wins", "Losses", "Rounds won", "Rounds lost", "Rounds drawn")
_CSV_HEADINGS = (
    "table",
    "rank",
    "name",
    "bot",
    "chooser",
    "score",
    "lines",
    "level",
    "pieces",
    "seconds",
    "reason",
    "date",
    "wins",
    "losses",
    "rounds_won",
    "rounds_lost",
    "rounds_drawn",
)


def _heading(table: ScoreTable, games: Sequence[StoredGame]) -> str:
    """Name a table. Its games are all by people, or all by bots."""
    heading = printable(title(table))
    if games[0].bot:
        return f"bots: {heading}"
    return heading


# Text


def as_text(scores: ScoreList, replay_numbers: Mapping[str, int] | None) -> str:
    """Lay the scores out for a terminal. `replay_numbers` is None for another machine's."""
    parts = [_games_as_text(table, games, replay_numbers) for table, games in scores.tables]
    if scores.standings:
        parts.append(_standings_as_text(scores.standings))
    if scores.tables and replay_numbers:
        parts.append(f"To watch a replay: {program()} replay NUMBER")
    return "\n\n".join(parts)


def _games_as_text(
    table: ScoreTable, games: Sequence[StoredGame], replay_numbers: Mapping[str, int] | None
) -> str:
    has_choosers = any(game.chooser for game in games)
    rows = []
    for rank, game in zip(table.ranks_of(games), games, strict=True):
        shown_rank = rank or "-"
        row: dict[str, object] = {"Rank": f"{shown_rank:>4}", "Name": who(game.label, game.bot)}
        if has_choosers:
            row["Chooser"] = game.chooser or ""
        row["Score"] = game.score
        row["Lines"] = game.rows
        row["Level"] = game.level
        row["Time"] = _time_taken(table, game)
        row["Date"] = game.date[: len("YYYY-MM-DD")]
        if replay_numbers is not None:
            number = replay_numbers.get(game.replay or "", "")
            row["Replay"] = f"{number:>6}"
        rows.append(row)

    heading = textwrap.fill(_heading(table, games), line_width(), break_on_hyphens=False)
    cells = [list(row.values()) for row in rows]
    body = fitted_table(headings=list(rows[0]), rows=cells, shortened=["Name", "Chooser"])
    return f"{heading}\n{body}"


def _time_taken(table: ScoreTable, game: StoredGame) -> str:
    if table.is_race and game.reason != Ending.FINISHED:
        return "unfinished"
    return format_duration(game.time_ms, exact=table.is_race)


def _standings_as_text(standings: Sequence[MatchRecord]) -> str:
    rows = [[who(standing.label, standing.bot), *standing.counts] for standing in standings]
    body = fitted_table(_VERSUS_HEADINGS, rows, shortened=["Name"])
    return f"{_VERSUS_TITLE}\n{body}"


# JSON


def as_json(scores: ScoreList, top: int) -> dict[str, Any]:
    """Return the scores as JSON values, with `top` games at most in each table.

    Here the bots have no table of their own. Their games follow the people's, and are not ranked.
    """
    tables: dict[str, dict[str, Any]] = {}
    for table, games in scores.tables:
        entry = tables.setdefault(table.key, {**table._asdict(), "games": []})
        listed = entry["games"]
        for game in games[: top - len(listed)]:
            is_ranked = game.group is Group.PEOPLE and table.ranks(game)
            listed.append({"rank": len(listed) + 1, "ranked": is_ranked, **game.public_fields()})
    versus = [standing.public_fields() for standing in scores.standings]
    return {"tables": list(tables.values()), "versus": versus}


# CSV


def as_csv(scores: ScoreList) -> list[Sequence[object]]:
    """Return the scores as the rows of one sheet, headings first."""
    records = []
    for table, games in scores.tables:
        heading = _heading(table, games)
        for rank, game in zip(table.ranks_of(games), games, strict=True):
            records.append(_game_record(heading, rank, game))
    ranks = shared_ranks((standing.wins, standing.losses) for standing in scores.standings)
    for rank, standing in zip(ranks, scores.standings, strict=True):
        records.append(_standing_record(rank, standing))

    rows: list[Sequence[object]] = [_CSV_HEADINGS]
    for record in records:
        rows.append([record.get(column) for column in _CSV_HEADINGS])
    return rows


def _game_record(heading: str, rank: int | None, game: StoredGame) -> dict[str, object]:
    return {
        "table": heading,
        "rank": rank,
        "name": game.label,
        "bot": game.bot,
        "chooser": game.chooser,
        "score": game.score,
        "lines": game.rows,
        "level": game.level,
        "pieces": game.pieces,
        "seconds": game.time_ms / 1000,
        "reason": game.reason,
        "date": game.date,
    }


def _standing_record(rank: int, standing: MatchRecord) -> dict[str, object]:
    return {
        "table": _VERSUS_TITLE,
        "rank": rank,
        "name": standing.label,
        "bot": standing.bot,
        "wins": standing.wins,
        "losses": standing.losses,
        "rounds_won": standing.rounds_won,
        "rounds_lost": standing.rounds_lost,
        "rounds_drawn": standing.rounds_drawn,
    }
