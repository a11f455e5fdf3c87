"""Our own two ways to play."""

from tetris_suite.bots import attack_weights
from tetris_suite.bots.attack_rating import Weights
from tetris_suite.bots.attack_search import AttackSearch, Pieces
from tetris_suite.bots.situation import Situation
from tetris_suite.bots.skills import EASY, HARD, NORMAL
from tetris_suite.bots.strategies import choose_placement, random_for
from tetris_suite.bots.strategy import Strategy, Streaks, Target, seconds_to_think
from tetris_suite.client import View

_EFFORT = {EASY: (1, 100), NORMAL: (3, 700), HARD: (5, 6000)}
"""How many previews each skill reads, and how many positions it rates."""
_DIGS_ABOVE = 0.55
"""Of the grid's height. With one preview, `survive` is much better at getting back down."""
_LEAST_EFFORT = 300
_POSITIONS_A_SECOND = 20_000
"""What a slow machine manages. It is a constant, so that a seed gives the same game on any."""


class Survive(Strategy):
    holds_down_key = False

    def __init__(self, skill: str, seed: int) -> None:
        self._skill, self._seed = skill, seed
        self.awaits_pick = skill == HARD

    def choose(self, view: View, situation: Situation) -> Target:
        assert view.piece
        assert situation.piece
        random = random_for(self._seed, view.piece.n)
        outcome = choose_placement(self._skill, situation, self.depends_on(view), random)
        return Target(situation.piece.shape, outcome.cells)

    def depends_on(self, view: View) -> str | None:
        return view.next[0] if view.next and view.next[0] not in view.guessed else None


class Attack(Strategy):
    """`weights` and `effort` are for tuning."""

    def __init__(
        self, skill: str, weights: Weights | None = None, effort: int | None = None
    ) -> None:
        self._previews, self._effort = _EFFORT[skill][0], effort or _EFFORT[skill][1]
        self._weights = weights
        self._digger = Survive(HARD if skill == HARD else NORMAL, seed=0)
        self._streaks = Streaks()

    def choose(self, view: View, situation: Situation) -> Target:
        assert situation.piece
        self._streaks = self._streaks.updated(view)
        known = () if view.guessed.intersection(view.next or ()) else view.next or ()
        queue, held = (situation.piece.shape, *known[: self._previews]), view.held
        pieces = Pieces(queue, held.shape if held else None, bool(held), bool(held and held.ready))
        is_modern = view.rules == "modern"
        usual = attack_weights.MODERN if is_modern and len(known) > 1 else attack_weights.CLASSIC
        in_time = max(_LEAST_EFFORT, int(seconds_to_think(view) * _POSITIONS_A_SECOND))
        effort = min(self._effort, in_time)
        search = AttackSearch(situation, self._weights or usual, is_modern)
        target, grid = search.best(pieces, self._streaks, view.incoming, effort), situation.grid
        is_high = grid.stack_height(situation.board) + view.incoming > _DIGS_ABOVE * grid.safe_rows
        if (
            is_high
            and len(known) < 2
            and grid.full_rows(situation.board | target.cells).bit_count() < 4
        ):
            return self._digger.choose(view, situation)
        return target
