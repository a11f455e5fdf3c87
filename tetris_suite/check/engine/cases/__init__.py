"""The cases for an engine, in the order in which they run.

Cases that may end the game come late: odd words, at which an engine may disconnect, and game
over, at which it may exit. Last come the cases that judge all that was seen on the way.
"""

from tetris_suite.check.engine.cases import (
    ending,
    extended,
    form,
    landing,
    moves,
    pieces,
    rotation,
    seats,
    stack,
    start,
    words,
)

CASES = [
    case
    for module in (
        start,
        moves,
        landing,
        seats,
        stack,
        rotation,
        extended,
        words,
        ending,
        pieces,
        form,
    )
    for case in module.CASES
]
