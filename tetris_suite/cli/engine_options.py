"""The options of `tetris engine`, which `tetris host` has too."""

from pathlib import Path

import click

from tetris_suite.base.setting_types import Number
from tetris_suite.cli import options
from tetris_suite.server.engine.limits import LIMIT_SETTINGS, Limits
from tetris_suite.terminal.config.settings_file import Config

_LIMIT_DEFAULTS = {s.name: getattr(Limits(), s.attribute) for s in LIMIT_SETTINGS}


def engine_options(function: options.F) -> options.F:
    function = options.shared(LIMIT_SETTINGS, defaults=_LIMIT_DEFAULTS)(function)
    about = "Let everyone list all of this machine's scores, not only those of this hosting."
    function = click.option("--public-scores", is_flag=True, help=about)(function)
    function = options.record_options(options.password_option(function))
    function = options.shared(options.GAME, options.DIALECT)(function)
    about = "With 2, a game waits for the chooser too."
    return options.checked("--players", Number(1, 2, whole=True), 1, about, metavar="[1|2]")(
        function
    )


def checked_config(players: int, record: Path | None, no_record: bool) -> Config:
    config = options.load_config()
    if players == 2 and config.match.boards > 1:
        raise click.UsageError(
            "--players 2 waits for one board's chooser, but a match waits for its players; "
            "drop it, or add --boards 1."
        )
    options.check_record_options(record, no_record)
    return config
