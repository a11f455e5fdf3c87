import json
import textwrap
from typing import Any

import click

from tetris_suite.base.command_hints import program
from tetris_suite.base.paths import data_folder
from tetris_suite.base.setting_types import Number
from tetris_suite.base.text import printable
from tetris_suite.cli import options
from tetris_suite.cli.fitted_table import fitted_table, line_width
from tetris_suite.protocol.enums import Ending
from tetris_suite.storage.ranking import Group
from tetris_suite.storage.replay_folder import ReplayFolder
from tetris_suite.storage.rounds import Standing
from tetris_suite.storage.score_text import title, who
from tetris_suite.storage.scores import ScoreStore, ScoreTable, StoredGame
from tetris_suite.ui.durations import format_duration


@click.command("scores")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@options.checked("--top", Number(1, 1_000_000, whole=True), 10, "Games to list in each table.")
def command(as_json: bool, top: int) -> None:
    store = ScoreStore(data_folder())
    store.add_unsaved()
    tables, standings = _listed(store, top), store.standings()
    if as_json:
        versus = [standing._asdict() for standing in standings]
        click.echo(json.dumps({"tables": _json_tables(tables, top), "versus": versus}, indent=2))
    elif tables or standings:
        replays = ReplayFolder(data_folder()).newest_first()
        numbers = {path.name: number for number, path in enumerate(replays, 1)}
        parts = [_table(contest, games, numbers) for contest, games in tables]
        parts += [_versus(standings)] * bool(standings)
        parts += [f"To watch a replay: {program()} replay NUMBER"] * bool(tables and replays)
        click.echo("\n\n".join(parts))
    else:
        click.echo(f"No scores yet. Play a game: {program()} play")
        click.echo("A game that you join is stored on its host's machine.")


def _listed(store: ScoreStore, top: int) -> list[tuple[ScoreTable, list[StoredGame]]]:
    """People's tables, and then bots'. Games that have no rank fill any rows that are left."""
    found: dict[tuple[bool, str], tuple[ScoreTable, list[StoredGame]]] = {}
    for group in Group:
        for contest, games in store.best(top, group):
            for game in games:
                found.setdefault((bool(game.bot), contest.key), (contest, []))[1].append(game)
    in_order = sorted(found.values(), key=lambda entry: bool(entry[1][0].bot))
    return [(contest, games[:top]) for contest, games in in_order]


def _json_tables(
    tables: list[tuple[ScoreTable, list[StoredGame]]], top: int
) -> list[dict[str, Any]]:
    """One for each setup, in which the games that have no place follow the people's."""
    found: dict[str, dict[str, Any]] = {}
    for contest, games in tables:
        listed = found.setdefault(contest.key, {**contest._asdict(), "games": []})["games"]
        for rank, game in enumerate(games[: top - len(listed)], len(listed) + 1):
            listed.append({"rank": rank, "ranked": game.group is Group.PEOPLE, **game._asdict()})
    return list(found.values())


def _table(contest: ScoreTable, games: list[StoredGame], replay_numbers: dict[str, int]) -> str:
    has_choosers = any(game.chooser for game in games)
    rows = [
        (
            f"{'-' if game.group is Group.UNRANKED else rank:>4}",
            who(game.name, game.bot),
            *[game.chooser or ""] * has_choosers,
            *(game.score, game.rows, game.level),
            "unfinished"
            if contest.is_race and game.reason != Ending.FINISHED
            else format_duration(game.time_ms, exact=contest.is_race),
            game.date[:10],
            f"{replay_numbers.get(game.replay or '', ''):>6}",
        )
        for rank, game in enumerate(games, 1)
    ]
    names = ("Name", *["Chooser"] * has_choosers)
    headings = ("Rank", *names, "Score", "Lines", "Level", "Time", "Date", "Replay")
    heading = "bots: " * bool(games[0].bot) + printable(title(contest))
    heading = textwrap.fill(heading, line_width(), break_on_hyphens=False)
    return f"{heading}\n{fitted_table(headings, rows, names)}"


def _versus(standings: list[Standing]) -> str:
    rows = [(who(name, bot), *counts) for name, bot, *counts in standings]
    headings = ("Name", "Wins", "Losses", "Rounds won", "Rounds lost", "Rounds drawn")
    return f"versus and duels\n{fitted_table(headings, rows, ['Name'])}"
