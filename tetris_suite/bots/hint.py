"""Say where the hard bot would put a player's piece.

A console or a gateway imports this module when a hint is first wanted. Only the thinker's process
loads the search.
"""

from concurrent.futures import Future
from typing import NamedTuple

from tetris_suite.bots.thinker import Thinker
from tetris_suite.client import View
from tetris_suite.core.protocol.messages import Cell


class Advice(NamedTuple):
    """Advice is where a piece should lock. Keys can take it there from where it was."""

    shape: str
    cells: tuple[Cell, ...]
    holds: bool
    """HOLD comes first, and `shape` is the one that it brings."""
    spins: bool
    """The last key before the drop should be a rotation, which makes a T-spin."""


def ask_for_hint(thinker: Thinker, view: View) -> Future[Advice | None]:
    """Have the thinker work out `advice_for` this view, and return at once."""
    # This leaves out all that the bot does not need, such as the other boards.
    question = View(
        role=view.role,
        width=view.width,
        height=view.height,
        rules=view.rules,
        kicks=view.kicks,
        board=dict(view.board),
        piece=view.piece,
        next=view.next,
        held=view.held,
        guessed=view.guessed,
        incoming=view.incoming,
    )
    return thinker.submit(advice_for, question)


def advice_for(view: View) -> Advice | None:
    """Return the hard bot's move, or None if no piece is falling. This takes tens of ms."""
    from tetris_suite.bots.situation import situation_in
    from tetris_suite.bots.skills import Skill
    from tetris_suite.bots.styles import AttackStyle

    situation = situation_in(view)
    if not situation.piece:
        return None
    best = AttackStyle(Skill.HARD).choose(view, situation)
    return Advice(best.shape, situation.grid.cells(best.cells), best.holds, best.spins)
