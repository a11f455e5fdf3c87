"""Hypothesis strategies for whole games."""

from random import Random

from hypothesis import strategies as st

from tests.support.pictures import settings_of
from tetris_suite.core.game.game import Action

KEYS = [Action(word) for word in ("LEFT", "RIGHT", "DOWN", "ROTATE", "CCW", "FLIP", "HOLD")]
ACTIONS = [*KEYS, *[Action.DROP] * 2, Action.TWO, Action.CHOOSER_IN, Action.CHOOSER_OUT, None]

seeds = st.integers(0, 2**32)
# Narrow grids, so that chance alone completes rows.
game_settings = st.builds(
    settings_of,
    rules=st.sampled_from(["classic", "modern"]),
    width=st.sampled_from([4, 5, 10]),
    height=st.sampled_from([4, 12, 20]),
    kicks=st.booleans(),
)


def timed_inputs(seed, count=150):
    """Pairs of a time and an action. One seed stands for them all, as drawing each is slow."""
    random, now = Random(seed), 0
    for _ in range(count):
        now += random.choice([0, 0, 1, 100_000, 499_999, 1_000_000])
        yield now, random.choice(ACTIONS)
