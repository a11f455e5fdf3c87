"""The rules of Tetris: shapes, the board, rotation, scoring, modes and settings.

The engine's game, the clients' prediction and the bots all use these, and so agree. Start with
`shapes` and `board`, then `falling_piece`. `rule_sets` has every difference between classic and
modern rules. This package is pure, and may import `protocol` and `base`.
"""
