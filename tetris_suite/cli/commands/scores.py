import json

import click

from tetris_suite.base.command_hints import program
from tetris_suite.base.paths import data_folder
from tetris_suite.base.setting_types import Number, spell
from tetris_suite.base.tables import table
from tetris_suite.base.text import printable
from tetris_suite.cli import options
from tetris_suite.protocol.enums import Ending
from tetris_suite.storage.ranking import Group
from tetris_suite.storage.rounds import Standing
from tetris_suite.storage.scores import ScoreStore, ScoreTable, StoredGame
from tetris_suite.ui.durations import format_duration


@click.command("scores")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@options.checked("--top", Number(1, 1_000_000, whole=True), 10, "Games to list in each table.")
def command(as_json: bool, top: int) -> None:
    store = ScoreStore(data_folder())
    store.add_unsaved()
    tables, standings = store.best(top) + store.best(top, Group.BOTS), store.standings()
    if as_json:
        found = [
            {
                **contest._asdict(),
                "games": [{"rank": n, **game._asdict()} for n, game in enumerate(games, 1)],
            }
            for contest, games in tables
        ]
        versus = [standing._asdict() for standing in standings]
        click.echo(json.dumps({"tables": found, "versus": versus}, indent=2))
    elif tables or standings:
        parts = [_table(contest, games) for contest, games in tables]
        click.echo("\n\n".join([*parts, *[_versus(standings)] * bool(standings)]))
    else:
        click.echo(f"No scores yet. Play a game: {program()} play")
        click.echo("A game that you join is stored on its host's machine.")


def _table(contest: ScoreTable, games: list[StoredGame]) -> str:
    chooser = "no chooser" if contest.chooser == "none" else f"chooser: {contest.chooser}"
    changed = [f"{name} {spell(value)}" for name, value in contest.settings.items()]
    title = ", ".join([f"{contest.rules} {contest.mode}", chooser, *changed])
    has_choosers = any(game.chooser for game in games)
    rows = [
        (
            rank,
            _who(game.name, game.bot),
            *[game.chooser or ""] * has_choosers,
            *(game.score, game.rows, game.level),
            "unfinished"
            if contest.is_race and game.reason != Ending.FINISHED
            else format_duration(game.time_ms, exact=contest.is_race),
            game.date[:10],
            game.replay or "",
        )
        for rank, game in enumerate(games, 1)
    ]
    names = ("Name", *["Chooser"] * has_choosers)
    headings = ("Rank", *names, "Score", "Lines", "Level", "Time", "Date", "Replay")
    return f"{printable(title)}\n{table(headings, rows)}"


def _versus(standings: list[Standing]) -> str:
    rows = [(_who(name, bot), *counts) for name, bot, *counts in standings]
    headings = ("Name", "Wins", "Losses", "Rounds won", "Rounds lost", "Rounds drawn")
    return f"versus and duels\n{table(headings, rows)}"


def _who(name: object, bot: object) -> str:
    return f"{name} (bot: {bot})" if bot else str(name)
