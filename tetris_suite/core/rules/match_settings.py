"""How many boards a room has, and how they play each other."""

from collections.abc import Mapping
from typing import NamedTuple

from tetris_suite.base.setting_types import Choice, Number, Setting
from tetris_suite.core.protocol.enums import Duel
from tetris_suite.core.rules.modes import Mode, mode_named
from tetris_suite.core.rules.settings import SECOND, checked_values, named_values

MAX_BOARDS = 8
_DUEL_BOARDS = 2
_MATCH_COUNTDOWN = 3

MATCH_SETTINGS = (
    Setting("boards", Number(1, MAX_BOARDS, whole=True), "Boards that play each other"),
    Setting("duel", Choice(tuple(Duel)), "Two boards; each player picks the other's pieces"),
    Setting("first-to", Number(1, 1000, whole=True), "Rounds needed to win a match"),
    Setting("countdown", Number(0, 60), "Seconds before each round or game"),
    Setting("garbage-delay", Number(0, 60), "Seconds before an attack may enter a board"),
)


class MatchSettings(NamedTuple):
    """These are the values of MATCH_SETTINGS. None is a default that depends on the rest."""

    boards: int = 1
    duel: str = Duel.NONE
    first_to: int | None = None
    countdown: float | None = None
    garbage_delay: float = 0.5

    def updated(self, values: Mapping[str, object]) -> "MatchSettings":
        """Return these settings with any match settings among `values`. Raise ValueError.

        A duel implies two boards, and any other number of boards implies no duel.
        """
        given = checked_values(MATCH_SETTINGS, values)
        boards = given.get("boards", _DUEL_BOARDS)
        if given.get("duel", Duel.NONE) != Duel.NONE:
            if boards != _DUEL_BOARDS:
                raise ValueError(f"a duel has 2 boards, not {boards}; drop one of the two")
            given["boards"] = _DUEL_BOARDS
        elif boards != _DUEL_BOARDS:
            given["duel"] = Duel.NONE
        return self._replace(**given)

    def allows(self, mode: Mode) -> bool:
        """Say whether such a match can be played in this mode."""
        return self._conflict_with(mode) is None

    def check_mode(self, name: str | None) -> None:
        """Raise ValueError if such a match cannot be played in the mode of this name."""
        if conflict := self._conflict_with(mode_named(name)):
            raise ValueError(f"{conflict}; change one")

    def _conflict_with(self, mode: Mode) -> str | None:
        if self.duel == Duel.TURNS and mode.is_won_by_time:
            return f"a duel in turns is won by score, and a {mode.name} by time"
        if self.boards > 1 and mode.is_practice:
            return f"{mode.name} is for one board, and a match has several"
        return None

    def values(self) -> dict[str, object]:
        """Give the values that are set, by the names that `updated` takes."""
        return named_values(MATCH_SETTINGS, self)

    @property
    def is_duel(self) -> bool:
        return self.duel != Duel.NONE

    @property
    def is_simultaneous(self) -> bool:
        """Several boards play at once."""
        return self.boards > 1 and self.duel != Duel.TURNS

    @property
    def wins_needed(self) -> int:
        """The number of rounds that wins the match."""
        if self.first_to:
            return self.first_to
        return 1 if self.duel == Duel.TURNS else 2

    @property
    def countdown_time(self) -> int:
        """The game time before each round or game."""
        if self.countdown is not None:
            return round(self.countdown * SECOND)
        return _MATCH_COUNTDOWN * SECOND if self.boards > 1 else 0


SOLO = MatchSettings()
