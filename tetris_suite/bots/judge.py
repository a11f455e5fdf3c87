"""Judge a move that a person has played, knowing only what their screen showed.

A move's *loss* is how much better the bot's own move rates, once the coming pieces are placed after
each. So a position with no good move costs nothing: the bot's move is as bad.

People play well in more than one way, and a single rating would blame all the others. So the first
rating asks little: a sound stack or, in a dig, getting down to the garbage. A move that loses much
by it is searched again, further into the preview, and then once more by the attacking bot's own
weights, which value wells and T-slots. Either of those can clear it.

A search that is deep enough repairs nearly anything, though, by clearing the lines above it. That
is how one digs. In any other game, a move that seals a hole in is cleared only if it leads to a
tetris or a T-spin.
"""

from typing import NamedTuple

from tetris_suite.bots import reach
from tetris_suite.bots.attack_rating import DIG_WEIGHTS, TIDY_WEIGHTS
from tetris_suite.bots.attack_search import AttackSearch, KnownPieces, RatedMove
from tetris_suite.bots.rating import LOSS
from tetris_suite.bots.situation import Situation, situation_in
from tetris_suite.bots.strategy import Destination
from tetris_suite.bots.styles import attack_weights_for
from tetris_suite.bots.verdict import MISTAKE, Outcome, PlayedMove, Verdict
from tetris_suite.core.rules.modes import mode_named
from tetris_suite.core.rules.rule_sets import rule_set_named

_MOST_LOSS = 2000.0
"""A move that loses the game costs this much."""
_AS_GOOD = MISTAKE / 2
"""A move that loses less than this after a deeper search is cleared, however it first looked."""
_PER_ROW_OF_ATTACK = 40.0
"""This is less than the attacking bot's own, as a missed attack does no lasting harm."""
_REACTION_MS = 300
"""A piece falls for this long before a person can steer it."""


class _Look(NamedTuple):
    """A look is how far a search reads the preview, and how many positions it rates."""

    previews: int
    positions: int


_GLANCE = _Look(previews=1, positions=300)
_STUDY = _Look(previews=3, positions=1500)
_WHOLE_PREVIEW = _Look(previews=5, positions=2000)


class _Opinion(NamedTuple):
    """An opinion is one search's best move, and how much lower it rates the one that was played."""

    best: Destination
    loss: float
    is_fatal: bool
    leads_to_big_clear: bool
    """The best line of play after the played move has a tetris or a T-spin."""


def judge(move: PlayedMove) -> Verdict | None:
    """Return the verdict on a move, or None if the bot could not have made that move."""
    situation = situation_in(move.view)
    if not situation.piece:
        return None
    case = _Case(move, situation)
    search = _search_for_aim(move, situation)
    opinion = case.opinion(search, _GLANCE)
    if opinion is None:
        return None

    loss = opinion.loss
    digs = mode_named(move.view.mode).digs
    seals_holes = not digs and _sealed(situation, case.played) > _sealed(situation, opinion.best)
    if loss >= MISTAKE:
        study = case.opinion(search, _STUDY) or opinion
        if study.loss >= _AS_GOOD:
            opinion, loss = study, (loss + study.loss) / 2
        elif seals_holes:
            loss = (loss + study.loss) / 2
        else:
            opinion, loss = study, study.loss
    if loss >= MISTAKE and not digs:
        has_bonuses = rule_set_named(move.view.rules).t_spins
        attacker = AttackSearch(situation, attack_weights_for(move.view), has_bonuses)
        second = case.opinion(attacker, _WHOLE_PREVIEW)
        if second and (second.leads_to_big_clear or not seals_holes):
            loss = min(loss, second.loss)
    return Verdict(
        loss=loss,
        played=_outcome(situation, case.played),
        best=_outcome(situation, opinion.best),
        is_fatal=opinion.is_fatal,
    )


def _search_for_aim(move: PlayedMove, situation: Situation) -> AttackSearch:
    """Return the search that rates what this game is played for."""
    mode = mode_named(move.view.mode)
    if mode.digs:
        return AttackSearch(situation, DIG_WEIGHTS, has_bonuses=False, per_row_of_attack=0)
    pays_to_attack = move.attacks or mode.is_won_by_score
    return AttackSearch(
        situation,
        TIDY_WEIGHTS,
        has_bonuses=rule_set_named(move.view.rules).t_spins,
        per_row_of_attack=_PER_ROW_OF_ATTACK if pays_to_attack else 0,
    )


class _Case:
    """A case is one move that was played, and the others that the player could have made."""

    def __init__(self, move: PlayedMove, situation: Situation) -> None:
        assert situation.piece
        self._view = move.view
        self._situation = situation
        holds = move.shape != situation.piece.shape
        self.played = Destination(move.shape, situation.grid.board(move.cells), holds)
        self._in_reach: dict[str, set[int]] = {}

    def opinion(self, search: AttackSearch, look: _Look) -> _Opinion | None:
        """Compare the played move with the best one, or return None if it is not in the search."""
        pieces = KnownPieces.in_view(self._view, look.previews)
        incoming = self._view.incoming
        best = search.best_among(self._is_fair, pieces, incoming, look.positions)
        if best is None:
            return None
        played: RatedMove | None = best
        if not self._is_played(best.move):
            # It gets a search to itself, so that it is never dropped for how it first looks.
            played = search.best_among(self._is_played, pieces, incoming, look.positions // 2)
        if played is None:
            return None
        if best.rating <= played.rating or best.rating < LOSS / 2:
            best = played
        return _Opinion(
            best=best.move,
            loss=min(_MOST_LOSS, best.rating - played.rating),
            is_fatal=played.rating < LOSS / 2 < best.rating,
            leads_to_big_clear=played.ends_in_big_clear,
        )

    def _is_played(self, move: Destination) -> bool:
        return move.cells == self.played.cells

    def _is_fair(self, move: Destination) -> bool:
        """Say whether a person had the time to make this move, before the stack was in the way."""
        if move.shape not in self._in_reach:
            self._in_reach[move.shape] = self._reach_after_reacting(move.shape)
        return self._is_played(move) or move.cells in self._in_reach[move.shape]

    def _reach_after_reacting(self, shape: str) -> set[int]:
        situation = self._situation
        grid = situation.grid
        piece = situation.spawns[shape]
        if situation.piece and situation.piece.shape == shape:
            piece = situation.piece
        period = self._view.status.period
        rows = 0 if period is None else int(_REACTION_MS / max(1, period))
        for _ in range(min(rows, piece.bottom)):
            lower = piece.moved(0, -1)
            if grid.board(lower.cells) & situation.board:
                break
            piece = lower
        return {one.cells for one in reach.reachable(grid, situation.board, piece, situation.rule)}


def _sealed(situation: Situation, move: Destination) -> int:
    """Count the holes after a move that have no way in, not even from the side."""
    grid = situation.grid
    locked = situation.board | move.cells
    board = grid.without_rows(locked, grid.full_rows(locked))
    profile = grid.profile(board)
    holes = profile ^ board
    opened = ~(profile | grid.spare_bits)
    while opened := holes & (
        (opened << 1) | (opened >> 1) | (opened << grid.stride) | (opened >> grid.stride)
    ):
        holes ^= opened
    return holes.bit_count()


def _outcome(situation: Situation, move: Destination) -> Outcome:
    """Count what a move does to the board, in terms that a person can see."""
    grid = situation.grid
    before = situation.board
    locked = before | move.cells
    full_rows = grid.full_rows(locked)
    # Taking a row's first bit from its spare bit gives all the cells between them.
    cleared = full_rows - (full_rows >> grid.width)
    staying = locked & ~cleared
    old_holes = grid.profile(before) & ~before
    holes = grid.profile(staying) & ~locked
    after = grid.without_rows(locked, full_rows)
    profile = grid.profile(after)
    return Outcome(
        shape=move.shape,
        cells=grid.cells(move.cells),
        holds=move.holds,
        spins=move.spins,
        lines=full_rows.bit_count(),
        new_holes=grid.cells(holes & ~old_holes),
        opened_holes=(old_holes & ~holes).bit_count(),
        buries=bool(grid.profile(move.cells & staying) & holes & old_holes),
        heights=tuple((profile & (grid.left_column << x)).bit_count() for x in range(grid.width)),
    )
