"""Our own bot has three strategies: to survive, to attack, and to dig.

None reads a clock, and each piece has its own random generator. So a seed gives the same game on
any machine, however busy it is.
"""

from collections.abc import Callable, Sequence
from random import Random
from typing import NamedTuple

from tetris_suite.bots.attack_rating import (
    CLASSIC_WEIGHTS,
    DIG_WEIGHTS,
    MODERN_WEIGHTS,
    AttackWeights,
)
from tetris_suite.bots.attack_search import AttackSearch, KnownPieces
from tetris_suite.bots.bitboard import BitGrid, Placement
from tetris_suite.bots.rating import LOSS, RatedPlacement, best_rated
from tetris_suite.bots.situation import Situation
from tetris_suite.bots.skills import Skill
from tetris_suite.bots.strategy import (
    Destination,
    Strategy,
    Streaks,
    known_preview,
    seconds_to_think,
)
from tetris_suite.client import View
from tetris_suite.core.rules.rule_sets import rule_set_named
from tetris_suite.core.rules.scoring import TETRIS

_HARD_CANDIDATES = 3
"""The hard bot tries the next piece after each of this many placements."""
_EASY_CANDIDATES = 6
_EASY_MISJUDGEMENT = 9.0
"""The easy bot's error in a rating has this standard deviation. A new hole costs about 16."""


class SurviveStyle(Strategy):
    """This style keeps the stack low and free of holes, and clears lines as they come."""

    holds_down_key = False

    def __init__(self, skill: str, seed: int) -> None:
        self._skill = skill
        self._seed = seed
        self.awaits_pick = skill == Skill.HARD
        self.can_choose_early = skill != Skill.HARD

    def choose(self, view: View, situation: Situation) -> Destination:
        assert view.piece
        assert situation.piece
        if opening := _own_opening(view, situation):
            return opening
        if self._skill == Skill.EASY:
            chosen = _misjudged_best(situation, random_for(self._seed, view.piece.n))
        else:
            chosen = self._best(situation, next_shape=self.depends_on(view))
        return Destination(situation.piece.shape, chosen.cells)

    def depends_on(self, view: View) -> str | None:
        """Return the next shape, if it is known."""
        if view.next and view.next[0] not in view.guessed:
            return view.next[0]
        return None

    def _best(self, situation: Situation, next_shape: str | None) -> RatedPlacement:
        placements = situation.placements()
        if self._skill != Skill.HARD or not next_shape:
            return best_rated(situation.grid, situation.board, placements)[0]

        def next_placements(board: int) -> list[Placement]:
            return situation.placements_from_spawn(board, next_shape)

        return best_with_preview(situation.grid, situation.board, placements, next_placements)


def _own_opening(view: View, situation: Situation) -> Destination | None:
    """In a match of three or more, give each board's first piece a place of its own.

    All boards get the same pieces, so two bots of one skill would otherwise play move for move.
    """
    if view.boards <= 2 or not (view.piece and view.piece.n == 1 and situation.piece):
        return None
    best = best_rated(situation.grid, situation.board, situation.placements(), view.board_number)
    return Destination(situation.piece.shape, best[-1].cells)


def random_for(seed: int, piece_number: int) -> Random:
    """Return a generator for one piece, so that no decision depends on how many came before it."""
    return Random(f"{seed} {piece_number}")


def best_rating(grid: BitGrid, board: int, placements: Sequence[Placement]) -> float:
    """Return the rating of the best placement. To have none is worse than any that loses."""
    if not placements:
        return 2 * LOSS
    return best_rated(grid, board, placements)[0].rating


def best_with_preview(
    grid: BitGrid,
    board: int,
    placements: Sequence[Placement],
    next_placements: Callable[[int], Sequence[Placement]],
) -> RatedPlacement:
    """Of the few best placements, return the one that rates highest with the next piece added.

    `next_placements` gives that piece's placements on a board.
    """

    def rating_of_both(first: RatedPlacement) -> float:
        return first.rating + best_rating(grid, first.board, next_placements(first.board))

    return max(best_rated(grid, board, placements, _HARD_CANDIDATES), key=rating_of_both)


def _misjudged_best(situation: Situation, random: Random) -> RatedPlacement:
    """Choose as a beginner does, who overlooks slides and misjudges the rest."""
    placements = situation._replace(may_slide=False).placements()
    candidates = best_rated(situation.grid, situation.board, placements, _EASY_CANDIDATES)
    return max(candidates, key=lambda one: random.gauss(one.rating, _EASY_MISJUDGEMENT))


class _Effort(NamedTuple):
    """An effort is how many previews the attacking style reads, and how many positions it rates."""

    previews: int
    positions: int


_EFFORTS: dict[str, _Effort] = {
    Skill.EASY: _Effort(previews=1, positions=100),
    Skill.NORMAL: _Effort(previews=3, positions=700),
    Skill.HARD: _Effort(previews=5, positions=6000),
}
_FEWEST_POSITIONS_IN_A_HURRY = 300
_POSITIONS_A_SECOND = 20_000
"""A slow machine manages this. Measuring the real speed would make the game depend on it."""
_PREVIEWS_TO_PLAN = 2
"""With fewer previews than this, the search cannot plan a T-spin or dig down a high stack."""
_HIGH_STACK = 0.55
"""A stack is high above this share of the grid's height."""


class AttackStyle(Strategy):
    """This style builds T-spins and four-line clears, to send as much garbage as it can.

    `weights` and `positions` replace the skill's own, for tuning.
    """

    def __init__(
        self, skill: str, weights: AttackWeights | None = None, positions: int | None = None
    ) -> None:
        self._previews = _EFFORTS[skill].previews
        self._positions = positions or _EFFORTS[skill].positions
        self._weights = weights
        self._streaks = Streaks()
        digging_skill = Skill.HARD if skill == Skill.HARD else Skill.NORMAL
        self._digger = SurviveStyle(digging_skill, seed=0)

    def choose(self, view: View, situation: Situation) -> Destination:
        self._streaks = self._streaks.updated(view)
        if opening := _own_opening(view, situation):
            return opening
        best = self._search(view, situation)
        if _should_dig(view, situation, best):
            return self._digger.choose(view, situation)
        return best

    def _search(self, view: View, situation: Situation) -> Destination:
        pieces = KnownPieces.in_view(view, self._previews)
        has_bonuses = rule_set_named(view.rules).t_spins
        search = AttackSearch(situation, self._weights or attack_weights_for(view), has_bonuses)
        positions = _positions_in_time(view, most=self._positions)
        return search.best(pieces, self._streaks, view.incoming, positions)


class DigStyle(Strategy):
    """This style clears rows of garbage with as few pieces as it can. `weights` is for tuning."""

    def __init__(self, skill: str, weights: AttackWeights = DIG_WEIGHTS) -> None:
        self._effort = _EFFORTS[skill]
        self._weights = weights

    def choose(self, view: View, situation: Situation) -> Destination:
        if opening := _own_opening(view, situation):
            return opening
        search = AttackSearch(situation, self._weights, has_bonuses=False, per_row_of_attack=0)
        pieces = KnownPieces.in_view(view, self._effort.previews)
        positions = _positions_in_time(view, most=self._effort.positions)
        return search.best(pieces, Streaks(), view.incoming, positions)


def attack_weights_for(view: View) -> AttackWeights:
    """Return the weights with which the attacking style plays the game in this view."""
    has_spins = rule_set_named(view.rules).t_spins
    if has_spins and len(known_preview(view)) >= _PREVIEWS_TO_PLAN:
        return MODERN_WEIGHTS
    return CLASSIC_WEIGHTS


def _positions_in_time(view: View, most: int) -> int:
    """Return how many positions to rate, which is fewer under fast gravity."""
    in_time = int(seconds_to_think(view) * _POSITIONS_A_SECOND)
    return min(most, max(_FEWEST_POSITIONS_IN_A_HURRY, in_time))


def _should_dig(view: View, situation: Situation, best_attack: Destination) -> bool:
    """Say whether to play this piece for survival, which is much better at lowering a stack."""
    if len(known_preview(view)) >= _PREVIEWS_TO_PLAN:
        return False
    grid = situation.grid
    height = grid.stack_height(situation.board) + view.incoming
    lines = grid.full_rows(situation.board | best_attack.cells).bit_count()
    return height > _HIGH_STACK * grid.safe_rows and lines < TETRIS
