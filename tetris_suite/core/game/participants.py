"""Who played a game, which decides the score table that it belongs in."""

from collections.abc import Set
from typing import NamedTuple

from tetris_suite.core.game.person import QUIZ_CLIENT, Person

NO_CHOOSER = "none"
# The easy bot picks the best piece, so it makes the game easier than no chooser does.
_EASIEST_FIRST = ("bot easy", NO_CHOOSER, "bot normal", "bot hard")


class Participants(NamedTuple):
    """A bot is known by its skill. `chooser` is the last active one, if any."""

    player: Person = QUIZ_CLIENT
    player_bot: str | None = None
    chooser: Person | None = None
    chooser_kind: str = NO_CHOOSER

    @property
    def chooser_label(self) -> str:
        return self.chooser.label if self.chooser else ""


def chooser_kind(bot: str | None) -> str:
    """One of a fixed few, so that clients cannot make score tables without limit."""
    if not bot:
        return "human"
    return f"bot {bot}" if f"bot {bot}" in _EASIEST_FIRST else "bot other"


def easiest_kind(kinds: Set[str]) -> str:
    """For a game whose pieces came from these choosers. A person may be of any difficulty."""
    if len(kinds) == 1:
        return min(kinds)
    if _EASIEST_FIRST[0] in kinds or kinds <= set(_EASIEST_FIRST):
        return next(kind for kind in _EASIEST_FIRST if kind in kinds)
    return "mixed"
