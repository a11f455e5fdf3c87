"""This module keeps the menu's last choices, and the addresses joined, between runs.

The file is a JSON object of strings. Losing it costs the user little, so a file that cannot be
read counts as empty, and one that cannot be written is not worth an error.
"""

import contextlib
import json
from pathlib import Path

from tetris_suite.base.errors import TetrisError
from tetris_suite.base.files import replace_text
from tetris_suite.base.paths import state_folder

_ADDRESSES = "addresses"
_MOST_ADDRESSES = 8


def recall() -> dict[str, str]:
    """Return everything that is remembered, by name."""
    try:
        stored = json.loads(_file().read_bytes())
        if not isinstance(stored, dict):
            return {}
        return {name: str(value) for name, value in stored.items()}
    except (OSError, ValueError, RecursionError):
        return {}


def remember(name: str, value: str) -> None:
    """Store one value, and keep the others."""
    remembered = recall()
    remembered[name] = value
    with contextlib.suppress(TetrisError):
        replace_text(_file(), json.dumps(remembered, indent=2))


def recent_addresses() -> list[str]:
    """Return the addresses that the user has joined, the latest first."""
    return recall().get(_ADDRESSES, "").split()


def remember_address(address: str) -> None:
    """Put an address at the head of the recent ones."""
    others = [other for other in recent_addresses() if other != address]
    addresses = [address, *others][:_MOST_ADDRESSES]
    remember(_ADDRESSES, " ".join(addresses))


def _file() -> Path:
    return state_folder() / "menu.json"
