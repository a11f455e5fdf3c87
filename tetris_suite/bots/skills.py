"""How well and how fast a bot plays. This is cheap to import, for the command line."""

from tetris_suite.base.setting_types import Number, plain_name

EASY, NORMAL, HARD = SKILLS = ("easy", "normal", "hard")
SURVIVE, ATTACK = STYLES = ("survive", "attack")
USUAL_PACE, USUAL_THINK = 8, 0.1
MATCH_PACE = {EASY: 2, NORMAL: 6, HARD: 12}
"""Keys a second against other players, for `survive`. A piece takes four or five."""
MATCH_PIECES = {EASY: 0.7, NORMAL: 1.5, HARD: 3}
"""Pieces a second against other players, for `attack` and for an outside bot."""
_KEYS_A_SECOND = Number(0.1, 10_000)


class Pace:
    """The kind of a setting that holds keys a second. `max` is None."""

    allowed = f"{_KEYS_A_SECOND.allowed}, or max"

    def parse(self, value: object) -> float | None:
        try:
            return None if plain_name(str(value)) == "max" else _KEYS_A_SECOND.parse(value)
        except ValueError:
            raise ValueError(f"{value!r} is not {self.allowed}") from None
