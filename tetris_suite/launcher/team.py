"""A team's programs, as a roster lists them, and how to tell that one of them has changed."""

import os
import shlex
from pathlib import Path
from typing import NamedTuple


class Team(NamedTuple):
    """A team is one entry of a roster. Each of its programs is optional."""

    name: str
    """This can be any text, so it must never be used as a path."""
    folder: Path
    """The team's commands run here."""

    # The interop matrix uses these.
    engine: str | None = None
    client: str | None = None
    dialect: str | None = None
    """This is a built-in name or an absolute path, so that --dialect takes it in any folder."""

    # A tournament uses these. A team has at most one of the first three.
    bot: str | None = None
    tbp: str | None = None
    skill: str | None = None
    style: str | None = None

    @property
    def has_bot(self) -> bool:
        """Say whether the team can enter a tournament."""
        return bool(self.bot or self.tbp or self.skill)


def files_named(command: str, folder: Path) -> list[list[int]]:
    """Return the size, time and mode of each file that a command names.

    When these differ from an earlier run's, the program has been edited or built again.
    """
    try:
        words = shlex.split(command)
    except ValueError:
        # Whoever starts the command will report that it cannot be read.
        return []
    facts = []
    for word in words:
        path = folder / os.path.expanduser(word)
        if os.path.isfile(path):
            stat = path.stat()
            facts.append([stat.st_size, stat.st_mtime_ns, stat.st_mode])
    return facts
