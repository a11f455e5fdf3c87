"""Where a user's files are kept.

On macOS, platformdirs follows the XDG variables from version 4.6 on, and ignored them before. So
that no upgrade can hide a user's files, they are always in Application Support there.
"""

import contextlib
import os
import shutil
import sys
from pathlib import Path

import platformdirs

_NAME = "tetris-suite"
_CONFIG = "config.toml"
_DATA = ("scores.sqlite3", "unsaved-scores", "replays")


def config_file() -> Path:
    """Return the path of the user's config.toml, which need not exist."""
    if sys.platform != "darwin":
        return platformdirs.user_config_path(_NAME) / _CONFIG
    path = _macos_folder() / _CONFIG
    if stray := _stray("XDG_CONFIG_HOME", path):
        # A link, as the user may keep this file among their dotfiles.
        with contextlib.suppress(FileExistsError):  # Another of our processes has made it.
            path.symlink_to(stray)
    return path


def state_folder() -> Path:
    """Return the folder for what the suite remembers between runs, such as a saved seat."""
    if sys.platform != "darwin":
        return platformdirs.user_state_path(_NAME)
    return _macos_folder()


def data_folder() -> Path:
    """Return the folder of the scores and the replays."""
    if sys.platform != "darwin":
        return platformdirs.user_data_path(_NAME)
    folder = _macos_folder()
    for name in _DATA:
        if stray := _stray("XDG_DATA_HOME", folder / name):
            with contextlib.suppress(FileNotFoundError):  # Another of our processes has moved it.
                shutil.move(stray, folder / name)
    return folder


def _macos_folder() -> Path:
    return Path.home() / "Library" / "Application Support" / _NAME


def _stray(variable: str, path: Path) -> Path | None:
    """Find a file that was stored under this XDG variable, and make room for it at `path`.

    There is none if `path` exists, as nothing is ever overwritten.
    """
    stray = Path(os.environ.get(variable, "").strip(), _NAME, path.name)
    if not stray.is_absolute() or not stray.exists() or os.path.lexists(path):
        return None
    path.parent.mkdir(parents=True, exist_ok=True)
    return stray
