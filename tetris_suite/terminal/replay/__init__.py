"""This package plays a recorded game again, to check it, to watch it or to review it.

A replay holds only a game's settings, its seed and its timed inputs. The game is deterministic, so
playing those again gives back every moment of it.

Read the modules in this order. `timeline` plays one board to any moment, and verifies a replay.
`playback` turns that moment into the view that a spectator would have had. `viewer` shows that
view with the console's own drawing, and takes the keys.

The review has four more. `moves` splits a board's game into its pieces, and `review` has the bot
judge those. `review_scene` puts one verdict into words, and `review_layout` draws it.
`viewer_layout` puts the time bar under either screen.

The package may import `terminal.console`, `bots`, `screens`, `client`, `core` and `base`.
"""
