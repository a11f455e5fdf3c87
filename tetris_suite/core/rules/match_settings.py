"""How many boards a room has, and how they play each other."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from tetris_suite.base.setting_types import Choice, Number, Setting
from tetris_suite.core.protocol.enums import Duel
from tetris_suite.core.rules.modes import Mode, mode_named
from tetris_suite.core.rules.settings import SECOND, parsed

MAX_BOARDS = 8

MATCH_SETTINGS = (
    Setting("boards", Number(1, MAX_BOARDS, whole=True), "Boards that play each other"),
    Setting("duel", Choice(tuple(Duel)), "Two boards; each player picks the other's pieces"),
    Setting("first-to", Number(1, 1000, whole=True), "Rounds needed to win a match"),
    Setting("countdown", Number(0, 60), "Seconds before each round or game"),
    Setting("garbage-delay", Number(0, 60), "Seconds before an attack may enter a board"),
)


class MatchSettings(NamedTuple):
    boards: int = 1
    duel: str = Duel.NONE
    first_to: int | None = None
    countdown: float | None = None
    garbage_delay: float = 0.5

    def updated(self, values: Mapping[str, object]) -> "MatchSettings":
        """With those of these values that are match settings. Raises ValueError."""
        given: dict[str, Any] = {
            s.attribute: parsed(s, s.name, values[s.name])
            for s in MATCH_SETTINGS
            if s.name in values
        }
        if given.get("duel", Duel.NONE) != Duel.NONE:
            if given.setdefault("boards", 2) != 2:
                raise ValueError(f"a duel has 2 boards, not {given['boards']}; drop one of the two")
        elif given.get("boards", 2) != 2:
            given["duel"] = Duel.NONE
        return self._replace(**given)

    def allows(self, mode: Mode) -> bool:
        """Say whether such a match can be played in this mode."""
        return not (self.duel == Duel.TURNS and mode.is_won_by_time)

    def check_mode(self, name: str | None) -> None:
        """Raise ValueError if such a match cannot be played in the mode of this name."""
        if not self.allows(mode_named(name)):
            raise ValueError(f"a duel in turns is won by score, and a {name} by time; change one")

    def values(self) -> dict[str, object]:
        """The inverse of `updated`. It leaves out what is unset."""
        values = {s.name: getattr(self, s.attribute) for s in MATCH_SETTINGS}
        return {name: value for name, value in values.items() if value is not None}

    @property
    def is_duel(self) -> bool:
        return self.duel != Duel.NONE

    @property
    def is_simultaneous(self) -> bool:
        """Several boards play at once."""
        return self.boards > 1 and self.duel != Duel.TURNS

    @property
    def wins_needed(self) -> int:
        return self.first_to or (1 if self.duel == Duel.TURNS else 2)

    @property
    def countdown_time(self) -> int:
        usual = 3 if self.boards > 1 else 0
        return round((usual if self.countdown is None else self.countdown) * SECOND)


SOLO = MatchSettings()
