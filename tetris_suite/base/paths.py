"""Where a user's files are kept."""

from pathlib import Path

import platformdirs

_NAME = "tetris-suite"


def config_file() -> Path:
    return platformdirs.user_config_path(_NAME) / "config.toml"


def state_folder() -> Path:
    return platformdirs.user_state_path(_NAME)


def data_folder() -> Path:
    return platformdirs.user_data_path(_NAME)
