"""What `tetris match` and `tetris tournament` share: their games' options, and a progress line."""

import os
import sys
from pathlib import Path
from typing import NamedTuple

import click

from tetris_suite.base.setting_types import Number
from tetris_suite.base.text import printable
from tetris_suite.cli.dialect_file import BUILT_IN
from tetris_suite.cli.fitted_table import cut, line_width
from tetris_suite.cli.option_groups import (
    config_option,
    dialect_options,
    gathered,
    load_config,
    load_dialect,
)
from tetris_suite.cli.options import combined
from tetris_suite.core.rules.modes import mode_named
from tetris_suite.launcher.specs import SettingValues
from tetris_suite.terminal.config.settings_file import Config

SEEDS = Number(-(10**18), 10**18, whole=True)
PIECE_LIMITS = Number(1, 10**9, whole=True)
JOB_COUNTS = Number(1, 64, whole=True)

AMONG_OUR_BOTS = {"gravity": 3600, "speedup": 1, "lock-delay": 3600}
"""With these defaults no timer is in play, so the machine's load cannot change a game."""
FOR_FOREIGN_PLAYER = {"lock-delay": 0.05}
"""Another team's player may have no hard drop, and that shows only once the engine is running."""

_ERASE_LINE = "\r\x1b[K"


class SeriesOptions(NamedTuple):
    """SeriesOptions are what the user has said about the engine of every game in a series."""

    settings: SettingValues
    config_file: str | None
    dialect: SettingValues

    @property
    def config_path(self) -> Path:
        """Return the file that was given, or an empty one. A series never reads the user's own."""
        if self.config_file is None:
            return Path(os.devnull)
        return _absolute(self.config_file)

    def load(self) -> Config:
        """Read the files here too, so that a mistake in one is reported once, before any game."""
        load_dialect(self.dialect)
        config = load_config(str(self.config_path), self.settings)
        if mode_named(config.settings.mode).is_practice:
            raise click.UsageError("practice has no end and no result; choose another --mode.")
        return config

    def engine_options(self, defaults: SettingValues) -> list[SettingValues]:
        """Return layers of engine options, with these defaults for what the user has not set.

        A finished game is known by these layers, in this order: see `arena.game_jobs`.
        """
        chosen = self.load().sources
        layers = [
            {"config": str(self.config_path)},
            {name: value for name, value in defaults.items() if name not in chosen},
            self.settings,
            self.dialect,
        ]
        dialect_file = self.dialect.get("dialect")
        if dialect_file is not None and dialect_file.lower() not in BUILT_IN:
            layers.append({"dialect": str(_absolute(dialect_file))})
        return layers


any_process_option = click.option(
    "--any-process",
    is_flag=True,
    help="Let any process use an entrant's port, as one in a container has to.",
)

series_options = combined(
    config_option(default_in_help="none"),
    dialect_options,
    gathered("series", SeriesOptions, SeriesOptions._fields),
)
"""Add --config and the dialect's options, below a command's `setting_options("settings", ...)`."""


def show_progress(text: str) -> None:
    """Show this on a terminal's last line, until the next call."""
    if sys.stderr.isatty():
        click.echo(_ERASE_LINE + cut(printable(text), line_width() - 1), nl=False, err=True)


def clear_progress() -> None:
    """Erase the progress line, so that something else can be printed."""
    show_progress("")


def _absolute(path: str) -> Path:
    """Return a path that also holds in the folder of a game's job."""
    return Path(path).expanduser().absolute()
