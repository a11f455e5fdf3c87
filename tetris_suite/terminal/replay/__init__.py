"""This package shows a replay in a terminal. The package `replays` plays and judges it.

Start with `viewer`, which takes the keys, and shows the game with the console's own drawing.
`review_layout` draws the review of one move, and `viewer_layout` puts the time bar under either.

The package may import `terminal.console`, `replays`, `bots`, `screens`, `client`, `core` and
`base`.
"""
