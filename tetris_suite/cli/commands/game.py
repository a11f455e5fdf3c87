"""`tetris game` plays one game of a match or a tournament. Users never run it themselves."""

import click

from tetris_suite.arena.game_jobs import play_job
from tetris_suite.launcher.supervisor import exit_on_signals


@click.command("game", hidden=True)
@click.argument("config")
def command(config: str) -> None:
    """Play the game that `arena.game_jobs` has described in the argument."""
    exit_on_signals()
    play_job(config)
