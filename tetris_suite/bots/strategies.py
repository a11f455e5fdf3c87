"""What each skill does, as pure functions: the player's placement, and the chooser's pick."""

from collections.abc import Callable, Sequence
from random import Random

from tetris_suite.bots.bitboard import Grid, Placement
from tetris_suite.bots.rating import LOSS, Outcome, best_outcomes
from tetris_suite.bots.situation import Situation
from tetris_suite.bots.skills import EASY, HARD, NORMAL

_SEARCHED_ON = 3
_EASY_CANDIDATES = 6
_EASY_MISJUDGEMENT = 9.0
"""The standard deviation of the error in each rating. A new hole costs about 16."""
_NORMAL_WORST_CHANCE = 0.3
"""How often the normal chooser looks for the worst shape. Otherwise it takes any."""


def choose_placement(
    skill: str, situation: Situation, preview: str | None, random: Random
) -> Outcome:
    grid, board = situation.grid, situation.board
    if skill == EASY:
        placements = situation._replace(may_slide=False).placements()
        candidates = best_outcomes(grid, board, placements, _EASY_CANDIDATES)
        return max(candidates, key=lambda c: random.gauss(c.rating, _EASY_MISJUDGEMENT))
    placements = situation.placements()
    if skill == HARD and preview:
        return best_with_preview(
            grid, board, placements, lambda b: situation.fresh_placements(b, preview)
        )
    return best_outcomes(grid, board, placements, 1)[0]


def best_with_preview(
    grid: Grid,
    board: int,
    placements: Sequence[Placement],
    next_placements: Callable[[int], Sequence[Placement]],
) -> Outcome:
    """Of the few best placements, the one that rates highest together with the best next one."""
    return max(
        best_outcomes(grid, board, placements, _SEARCHED_ON),
        key=lambda first: (
            first.rating + _best_rating(grid, first.board, next_placements(first.board))
        ),
    )


def choose_shape(
    skill: str,
    situation: Situation,
    offer: Sequence[str],
    random: Random,
    settled: Sequence[str] = (),
) -> int:
    """An index into the offer.

    It expects the falling piece, and the `settled` shapes after it, to be placed as well as can be.
    """
    if skill == NORMAL and random.random() >= _NORMAL_WORST_CHANCE:
        return random.randrange(len(offer))
    grid, board = situation.grid, situation.board
    if situation.piece:
        board = choose_placement(NORMAL, situation, None, random).board
    for shape in settled:
        if placements := situation.fresh_placements(board, shape):
            board = best_outcomes(grid, board, placements, 1)[0].board
    ratings = [_best_rating(grid, board, situation.fresh_placements(board, s)) for s in offer]
    return ratings.index(max(ratings) if skill == EASY else min(ratings))


def random_for(seed: int, piece_number: int) -> Random:
    """One generator for each piece, so that no decision depends on how many came before it."""
    return Random(f"{seed} {piece_number}")


def _best_rating(grid: Grid, board: int, placements: Sequence[Placement]) -> float:
    return best_outcomes(grid, board, placements, 1)[0].rating if placements else 2 * LOSS
