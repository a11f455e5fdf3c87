"""A whole game on one board, what is said of it on the wire, and what is kept of it.

Start with `game`. `game_messages` and `rivals` turn a game into messages, for a room and for the
replay viewer alike. `replay_format`, `journals` and `person` are what a room hands to the records.
This package is pure, and may import `rules`, `protocol` and `base`. A client may not import it, as
it knows only what the wire has told it.
"""
