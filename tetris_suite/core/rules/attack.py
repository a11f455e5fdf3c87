"""How many garbage rows a line clear sends."""

from tetris_suite.core.rules.scoring import Award

_ROWS = {None: (0, 0, 1, 2, 4), "mini": (0, 0, 1), "full": (0, 2, 4, 6)}
_COMBO_ROWS = (0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 4, 5)
"""From the first clear in a row."""
_PERFECT_ROWS = 10


def attack_of(lines: int, award: Award) -> int:
    """A classic award has no spin, streak or perfect clear, so there only the lines count."""
    if award.perfect:
        return _PERFECT_ROWS
    combo = _COMBO_ROWS[min(award.streak, len(_COMBO_ROWS)) - 1] if award.streak else 0
    return _ROWS[award.spin][lines] + award.back_to_back + combo
