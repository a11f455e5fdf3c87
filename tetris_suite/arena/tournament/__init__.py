"""A tournament ranks the bots of a roster's teams: alone, in versus, or in duels.

Start reading at `run`, which plays the games that `schedule` lists. `standings` ranks the teams by
them, and `report` shows that. `resuming` compares a run with the one that its folder holds, and
`spectator_relay` lets the web gateway show the running games on its wall.

This package may import what `arena` may.
"""
