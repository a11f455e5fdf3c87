"""The choices that a user makes for a bot: how well it plays, for what, and how fast.

`tetris play` imports this module as it starts, so it must not import the rest of the package.
"""

from enum import StrEnum

from tetris_suite.base.setting_types import Number, plain_name


class Skill(StrEnum):
    """A skill is how well a bot plays, or how hard a chooser makes the game."""

    EASY = "easy"
    NORMAL = "normal"
    HARD = "hard"


class PlayStyle(StrEnum):
    """A style is what a bot plays for."""

    SURVIVE = "survive"
    ATTACK = "attack"


SKILLS = tuple(skill.value for skill in Skill)
STYLES = tuple(style.value for style in PlayStyle)

USUAL_PACE = 8
"""A bot that plays alone presses this many keys a second."""
USUAL_THINK = 0.1
"""An outside bot gets this many seconds for each piece."""
MATCH_PACE: dict[str, float] = {Skill.EASY: 2, Skill.NORMAL: 6, Skill.HARD: 12}
"""In a match, `survive` presses this many keys a second. A piece takes four or five."""
MATCH_PIECES: dict[str, float] = {Skill.EASY: 0.7, Skill.NORMAL: 1.5, Skill.HARD: 3}
"""In a match, `attack` and an outside bot place this many pieces a second."""

_KEYS_A_SECOND = Number(0.1, 10_000)


class Pace:
    """A pace is a kind of setting: a number of keys a second, or `max` for no limit."""

    allowed = f"{_KEYS_A_SECOND.allowed}, or max"

    def parse(self, value: object) -> float | None:
        """Return the keys a second, or None for `max`. Raise ValueError for anything else."""
        if plain_name(str(value)) == "max":
            return None
        try:
            return _KEYS_A_SECOND.parse(value)
        except ValueError:
            raise ValueError(f"{value!r} is not {self.allowed}") from None
