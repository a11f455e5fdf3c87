"""The cases for an engine, in the order in which they run on one engine.

Cases that may end the game come late: odd words, at which an engine may disconnect, and game
over, at which it may exit. Last come the cases that judge all that was seen on the way.
"""

from tetris_suite.interop.check.engine.cases import (
    chooser,
    ending,
    extended,
    extended_play,
    extended_seats,
    form,
    landing,
    moves,
    pieces,
    rotation,
    score,
    seats,
    stack,
    start,
    versus,
    words,
)

FIRST = [*start.CASES, *moves.CASES]
EXTENDED = [*extended.CASES, *extended_seats.CASES, *extended_play.CASES, *versus.CASES]
LONG = [*stack.CASES, *chooser.CASES, *score.CASES, *pieces.CASES]
_MOVES = [*landing.CASES, *rotation.CASES]
LAST = form.CASES

CASES = [*FIRST, *EXTENDED, *seats.CASES, *_MOVES, *LONG, *words.CASES, *ending.CASES, *LAST]
LANES = [[*seats.CASES, *LONG], EXTENDED, _MOVES, [*words.CASES, *ending.CASES]]
"""Each can have an engine of its own, at the same time."""
