"""What `tetris play` says as it exits, if its game was left unfinished."""

import shlex

from tetris_suite.base.command_hints import program
from tetris_suite.base.paths import data_folder
from tetris_suite.launcher.specs import SettingValues, option_words


def continue_advice(
    started_at: float, config_file: str | None, console: SettingValues
) -> list[str]:
    """Say how to continue a game that has been played since this Unix time, if there is one.

    The command has the console's options, as a game's keys and colours are not stored with it.
    """
    # This would delay the start of every game.
    from tetris_suite.records.unfinished import continuable_games

    games = continuable_games(data_folder())
    if not games or games[0].played_at < started_at:
        return []
    options = option_words({"config": config_file, **console, "name": None})
    return [f"To go on with this game: {program()} {shlex.join(['play', '--continue', *options])}"]
