import click

from tetris_suite.arena import game_jobs
from tetris_suite.launcher.supervisor import exit_on_signals


@click.command("game", hidden=True)
@click.argument("config")
def command(config: str) -> None:
    exit_on_signals()
    game_jobs.play(config)
