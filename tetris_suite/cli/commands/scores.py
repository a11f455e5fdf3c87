import json

import click

from tetris_suite.base.command_hints import program
from tetris_suite.base.paths import data_folder
from tetris_suite.base.setting_types import Number, spell
from tetris_suite.base.tables import table
from tetris_suite.base.text import printable
from tetris_suite.cli import options
from tetris_suite.protocol.enums import Ending
from tetris_suite.storage.scores import ScoreStore, ScoreTable, StoredGame
from tetris_suite.ui.durations import format_duration


@click.command("scores")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@options.checked("--top", Number(1, 1_000_000, whole=True), 10, "Games to list in each table.")
def command(as_json: bool, top: int) -> None:
    store = ScoreStore(data_folder())
    store.add_unsaved()
    tables = store.best(top)
    if as_json:
        found = [
            {
                **contest._asdict(),
                "games": [{"rank": n, **game._asdict()} for n, game in enumerate(games, 1)],
            }
            for contest, games in tables
        ]
        click.echo(json.dumps({"tables": found}, indent=2))
    elif tables:
        click.echo("\n\n".join(_table(contest, games) for contest, games in tables))
    else:
        click.echo(f"No scores yet. Play a game: {program()} play")


def _table(contest: ScoreTable, games: list[StoredGame]) -> str:
    chooser = "no chooser" if contest.chooser == "none" else f"chooser: {contest.chooser}"
    changed = [f"{name} {spell(value)}" for name, value in contest.settings.items()]
    title = ", ".join([f"{contest.rules} {contest.mode}", chooser, *changed])
    rows = [
        (
            rank,
            game.name + (f" (bot: {game.bot})" if game.bot else ""),
            *(game.score, game.rows, game.level),
            "unfinished"
            if contest.is_race and game.reason != Ending.FINISHED
            else format_duration(game.time_ms, exact=contest.is_race),
            game.date[:10],
            game.replay or "",
        )
        for rank, game in enumerate(games, 1)
    ]
    headings = ("Rank", "Name", "Score", "Lines", "Level", "Time", "Date", "Replay")
    return f"{printable(title)}\n{table(headings, rows)}"
