from pathlib import Path

import click

from tetris_suite.base.paths import config_file
from tetris_suite.base.tables import table
from tetris_suite.base.toml_file import literal
from tetris_suite.cli import options
from tetris_suite.core.rules.match_settings import MATCH_SETTINGS
from tetris_suite.core.rules.settings import GAME_SETTINGS
from tetris_suite.terminal.config.settings_file import SETTINGS, key_in_file
from tetris_suite.terminal.config.template import write_template

_UNSET = {"lock-delay": "(one period)", "speedup": "(modern curve)", "name": "(your login)"}
_UNSET |= {"first-to": "(2, or 1 in turns)", "countdown": "(3 in a match)"}


@click.command("config")
@click.option("--init", is_flag=True, help="Write a commented file to start from.")
@options.shared(GAME_SETTINGS, MATCH_SETTINGS, options.CONSOLE)
def command(init: bool) -> None:
    if init:
        given = options.given(GAME_SETTINGS, MATCH_SETTINGS, options.CONSOLE)
        path = Path(given.pop("config", config_file())).expanduser()
        if given:
            raise click.UsageError(f"--init writes the defaults; set {min(given)} in the file.")
        write_template(path)
        click.echo(f"Wrote {path}")
        return

    config = options.load_config()
    values = {**config.settings.values(), **config.match.values(), **config.preferences.values()}
    rows = [
        (
            key_in_file(name),
            literal(values[name]) if name in values else _UNSET.get(name, "(none)"),
            config.sources.get(name, "default"),
        )
        for name in SETTINGS
    ]
    missing = "" if config.path.exists() else " (not there yet; --init writes one)"
    click.echo(f"Config file: {config.path}{missing}\n")
    click.echo(table(("Setting", "Value", "From"), rows))
