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
