"""What the menu remembers between runs. Losing it costs only the last choices."""

import contextlib
import json
from pathlib import Path

from tetris_suite.base.errors import TetrisError
from tetris_suite.base.files import replace_text
from tetris_suite.base.paths import state_folder

_RECENT = 8


def recall() -> dict[str, str]:
    try:
        return {str(k): str(v) for k, v in json.loads(_file().read_bytes()).items()}
    except (OSError, ValueError, AttributeError, RecursionError):
        return {}


def remember(name: str, value: str) -> None:
    with contextlib.suppress(TetrisError):
        replace_text(_file(), json.dumps(recall() | {name: value}, indent=2))


def recent_addresses() -> list[str]:
    return recall().get("addresses", "").split()


def remember_address(address: str) -> None:
    addresses = list(dict.fromkeys([address, *recent_addresses()]))
    remember("addresses", " ".join(addresses[:_RECENT]))


def _file() -> Path:
    return state_folder() / "menu.json"
