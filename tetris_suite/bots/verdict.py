"""Ask for `judge`'s verdicts on a person's moves. Only the thinker's process loads the search."""

from collections.abc import Sequence
from concurrent.futures import Future
from typing import NamedTuple

from tetris_suite.bots.thinker import Thinker
from tetris_suite.client import View
from tetris_suite.core.protocol.messages import Cell

MISTAKE = 100.0
"""A move that loses this much is a mistake. One new hole costs about 160."""
BLUNDER = 250.0


class PlayedMove(NamedTuple):
    """A played move is what the player saw as a piece appeared, and what then locked where."""

    view: View
    shape: str
    cells: tuple[Cell, ...]
    attacks: bool = False
    """Clears send garbage to a rival."""


class Outcome(NamedTuple):
    """An outcome is what one move does to the board. Its cells are from before any line clears."""

    shape: str
    cells: tuple[Cell, ...]
    holds: bool
    spins: bool
    lines: int
    new_holes: tuple[Cell, ...]
    opened_holes: int
    """This many of the old holes are filled or uncovered."""
    buries: bool
    """Part of the piece stays above an old hole."""
    heights: tuple[int, ...]
    """Each column is this high afterwards."""


class Verdict(NamedTuple):
    """A verdict compares a played move with the bot's."""

    loss: float
    played: Outcome
    best: Outcome
    is_fatal: bool
    """The bot finds no way to survive after the played move, but does after its own."""


def ask_for_verdicts(thinker: Thinker, moves: Sequence[PlayedMove]) -> Future[list[Verdict | None]]:
    """Have the thinker judge each of these moves, and return at once."""
    return thinker.submit(_judge_all, moves)


def _judge_all(moves: Sequence[PlayedMove]) -> list[Verdict | None]:
    from tetris_suite.bots.judge import judge

    return [judge(move) for move in moves]
