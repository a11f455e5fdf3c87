"""This package plays a recorded game again, to check it, to watch it or to review it.

A replay holds only a game's settings, its seed and its timed inputs. The game is deterministic, so
playing those again gives back every moment of it. Nothing here draws: the terminal's viewer and the
page both show what this package works out.

Read the modules in this order. `timeline` plays one board to any moment, and verifies a replay.
`playback` turns that moment into the view that a spectator would have had. `moves` splits a board's
game into its pieces, `review` has the bot judge those, and `review_scene` puts one verdict into
words. `viewing` has the controls over all of that.

The package may import `bots`, `screens`, `client`, `core` and `base`.
"""
