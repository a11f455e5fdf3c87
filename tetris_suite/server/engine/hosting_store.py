"""Where hostings are stored, and for how long.

    hostings/7023.json           the hosting on port 7023: its id and its people
    hostings/7023.ID.private/    what its commands and its gateway keep, for this user alone

The file's age says how long ago its engine last ran. The folder is named after the hosting's id, so
a new hosting on the same port cannot find an old one's secrets.

A launcher reads these before it starts an engine, so this module must not import asyncio.
"""

import contextlib
import json
import re
import shutil
import time
from pathlib import Path

from tetris_suite.base.files import replace_text
from tetris_suite.base.paths import state_folder
from tetris_suite.core.game.person import Person
from tetris_suite.server.engine.hosting import Hosting

# Both are in seconds.
_LONGEST_BREAK = 3600
_KEEP_FILES_FOR = 24 * 3600
"""An older file is deleted. A younger one stays, as its engine may only be suspended."""

_ID = re.compile("[0-9a-f]{16}")
_PRIVATE_FOLDER = re.compile(rf"([0-9]+)\.({_ID.pattern})\.private")

StoredHosting = dict[str, object]


def hosting_path(port: int) -> Path:
    """Return the path of the file for the hosting on this port, which need not exist."""
    return _folder() / f"{port}.json"


def private_folder(port: int, hosting: Hosting) -> Path:
    """Return the path of a hosting's private folder, which need not exist."""
    return _folder() / f"{port}.{hosting.id}.private"


def recent_hosting(port: int) -> Hosting | None:
    """Return the hosting that an engine on this port would continue, if there is one."""
    try:
        if seconds_since_run(port) > _LONGEST_BREAK:
            return None
        return _read(port)
    except OSError:
        return None


def seconds_since_run(port: int) -> float:
    """Say how long ago an engine last ran on this port. Raise OSError if that is not known."""
    # If the clock has been set back, the file's time is in the future.
    return abs(time.time() - hosting_path(port).stat().st_mtime)


def stored_form(hosting: Hosting) -> StoredHosting:
    """Return a copy of what is stored of a hosting. It stays the same as the hosting changes."""
    return {
        "id": hosting.id,
        "people": list(hosting.people.values()),
        "removed": list(hosting.removed),
        "hidden_rooms": list(hosting.hidden_rooms),
    }


def write_hosting(port: int, content: StoredHosting) -> None:
    """Replace the file for this port, or raise TetrisError."""
    replace_text(hosting_path(port), json.dumps(content))


def touch_hosting(port: int) -> None:
    """Note that the hosting on this port is running now."""
    with contextlib.suppress(OSError):
        hosting_path(port).touch()


def delete_ended_hostings() -> None:
    """Delete the old files, and every private folder whose hosting has no file any more."""
    for path in _folder().glob("*.json"):
        if path.stem.isascii() and path.stem.isdigit():
            with contextlib.suppress(OSError):
                if seconds_since_run(int(path.stem)) > _KEEP_FILES_FOR:
                    path.unlink()
    for path in _folder().glob("*.private"):
        if named := _PRIVATE_FOLDER.fullmatch(path.name):
            with contextlib.suppress(OSError):
                hosting = _read(int(named[1]))
                if hosting is None or hosting.id != named[2]:
                    shutil.rmtree(path)


def _folder() -> Path:
    return state_folder() / "hostings"


def _read(port: int) -> Hosting | None:
    """Return None for a file that is missing or damaged. Raise OSError if it cannot be read."""
    try:
        content = json.loads(hosting_path(port).read_bytes())
        if not _ID.fullmatch(content["id"]):  # The id becomes part of a path.
            return None
        return Hosting(
            id=content["id"],
            people=[Person._make(fields) for fields in content["people"]],
            removed=content["removed"],
            hidden_rooms=content["hidden_rooms"],
        )
    except (FileNotFoundError, ValueError, TypeError, KeyError):
        return None
