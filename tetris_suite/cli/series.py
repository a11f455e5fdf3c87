"""What `tetris match` and `tetris tournament` share: engine options, and a progress line."""

import os
import sys
from collections.abc import Mapping
from pathlib import Path

import click

from tetris_suite.base.setting_types import Number
from tetris_suite.base.text import printable
from tetris_suite.cli import options
from tetris_suite.cli.dialect_file import BUILT_IN
from tetris_suite.cli.fitted_table import line_width
from tetris_suite.core.rules.settings import GAME_SETTINGS
from tetris_suite.terminal.config.settings_file import Config, load

SEEDS = Number(-(10**18), 10**18, whole=True)
AMONG_OUR_BOTS = {"gravity": 3600, "speedup": 1, "lock-delay": 3600}
"""With no timer in play, the machine's load cannot change a game."""
FOR_ANOTHER_PLAYER = {"lock-delay": 0.05}
"""It may speak only the quiz protocol, which has no hard drop. We learn that too late to adapt."""
_ERASE_LINE = "\r\x1b[K"


def config_path() -> Path:
    """The user's own file is not read."""
    return Path(options.given([options.CONFIG]).get("config", os.devnull)).expanduser().absolute()


def load_game() -> Config:
    """Files are read here too, so that a mistake in one is reported once, before any game."""
    options.load_dialect()
    return load(config_path(), options.given(GAME_SETTINGS))


def engine_options(defaults: Mapping[str, object]) -> list[str]:
    """Paths are absolute, as a job runs in its own folder."""
    chosen, file = load_game().sources, options.given(options.DIALECT).get("dialect", "text")
    return [
        f"--config={config_path()}",
        *(f"--{name}={value}" for name, value in defaults.items() if name not in chosen),
        *options.forwarded(GAME_SETTINGS, options.DIALECT),
        *([] if file.lower() in BUILT_IN else [f"--dialect={Path(file).expanduser().absolute()}"]),
    ]


def show_progress(text: str) -> None:
    """On one line of a terminal, until the next call."""
    if sys.stderr.isatty():
        click.echo(_ERASE_LINE + printable(text)[: line_width() - 1], nl=False, err=True)
