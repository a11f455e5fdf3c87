import click

from tetris_suite.launcher.supervisor import exit_on_signals
from tetris_suite.match import game_jobs


@click.command("game", hidden=True)
@click.argument("config")
def command(config: str) -> None:
    exit_on_signals()
    game_jobs.play(config)
