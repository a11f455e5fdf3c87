"""`tetris check matrix`: a whole class's programs, and each client on each engine.

Start with `run`, which makes a job of each check and each pair. `pair` judges one pair:
`running_pair` has its processes, `relay` watches its bytes, and `play` presses its keys. `report`
writes out the `results`. This package may import the checker, and what `interop` may.
"""
