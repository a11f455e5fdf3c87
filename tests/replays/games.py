"""Replays that are small enough to read."""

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
