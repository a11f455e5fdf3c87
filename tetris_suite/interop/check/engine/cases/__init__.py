"""The cases for an engine, and the order in which they run.

Start with `basics`. A case's docstring is the rule that its failure quotes, so it is written for
the author of the engine. A case whose body only plays on is judged by the model as it plays.

Cases that may end the game come late: odd words, at which an engine may disconnect; those that
leave holes in the stack; and game over, at which it may exit. Last come the cases that judge all
that was seen on the way.
"""

from tetris_suite.interop.check.engine.cases import (
    basics,
    ending,
    extended,
    extended_play,
    form,
    framing,
    landing,
    long_game,
    rotation,
    seats,
    versus,
    words,
)

FIRST = [*basics.CASES, *framing.CASES]
EXTENDED = [*extended.CASES, *extended_play.CASES, *versus.CASES]
_MOVES = [*landing.CASES, *rotation.CASES]
LONG = long_game.CASES
_UNTIDY = [*landing.UNTIDY, *rotation.UNTIDY]
LAST = form.CASES

CASES = [
    *FIRST,
    *EXTENDED,
    *seats.CASES,
    *_MOVES,
    *LONG,
    *words.CASES,
    *_UNTIDY,
    *ending.CASES,
    *LAST,
]
"""On one engine, the cases run in this order."""
LANES = [[*seats.CASES, *LONG], EXTENDED, [*_MOVES, *_UNTIDY], [*words.CASES, *ending.CASES]]
"""Between FIRST and LAST, these lanes can run at the same time, each on an engine of its own."""
