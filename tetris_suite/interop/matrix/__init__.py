"""`tetris check matrix`: a whole class's programs, and each client on each engine.

Start with `run`, which makes a job of each check and each pair. `pair` judges one pair:
`running_pair` has its processes, `relay` watches its bytes, and `play` presses its keys. `grades`
applies the `rubric` to the `results`, and finds the `milestones`. `report` writes it all out, with
the `page`, and with each team's `feedback` in the folder that `handouts` keeps. This package may
import the checker, and what `interop` may.
"""
