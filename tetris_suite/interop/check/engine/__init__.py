"""`tetris check engine`, which checks an engine from outside by playing on it.

Most rules are not tried by one case alone. Whenever any case plays, a model judges every board that
comes back, and a fault is put down to the case whose rule it breaks. So many cases only steer the
game until their rule has been put to the test often enough.

Start with `model`, then read `game` and `cases.basics`. From the bottom up:

    Bytes      `target` connects, `decoder` reads diffs, and `extended_client` reads lines.
    Judging    `geometry` and `model` say which boards are allowed, and `blame` which rule another
               one breaks. `facts` judges the score, the preview and the offers. `findings` keeps
               all that has been learnt. `console` shows the same bytes to our own client.
    One game   `handshake` joins it, and `game` follows it. `steering` moves a piece to where
               `planner` wants it, and `measure` finds the period, the walls and the floor.
               `suspects` are what we did before an engine fell silent.
    The check  `harness`, `play` and `extended_game` give a case the game that it needs. `run` runs
               the `cases`, `causes` tells faults from symptoms, and `rules` groups the cases.
               `dialect_inference` is for --write-dialect.

This package may import what `interop.check` may. Of our own rules it takes only the seven shapes.
"""
