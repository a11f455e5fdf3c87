"""One entry of a roster."""

from pathlib import Path
from typing import NamedTuple


class Team(NamedTuple):
    name: str
    """Any text."""
    folder: Path
    """Where its commands run."""
    engine: str | None = None
    client: str | None = None
    dialect: str | None = None
    """As --dialect takes it, from any folder."""
    bot: str | None = None
    tbp: str | None = None
    skill: str | None = None
    """It has one of these three at most, to enter a tournament with."""
    style: str | None = None
