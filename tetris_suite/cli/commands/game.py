from pathlib import Path

import click

from tetris_suite.launcher.supervisor import exit_on_signals
from tetris_suite.match import game_jobs


@click.command("game", hidden=True)
@click.argument("folder", type=click.Path(path_type=Path))
@click.argument("config")
def command(folder: Path, config: str) -> None:
    exit_on_signals()
    game_jobs.play(folder, config)
