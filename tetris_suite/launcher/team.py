"""A team's programs, as a roster lists them."""

from contextlib import suppress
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


def stored_dialect(dialect: str | None) -> str | None:
    """Return what shows that a team's dialect has changed: a file's text, or a built-in name."""
    if dialect and Path(dialect).is_absolute():
        with suppress(OSError):  # Whoever uses it will report that.
            return Path(dialect).read_text("utf-8", errors="replace")
    return dialect
