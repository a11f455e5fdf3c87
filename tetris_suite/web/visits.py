"""The admin's visits, which outlast a restart of the gateway if its hosting does.

A visit is a random secret that only the admin's tab has. The gateway stores an empty file for each,
named after a hash of the visit and the admin password together. So the files reveal neither, a
change of password ends every visit, and a visit can be ended even on a full disk.

A gateway that was not told the admin password has only the one that the admin typed. It keeps that
in memory, and such a visit ends with the gateway.
"""

import asyncio
import contextlib
import hmac
import os
import secrets
from pathlib import Path

from tetris_suite.base.files import flush_to_disk
from tetris_suite.base.log import warn_user

_VISITS_KEPT = 100
_FILE_PREFIX = "visit-"
_FOR_OWNER_ONLY = 0o600


class Visits:
    """This class knows the visits that have begun and not ended. It stores them in `folder`."""

    def __init__(self, folder: Path | None, *, told_password: str | None) -> None:
        self._folder = folder if told_password else None
        self._passwords: dict[str, str] = {}
        """Each visit's hash is kept with the admin password that it stands for, oldest first."""
        self._hash_key = (told_password or "").encode(errors="replace")
        if self._folder and told_password:
            self._passwords = dict.fromkeys(_stored_hashes(self._folder), told_password)

    def password_of(self, visit: str) -> str | None:
        """Return the admin password for which a visit stands, or None if it has ended."""
        return self._passwords.get(self._hash_of(visit))

    async def begin(self, password: str) -> str:
        """Return a new visit, once it has been stored."""
        visit = secrets.token_hex(16)
        hashed = self._hash_of(visit)
        self._passwords[hashed] = password
        if self._folder:
            await asyncio.to_thread(_store, self._folder, hashed)
        if len(self._passwords) > _VISITS_KEPT:
            await self._forget(next(iter(self._passwords)))
        return visit

    async def end(self, visit: str) -> None:
        """Forget a visit, so that its tab is no longer the admin's."""
        await self._forget(self._hash_of(visit))

    async def _forget(self, hashed: str) -> None:
        self._passwords.pop(hashed, None)
        if self._folder:
            await asyncio.to_thread(_delete, self._folder, hashed)

    def _hash_of(self, visit: str) -> str:
        return hmac.digest(self._hash_key, visit.encode(errors="replace"), "sha256").hex()


def _stored_hashes(folder: Path) -> list[str]:
    with contextlib.suppress(OSError):
        files = sorted(folder.glob(f"{_FILE_PREFIX}*"), key=os.path.getmtime)
        return [file.name.removeprefix(_FILE_PREFIX) for file in files]
    return []


def _store(folder: Path, hashed: str) -> None:
    try:
        (folder / f"{_FILE_PREFIX}{hashed}").touch(_FOR_OWNER_ONLY)
        flush_to_disk(folder)
    except FileNotFoundError:
        pass  # The gateway has outlasted its engine's hosting.
    except OSError as error:
        warn_user(f"a restart will end the admin's visit: cannot write {folder}: {error.strerror}.")


def _delete(folder: Path, hashed: str) -> None:
    path = folder / f"{_FILE_PREFIX}{hashed}"
    try:
        path.unlink()
        flush_to_disk(folder)
    except FileNotFoundError:
        pass
    except OSError as error:
        warn_user(f"a restart will bring an ended visit back. Delete {path}: {error.strerror}.")
