"""`tetris config` shows the settings in force, or writes a config.toml to start from."""

from pathlib import Path

import click

from tetris_suite.base import paths
from tetris_suite.base.tables import table
from tetris_suite.base.toml_file import literal
from tetris_suite.cli.option_groups import console_options, load_config, setting_options
from tetris_suite.core.rules.match_settings import MATCH_SETTINGS
from tetris_suite.core.rules.settings import GAME_SETTINGS
from tetris_suite.launcher.specs import SettingValues
from tetris_suite.terminal.config.settings_file import SETTINGS, Config, key_in_file
from tetris_suite.terminal.config.template import write_template

_WHEN_UNSET = {
    "lock-delay": "(one period)",
    "speedup": "(modern curve)",
    "name": "(your login)",
    "first-to": "(2, or 1 in turns)",
    "countdown": "(3 in a match)",
}


@click.command("config")
@click.option("--init", is_flag=True, help="Write a commented file to start from.")
@setting_options("game", [*GAME_SETTINGS, *MATCH_SETTINGS])
@console_options
def command(
    init: bool, game: SettingValues, console: SettingValues, config_file: str | None
) -> None:
    """Print every setting, or with --init write the file."""
    if not init:
        _print_settings(load_config(config_file, game, console))
        return
    if given := [*game, *console]:
        raise click.UsageError(f"--init writes the defaults; set {min(given)} in the file.")
    path = paths.config_file() if config_file is None else Path(config_file)
    path = path.expanduser()
    write_template(path)
    click.echo(f"Wrote {path}")


def _print_settings(config: Config) -> None:
    values = {**config.settings.values(), **config.match.values(), **config.preferences.values()}
    rows = []
    for name in SETTINGS:
        if name in values:
            shown = literal(values[name])
        else:
            shown = _WHEN_UNSET.get(name, "(none)")
        rows.append([key_in_file(name), shown, config.sources.get(name, "default")])

    heading = f"Config file: {config.path}"
    if not config.path.exists():
        heading += " (not there yet; --init writes one)"
    click.echo(f"{heading}\n")
    click.echo(table(["Setting", "Value", "From"], rows))
