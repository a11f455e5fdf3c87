"""The bots are computer players and choosers. Each is an ordinary client of an engine.

Start reading at `run`, which puts a bot together, and `player`, which presses its keys. The keys
come from `key_planner`, which asks a `strategy` where the piece should go, and `reach` how to get
it there. Our own strategies are in `styles`, and `tbp` lets an outside bot be the strategy.
`lookahead` lets a player at full speed stay a piece ahead. `chooser` is the bot in the other seat.

The bots also advise a person. `hint` gives the hard bot's move for one piece, and `verdict` asks
`judge` how bad a played move was. A `thinker` does that work in another process.

The strategies search on `bitboard`s. Read that module before `reach`, `rating` and `attack_rating`.

This package may import `client`, `launcher`, `core.rules`, `core.protocol` and `base`. It never
imports `core.game`: a bot knows only what its engine has sent it.
"""
