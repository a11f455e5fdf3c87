"""A terminal Tetris whose engine and interfaces talk only over TCP.

`tetris_suite.client` is the one public module. Every other is private, and may change.
"""

__all__: list[str] = []
