"""What a command makes up for a hosting is kept, so that it is the same after a restart.

Phones and the wall hold the password and the page's port, and go on trying with those while the
host is down. Only what we made up is kept here. A password of the user's own is never stored.
"""

import contextlib
from collections.abc import Callable
from enum import StrEnum
from pathlib import Path

from tetris_suite.base.errors import TetrisError
from tetris_suite.base.files import write_secret
from tetris_suite.server.engine import hosting_store
from tetris_suite.server.engine.hosting import Hosting

_FOLDER_FOR_OWNER_ONLY = 0o700

OnProblem = Callable[[str], None]


def _ignore(problem: str) -> None:
    pass


class Kept(StrEnum):
    """Each of these is kept in a file of this name."""

    PASSWORD = "password"
    ADMIN_PASSWORD = "admin-password"
    WEB_PORT = "web-port"


class HostingSecrets:
    """The secrets of one hosting are files in its private folder. With no folder, none is kept.

    A game must start even if nothing can be written, so a failure only calls `on_problem`.
    """

    def __init__(self, folder: Path | None = None, on_problem: OnProblem = _ignore) -> None:
        self.folder = folder
        self._on_problem = on_problem

    @classmethod
    def for_new_engine(cls, port: int, *, on_problem: OnProblem) -> "HostingSecrets":
        """Continue or begin the hosting that an engine is about to run on a port that we hold."""
        # Either way the file is then new, so the engine will continue this very hosting.
        try:
            if hosting_store.recent_hosting(port):
                hosting_store.touch_hosting(port)
            else:
                hosting_store.write_hosting(port, hosting_store.stored_form(Hosting()))
        except TetrisError as error:
            on_problem(str(error))
            return cls()
        return cls.of_engine_on(port, on_problem=on_problem)

    @classmethod
    def of_engine_on(cls, port: int, *, on_problem: OnProblem) -> "HostingSecrets":
        """Find the secrets of the hosting that this user's engine has, or had, on this port."""
        hosting = hosting_store.recent_hosting(port)
        if hosting is None:
            return cls()
        folder = hosting_store.private_folder(port, hosting)
        try:
            folder.mkdir(_FOLDER_FOR_OWNER_ONLY, exist_ok=True)
        except OSError as error:
            on_problem(_cannot_write(folder, error))
            return cls()
        return cls(folder, on_problem)

    def made_up(self, name: Kept, make: Callable[[], str]) -> str:
        """Return the hosting's secret, which `make` makes if the hosting has none yet."""
        secret = self.read(name)
        if secret is None:
            secret = make()
            self.write(name, secret)
        return secret

    def give_way_to(self, name: Kept, own_secret: str) -> None:
        """Forget a secret that the user has replaced, perhaps because it has leaked."""
        if self.folder and self.read(name) != own_secret:
            with contextlib.suppress(OSError):
                (self.folder / name).unlink()

    def read(self, name: Kept) -> str | None:
        """Return what is kept under this name, unless it is missing or damaged."""
        if self.folder is None:
            return None
        try:
            text = (self.folder / name).read_text(encoding="ascii")
        except (OSError, ValueError):
            return None
        value = text.removesuffix("\n")
        is_whole = text.endswith("\n") and value.isalnum()
        return value if is_whole else None

    def write(self, name: Kept, value: str) -> None:
        """Keep a value of letters and digits under this name."""
        if self.folder is None:
            return
        path = self.folder / name
        try:
            write_secret(path, f"{value}\n")
        except OSError as error:
            self._on_problem(_cannot_write(path, error))


def _cannot_write(path: Path, error: OSError) -> str:
    return f"cannot write {path}: {error.strerror}. Check the disk and its permissions."
