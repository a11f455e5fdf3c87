"""This package decides what a screen says and offers, for the terminal and the page alike.

A client's `View` holds what the engine has sent. This package turns it into a `Scene`, which adds
the words, the keys on offer and the passing effects. The console draws a scene in a terminal, and
the gateway sends it to a browser, so the two cannot disagree.

Start with `scene`, which has the data, and then `seat_scenes`, which fills it in. `room_form` and
`room_wording` serve the screens that come before a game.

Nothing here does any I/O or reads a clock. What changes with time is given `now`, and has a
`deadline` at which it wants to be asked again. The package may import `client`, `core.protocol`,
`core.rules` and `base`, but not `core.game`: a screen knows only what came over the wire.
"""
