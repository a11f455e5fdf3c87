"""Helpers that every package may use, and that know nothing of Tetris.

Start with `errors`, whose TetrisError is how any failure reaches the user, and `setting_types`,
which checks every option and config value. This package imports nothing else of the suite.
"""
