"""The pure heart of the suite: the protocol, the rules, and the game.

Nothing here reads a clock, a socket, a file or a global source of randomness. Time and seeds are
arguments, so the same inputs always give the same result. Read `protocol`, `rules` and `game` in
that order: each may import those before it, and `base`.
"""
