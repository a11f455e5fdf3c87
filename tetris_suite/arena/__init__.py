"""The arena plays games between programs, with nobody at the keyboard, and reports on them.

Start reading at `runner`, which plays one game, on one board or on several. `config` says who plays
it, `seat_ports` ties each program to its seat, the `referee` decides the game, and `results` has
how it came out. `game_jobs` makes each game a process of its own, so that a series can run several
at once, and can be resumed. `match` and `tournament` are the two kinds of series.

This package may import `client`, `launcher`, `core.rules`, `core.protocol` and `base`. It does not
import the engine or the bots, but starts them as programs, just as it starts another team's.
"""
