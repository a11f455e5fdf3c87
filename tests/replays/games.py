"""Replays that are small enough to read, and a thinker to judge them with."""

from concurrent.futures import Future

from tetris_suite.core.rules.settings import SECOND

QUIZ_GAME = """\
tetris-replay 1
pieces=O
gravity=3600
seed=1
player=ann
0 START
20000000 LEFT
40000000 DROP
60000000 DROP
100000000 QUIT
100000000 END score=3 rows=0 pieces=2 reason=quit
"""
ENDLESS = "tetris-replay 1\nwidth=4\npieces=I\nseed=1\n0 START\n{} LEFT\n"


def replay_text(*moves, version=3, **settings):
    """A game without gravity, in which each move's keys are pressed a second after the last's."""
    settings = {"seed": 1, "gravity": 3600, "player": "ann", **settings}
    lines = [f"tetris-replay {version}", *(f"{k}={v}" for k, v in settings.items()), "0 START"]
    for second, keys in enumerate(moves, start=1):
        for key in keys.split():
            word, _, times = key.partition("*")
            lines += [f"{second * SECOND} {word}"] * int(times or 1)
    return "\n".join(lines) + "\n"


# The second piece leaves a gap for an O to slide into. The fourth and the fifth are the mistakes.
MOVES = ("LEFT*4 DROP", "LEFT*3 DROP", "LEFT RIGHT*2 DROP", "LEFT*2 DROP", "RIGHT*2 DROP")
BLUNDERS = replay_text(*MOVES, pieces="O")


class InstantThinker:
    def __init__(self, error=None):
        self.error = error

    def submit(self, function, *arguments):
        future = Future()
        if self.error:
            future.set_exception(self.error)
        else:
            future.set_result(function(*arguments))
        return future

    def acknowledge(self):
        pass
